// What the files on disk say about the code of one program or library.
#pragma once
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/symbols/debug_index.h"
#include "report/symbols/elf_file.h"
#include "report/symbols/frame.h"

namespace hipcheck {

class ModuleSymbols {
 public:
  // Looks in `folders` as well as where the module was. Never uses the network.
  ModuleSymbols(const ModuleIdentity& module, std::span<const std::string> folders);

  // Why there are no symbols; empty if the right file was found.
  const std::string& problem() const { return problem_; }
  DebugIndex& debug_index() { return index_; }
  // At least one frame: the inlined calls at `offset`, innermost first, then their function.
  const std::vector<Frame>& frames_at(uint64_t offset);

 private:
  void find_files(const ModuleIdentity& module, std::span<const std::string> folders);
  std::string symbol_name(uint64_t offset);
  std::string function_name(Dwarf_Die& function, uint64_t offset);

  std::string path_;
  std::string problem_;
  std::unique_ptr<ElfFile> binary_;
  std::unique_ptr<ElfFile> debug_file_;
  DebugIndex index_{nullptr};
  std::unordered_map<uint64_t, std::vector<Frame>> frames_;
};

}  // namespace hipcheck
