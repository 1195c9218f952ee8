// Finds the debug entries for an address. libdw's own search needs .debug_aranges, which clang
// leaves out, and misses functions inside namespaces. Only as much is read as the question needs.
#pragma once
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "report/symbols/libdw.h"

namespace hipcheck {

// Stops when `visit` returns true.
template <class Visit>
bool any_child(Dwarf_Die& parent, const Visit& visit) {
  Dwarf_Die child;
  for (int end = libdw()->dwarf_child(&parent, &child); end == 0;
       end = libdw()->dwarf_siblingof(&child, &child)) {
    if (visit(child)) return true;
  }
  return false;
}

inline const char* text_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return libdw()->dwarf_formstring(libdw()->dwarf_attr_integrate(&die, name, &attribute));
}

struct DebugScopes {
  Dwarf_Die unit;  // has the line table
  // The function, then each block and inlined call inside it that holds the address.
  std::vector<Dwarf_Die> scopes;
};

class DebugIndex {
 public:
  explicit DebugIndex(Dwarf* dwarf) : dwarf_(dwarf) {}

  std::optional<DebugScopes> at(uint64_t address);

 private:
  template <class Value>
  class Ranges {
   public:
    void add(Dwarf_Die& die, const Value& value);
    Value* find(uint64_t address);

   private:
    std::map<uint64_t, std::pair<uint64_t, Value>> by_start_;
  };

  struct Unit {
    Dwarf_Die die;
    std::optional<Ranges<Dwarf_Die>> functions;
  };

  Unit* unit_at(uint64_t address);
  static void index_functions(Dwarf_Die& parent, Ranges<Dwarf_Die>& functions, unsigned depth);

  Dwarf* dwarf_;  // null once every unit is indexed
  Dwarf_CU* last_indexed_ = nullptr;
  std::deque<Unit> units_;
  Ranges<Unit*> unit_ranges_;
};

}  // namespace hipcheck
