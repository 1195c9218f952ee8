// The bounds of a module's global and static variables, from its ELF symbols.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/process/modules.h"

namespace hipcheck {

class GlobalSymbols {
 public:
  struct Variable : AddressRange {
    uint64_t name;  // see ElfImage::text_at
  };

  // Reads the module's file the first time. The result is never freed.
  static const GlobalSymbols& of(const Module& module);

  // Null unless a symbol gives bounds that a correct program must respect.
  const Variable* find(uintptr_t address) const;
  std::string name_of(const Variable& variable) const;

 private:
  GlobalSymbols(const Module& module, std::string identity);

  std::string path_;
  uintptr_t base_;
  std::string identity_;
  std::vector<Variable> variables_;  // sorted and disjoint
  const GlobalSymbols* older_ = nullptr;
};

}  // namespace hipcheck
