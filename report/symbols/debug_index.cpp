#include "report/symbols/debug_index.h"

#include <dwarf.h>

namespace hipcheck {
namespace {

constexpr unsigned kDeepestNesting = 512;

}  // namespace

template <class Value>
void DebugIndex::Ranges<Value>::add(Dwarf_Die& die, const Value& value) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  for (ptrdiff_t next = 0; (next = libdw()->dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
    // Linkers move the code that they discard to address 0 or 1.
    if (start > 1 && start < end) by_start_.try_emplace(start, end, value);
  }
}

template <class Value>
Value* DebugIndex::Ranges<Value>::find(uint64_t address) {
  auto range = by_start_.upper_bound(address);
  if (range == by_start_.begin()) return nullptr;
  auto& [end, value] = (--range)->second;
  return address < end ? &value : nullptr;
}

DebugIndex::Unit* DebugIndex::unit_at(uint64_t address) {
  while (dwarf_ && !unit_ranges_.find(address)) {
    Dwarf_Die die;
    if (libdw()->dwarf_get_units(dwarf_, last_indexed_, &last_indexed_, nullptr, nullptr, &die,
                                 nullptr) == 0) {
      unit_ranges_.add(die, &units_.emplace_back(Unit{die}));
    } else {
      dwarf_ = nullptr;
    }
  }
  Unit** unit = unit_ranges_.find(address);
  return unit ? *unit : nullptr;
}

void DebugIndex::index_functions(Dwarf_Die& parent, Ranges<Dwarf_Die>& functions, unsigned depth) {
  if (depth > kDeepestNesting) return;
  any_child(parent, [&](Dwarf_Die& child) {
    switch (libdw()->dwarf_tag(&child)) {
      case DW_TAG_subprogram:
        functions.add(child, child);
        [[fallthrough]];
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_lexical_block:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        index_functions(child, functions, depth + 1);
        [[fallthrough]];
      default:
        return false;
    }
  });
}

std::optional<DebugScopes> DebugIndex::at(uint64_t address) {
  Unit* unit = unit_at(address);
  if (!unit) return std::nullopt;
  if (!unit->functions) {
    // With -gsplit-dwarf the entries are in another file.
    uint8_t type = 0;
    Dwarf_Die split{};
    libdw()->dwarf_cu_info(unit->die.cu, nullptr, &type, nullptr, &split, nullptr, nullptr,
                           nullptr);
    index_functions(type == DW_UT_skeleton && split.addr ? split : unit->die,
                    unit->functions.emplace(), 0);
  }
  DebugScopes found{unit->die};
  const Dwarf_Die* function = unit->functions->find(address);
  if (!function) return found;
  Dwarf_Die scope = *function;
  const auto enter = [&](Dwarf_Die& child) {
    if (libdw()->dwarf_haspc(&child, address) != 1) return false;
    scope = child;
    return true;
  };
  do {
    found.scopes.push_back(scope);
  } while (found.scopes.size() < kDeepestNesting && any_child(found.scopes.back(), enter));
  return found;
}

}  // namespace hipcheck
