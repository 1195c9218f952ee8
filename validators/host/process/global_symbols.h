// The bounds of a module's global and static variables, from its ELF symbols.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "validators/host/address_range.h"
#include "validators/host/process/modules.h"

namespace hipcheck {

class GlobalSymbols {
 public:
  struct Variable : AddressRange {
    uint64_t name_offset;  // in the file
  };

  // Reads the module's file the first time. The result is never freed.
  static const GlobalSymbols& of(const HostModule& module);

  // Null where no symbol gives bounds that a correct program must keep to.
  const Variable* find(uintptr_t address) const;
  std::string name_of(const Variable& variable) const;

 private:
  GlobalSymbols(const HostModule& module, std::string header);

  std::string path_;
  uintptr_t base_;
  std::string header_;
  std::vector<Variable> variables_;  // in order, and apart
  const GlobalSymbols* older_ = nullptr;
};

}  // namespace hipcheck
