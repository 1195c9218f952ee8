#include "validators/host/stack/frame_layout.h"

#include <dwarf.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/process/memory_map.h"
#include "report/live/reporting_lock.h"
#include "report/symbols/debug_index.h"

namespace hipcheck {
namespace {

constexpr unsigned kDeepestNesting = 512;

bool has_attribute(Dwarf_Die& die, unsigned name) {
  Dwarf_Attribute attribute;
  return libdw()->dwarf_attr(&die, name, &attribute) != nullptr;
}

bool is_clang(std::string_view producer) { return producer.find("clang") != producer.npos; }

// Without optimisation clang shares no stack slots, and gcc only those of named variables, unless
// it protects the stack. gcc records its options; clang marks optimised functions.
bool shares_with_temporaries(std::string_view producer, Dwarf_Die& function) {
  const auto says = [&](std::string_view part) { return producer.find(part) != producer.npos; };
  if (is_clang(producer)) {
    return has_attribute(function, DW_AT_call_all_calls) ||
           has_attribute(function, DW_AT_GNU_all_call_sites);
  }
  const size_t level = producer.rfind(" -O");
  return !producer.starts_with("GNU C") || !says(" -g") || says("-fstack-protector") ||
         (level != producer.npos && !producer.substr(level).starts_with(" -O0"));
}

// Whether the instruction after the call may pop its stack arguments. clang's offsets from the
// stack pointer do not allow for those.
bool may_pop_arguments(uintptr_t return_address) {
  const uint64_t code = read_word(return_address).value_or(0);
  const uint64_t first_three = code & 0xff'ffff;
  const bool adds_to_rsp =
      first_three == 0xc4'8348 || first_three == 0xc4'8148 || first_three == 0x64'8d48;
  const bool pops = (code & 0xf8) == 0x58 || (code & 0xf8ff) == 0x5841;
  return code == 0 || adds_to_rsp || pops;
}

class LayoutReader {
 public:
  LayoutReader(const CallSite& call, uintptr_t frame_end, bool call_returns, uint64_t pc,
               bool lists_name_slots)
      : call_(call),
        frame_end_(frame_end),
        trust_stack_pointer_(call_returns && !may_pop_arguments(call.return_address)),
        pc_(pc),
        lists_name_slots_(lists_name_slots) {}

  std::vector<FrameVariable> read(Dwarf_Die& function) {
    Dwarf_Attribute attribute;
    Dwarf_Op* base = nullptr;
    size_t length = 0;
    libdw()->dwarf_getlocation(libdw()->dwarf_attr(&function, DW_AT_frame_base, &attribute), &base,
                               &length);
    if (length != 1) return {};
    if (base->atom == DW_OP_call_frame_cfa) {
      frame_base_ = frame_end_;
    } else if (base->atom == DW_OP_reg6) {
      frame_base_ = call_.frame_pointer;
    } else if (base->atom == DW_OP_reg7 && trust_stack_pointer_) {
      frame_base_ = call_.stack_pointer;
    } else {
      return {};
    }
    add_scope(function, true, 0);
    return std::move(variables_);
  }

 private:
  void add_scope(Dwarf_Die& scope, bool in_scope, unsigned depth) {
    if (depth > kDeepestNesting) return;
    any_child(scope, [&](Dwarf_Die& child) {
      const int tag = libdw()->dwarf_tag(&child);
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) {
        add_variable(child, in_scope);
      } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) {
        add_scope(child, in_scope && libdw()->dwarf_haspc(&child, pc_) == 1, depth + 1);
      }
      return false;
    });
  }

  std::optional<uintptr_t> address_of(const Dwarf_Op& operation) const {
    if (operation.atom == DW_OP_fbreg) return frame_base_ + operation.number;
    if (operation.atom == DW_OP_breg6) return call_.frame_pointer + operation.number;
    if (operation.atom == DW_OP_breg7) return call_.stack_pointer + operation.number;
    return std::nullopt;
  }

  static uint64_t size_of(Dwarf_Die& variable) {
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size = 0;
    const bool known =
        libdw()->dwarf_formref_die(libdw()->dwarf_attr_integrate(&variable, DW_AT_type, &attribute),
                                   &type) &&
        libdw()->dwarf_aggregate_size(&type, &size) == 0;
    return known && size != 0 ? size : FrameVariable::kUnknownSize;
  }

  void add_variable(Dwarf_Die& variable, bool in_scope) {
    Dwarf_Attribute location;
    if (!libdw()->dwarf_attr(&variable, DW_AT_location, &location)) return;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* operations = nullptr;
    size_t length = 0;
    for (ptrdiff_t next = 0;
         (next = libdw()->dwarf_getlocations(&location, next, &base, &start, &end, &operations,
                                             &length)) > 0;) {
      const auto address = length == 1 ? address_of(*operations) : std::nullopt;
      if (!address) continue;
      const char* name = text_attribute(variable, DW_AT_name);
      const bool fixed = (start == 0 || lists_name_slots_) &&
                         (operations->atom != DW_OP_breg7 || trust_stack_pointer_);
      variables_.push_back({{*address, size_of(variable)}, name ? name : "", fixed, in_scope});
    }
  }

  const CallSite& call_;
  uintptr_t frame_end_;
  bool trust_stack_pointer_;
  uint64_t pc_;
  // False for gcc, whose location lists also name memory that only holds a copy of the value.
  bool lists_name_slots_;
  uintptr_t frame_base_ = 0;
  std::vector<FrameVariable> variables_;
};

}  // namespace

FrameLayout read_frame_layout(const CallSite& call, uintptr_t frame_end, bool call_returns) {
  FrameLayout layout;
  with_debug_info(call.return_address, [&](DebugIndex& index, uint64_t pc) {
    auto found = index.at(pc);
    if (!found || found->scopes.empty()) return;
    Dwarf_Die& function = found->scopes.front();
    const char* text = text_attribute(found->unit, DW_AT_producer);
    const std::string_view producer = text ? text : "";
    layout = {LayoutReader(call, frame_end, call_returns, pc, is_clang(producer)).read(function),
              shares_with_temporaries(producer, function)};
  });
  return layout;
}

}  // namespace hipcheck
