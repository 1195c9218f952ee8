#pragma once
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "report/symbols/frame.h"

namespace hipcheck {

class ModuleSymbols;

// Turns addresses into functions, files and lines, and remembers them. For one thread at a time.
class Symboliser {
 public:
  explicit Symboliser(std::vector<std::string> folders = {});
  ~Symboliser();

  // Symbolises a stack, dropping HIP's inline wrappers at the top and everything beyond main.
  Stack stack(std::span<const CodeAddress> addresses);
  ModuleSymbols& module(const ModuleIdentity& identity);
  // Files that were missing or had changed.
  std::vector<std::string> problems() const;

 private:
  std::vector<std::string> folders_;
  std::map<std::tuple<std::string, std::string, uint32_t>, std::unique_ptr<ModuleSymbols>,
           std::less<>>
      modules_;
};

}  // namespace hipcheck
