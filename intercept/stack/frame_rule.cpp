// Derives unwind rules by symbolic execution: libunwind steps over one frame of a fake thread whose
// registers and stack hold symbols instead of numbers. The resulting formula holds for every real
// frame at that address. So libunwind never reads a real stack, and needs neither its caches (stale
// after dlclose) nor its address validation (which uses a pipe).
#include "intercept/stack/frame_rule.h"

#include <dlfcn.h>
#include <libunwind-x86_64.h>
#include <sched.h>

#include <array>
#include <atomic>
#include <new>
#include <optional>

#include "base/keep_reachable.h"
#include "base/process/private_library.h"

namespace hipcheck {
namespace {

struct Term {
  enum Symbol : uint32_t { kSp, kFp, kOtherRegister, kFirstLoad };
  uint32_t symbol;
  int32_t offset;
};

// Each of its words encodes a symbol plus an offset, tagged so that it is never a valid address.
struct SymbolicThread {
  static constexpr uint64_t kTag = uint64_t{0x5a} << 56;

  uintptr_t instruction;
  uint32_t zero_offset;
  std::array<unw_word_t, 16> load_addresses{};
  uint32_t load_count = 0;

  unw_word_t word_of(uint32_t symbol) const { return kTag | uint64_t{symbol} << 32 | zero_offset; }

  std::optional<Term> term_of(unw_word_t word) const {
    if ((word ^ kTag) >> 56 != 0) return {};
    return Term{static_cast<uint32_t>((word ^ kTag) >> 32),
                static_cast<int32_t>(static_cast<uint32_t>(word) - zero_offset)};
  }

  // Where `word` was loaded from, if it is a loaded value.
  std::optional<Term> origin_of(unw_word_t word) const {
    const auto term = term_of(word);
    if (!term || term->offset != 0 || term->symbol - Term::kFirstLoad >= load_count) return {};
    return term_of(load_addresses[term->symbol - Term::kFirstLoad]);
  }
};

struct Libunwind {
  decltype(&unw_init_remote) init_remote;
  decltype(&unw_step) step;
  decltype(&unw_get_reg) get_reg;
  decltype(unw_accessors_t::find_proc_info) find_local_proc_info;
  unw_addr_space_t local_space;
  unw_addr_space_t symbolic_space;
};

constinit std::atomic<const Libunwind*> loaded{nullptr};
constinit thread_local bool starting = false;

// The number of threads inside libunwind, or kPaused. They never wait for one another, because one
// may hold the loader lock that the others need.
constexpr int kPaused = -1;
constinit std::atomic<int> learners{0};

void enter_learning() {
  for (int seen = learners; seen == kPaused || !learners.compare_exchange_weak(seen, seen + 1);
       seen = learners) {
    sched_yield();
  }
}

int find_proc_info(unw_addr_space_t, unw_word_t address, unw_proc_info_t* info, int need_rules,
                   void*) {
  const Libunwind& libunwind = *loaded;
  const int result =
      libunwind.find_local_proc_info(libunwind.local_space, address, info, need_rules, nullptr);
  // On UNW_ENOINFO libunwind would guess the frame, so return a hard error.
  return result < 0 ? -UNW_EINVAL : result;
}

int access_memory(unw_addr_space_t, unw_word_t address, unw_word_t* value, int, void* argument) {
  auto& thread = *static_cast<SymbolicThread*>(argument);
  if (address >> 56 == 0) {  // in the unwind tables
    *value = *reinterpret_cast<const unw_word_t*>(address);
    return 0;
  }
  // A DWARF expression loads a word byte by byte, so repeated loads must give the same symbol.
  uint32_t load = 0;
  while (load < thread.load_count && thread.load_addresses[load] != address) ++load;
  if (load == thread.load_addresses.size()) return -UNW_EINVAL;
  if (load == thread.load_count) thread.load_addresses[thread.load_count++] = address;
  *value = thread.word_of(Term::kFirstLoad + load);
  return 0;
}

int access_register(unw_addr_space_t, unw_regnum_t number, unw_word_t* value, int, void* argument) {
  const auto& thread = *static_cast<SymbolicThread*>(argument);
  *value = number == UNW_X86_64_RIP   ? thread.instruction
           : number == UNW_X86_64_RSP ? thread.word_of(Term::kSp)
           : number == UNW_X86_64_RBP ? thread.word_of(Term::kFp)
                                      : thread.word_of(Term::kOtherRegister);
  return 0;
}

Base register_base(const Term& term) {
  return term.symbol == Term::kSp   ? Base::kStackPointer
         : term.symbol == Term::kFp ? Base::kFramePointer
                                    : Base::kNone;
}

FrameRule rule_from(const SymbolicThread& thread, unw_word_t sp, unw_word_t ip, unw_word_t fp) {
  const auto caller_sp = thread.term_of(sp);
  if (!caller_sp) return {};
  const auto find_slot = [&](unw_word_t value, int32_t& offset) {
    const auto slot = thread.origin_of(value);
    if (!slot) return Base::kNone;
    const bool from_caller = slot->symbol == caller_sp->symbol;
    offset = slot->offset - (from_caller ? caller_sp->offset : 0);
    return from_caller ? Base::kCallerStackPointer : register_base(*slot);
  };

  FrameRule rule;
  rule.return_slot_base = find_slot(ip, rule.return_slot_offset);
  if (rule.return_slot_base == Base::kNone) return {};
  rule.fp_slot_base =
      fp == thread.word_of(Term::kFp) ? Base::kUnchanged : find_slot(fp, rule.fp_slot_offset);
  const auto stored_at = thread.origin_of(sp);
  const Term source = stored_at.value_or(*caller_sp);
  rule.caller_sp_is_stored = stored_at.has_value();
  rule.caller_sp_base = register_base(source);
  rule.caller_sp_offset = source.offset;
  return rule;
}

// The registers of the frame's caller, as words of the symbolic thread.
class UnwindStep {
 public:
  explicit UnwindStep(SymbolicThread& thread) {
    const Libunwind& libunwind = *loaded;
    succeeded_ = libunwind.init_remote(&cursor_, libunwind.symbolic_space, &thread) == 0 &&
                 libunwind.step(&cursor_) > 0;
  }

  unw_word_t callers(unw_regnum_t number) {
    unw_word_t value = 0;
    if (succeeded_) loaded.load()->get_reg(&cursor_, number, &value);
    return value;
  }

 private:
  unw_cursor_t cursor_;
  bool succeeded_;
};

FrameRule step_over(SymbolicThread thread) {
  UnwindStep step(thread);
  return rule_from(thread, step.callers(UNW_X86_64_RSP), step.callers(UNW_X86_64_RIP),
                   step.callers(UNW_X86_64_RBP));
}

}  // namespace

const char* load_libunwind() {
  // Linking it instead would replace libgcc's _Unwind_* functions for the whole program. This is
  // the half of libunwind that accepts callbacks for registers and memory.
  void* library = open_private_library("libunwind-x86_64.so.8", RTLD_NOW);
  if (!library) return dlerror();
  Libunwind libunwind{};
#define HIPCHECK_QUOTE(name) #name
#define HIPCHECK_FIND(name) \
  reinterpret_cast<decltype(&name)>(private_symbol(library, HIPCHECK_QUOTE(name)))
  libunwind.init_remote = HIPCHECK_FIND(unw_init_remote);
  libunwind.step = HIPCHECK_FIND(unw_step);
  libunwind.get_reg = HIPCHECK_FIND(unw_get_reg);

  starting = true;
  const auto get_accessors = HIPCHECK_FIND(unw_get_accessors);
  libunwind.local_space = *HIPCHECK_FIND(unw_local_addr_space);
  unw_accessors_t accessors = *get_accessors(libunwind.local_space);
  libunwind.find_local_proc_info = accessors.find_proc_info;
  accessors.find_proc_info = find_proc_info;
  accessors.access_mem = access_memory;
  accessors.access_reg = access_register;
  accessors.get_dyn_info_list_addr = [](unw_addr_space_t, unw_word_t*, void*) -> int {
    return -UNW_ENOINFO;
  };
  libunwind.symbolic_space = HIPCHECK_FIND(unw_create_addr_space)(&accessors, 0);
  starting = false;
  keep_reachable(libunwind.symbolic_space);
  const auto* copy = libunwind.symbolic_space ? new (std::nothrow) Libunwind(libunwind) : nullptr;
  if (!copy) return "out of memory";
  loaded = copy;
  return nullptr;
}

bool libunwind_is_loaded() { return loaded != nullptr; }

bool libunwind_is_starting() { return starting; }

FrameRule learn_frame_rule(uintptr_t return_address) {
  // A call can be the last instruction of its function.
  const uintptr_t instruction = return_address - 1;
  enter_learning();
  const FrameRule rule = step_over({.instruction = instruction, .zero_offset = 0x80000000});
  // Repeat with other low bits: a formula that aligns an address then differs, and is rejected.
  const FrameRule unaligned = step_over({.instruction = instruction, .zero_offset = 0x80000ff8});
  --learners;
  return rule == unaligned ? rule : FrameRule{};
}

RegisterSet learn_saved_registers(uintptr_t return_address) {
  SymbolicThread thread{.instruction = return_address - 1, .zero_offset = 0x80000000};
  RegisterSet saved = 0;
  enter_learning();
  UnwindStep step(thread);
  for (const unw_regnum_t number : {UNW_X86_64_RBX, UNW_X86_64_RBP, UNW_X86_64_R12, UNW_X86_64_R13,
                                    UNW_X86_64_R14, UNW_X86_64_R15}) {
    saved = saved << 1 | thread.origin_of(step.callers(number)).has_value();
  }
  --learners;
  return saved;
}

void pause_learning() {
  for (int none = 0; !learners.compare_exchange_weak(none, kPaused); none = 0) sched_yield();
}

void resume_learning() { learners = 0; }

}  // namespace hipcheck
