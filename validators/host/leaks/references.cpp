// Finds the roots of the leak scan: all the memory in which the program can keep a pointer.
#include "validators/host/leaks/references.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/errno_and_cancel_guard.h"
#include "base/process/frames.h"
#include "base/process/linkage.h"
#include "base/process/modules.h"
#include "base/process/threads.h"
#include "validators/host/heap/glibc_chunks.h"
#include "validators/host/heap/heap_shadow.h"
#include "validators/host/leaks/marker.h"
#include "validators/host/leaks/thread_stacks.h"
#include "validators/host/page_map.h"

namespace hipcheck {
namespace {

constexpr const char* kInUnknownHeap = "a pointer may be in a heap that hipcheck cannot search";
constexpr const char* kInUnreadableMemory = "a pointer may be in memory that hipcheck may not read";
constexpr const char* kInDeviceMemory = "a pointer may be in device memory that was not searched";
constexpr const char* kInRegisters =
    "a pointer may be in a register of a thread that has not ended";

// The x86-64 ABI's red zone: a leaf function may use this much below its stack pointer.
constexpr uintptr_t kAbiRedZone = 128;

// A larger mapping is not searched for stacks: it is probably a sanitizer's shadow memory.
constexpr uint64_t kLargestRunOfStacks = uint64_t{64} << 30;

struct Area : AddressRange {
  enum class Kind : uint8_t {
    kAnonymous,
    kMainStack,
    kOther,  // searched only where the program has mapped it
  };
  Kind kind;
};

// Nothing for a mapping that cannot hold the program's pointers or must not be touched.
std::optional<Area::Kind> classify(const MemoryMapping& mapping) {
  // Larger ones are data sets and reservations, which would take long to search.
  constexpr uint64_t kLargestUnwritable = uint64_t{256} << 20;
  const std::string_view name = mapping.name;
  if (name == "[stack]") return Area::Kind::kMainStack;
  if (name == "[heap]" || (name.empty() && is_arena_start(mapping.base))) return Area::Kind::kOther;
  if (mapping.readable &&
      (name.empty() || name.starts_with("/SYSV") || name.starts_with("/dev/zero"))) {
    return Area::Kind::kAnonymous;
  }
  const bool is_device = name.starts_with("/dev/") && !name.starts_with("/dev/shm/") &&
                         !name.starts_with("/dev/hugepages/") && !name.starts_with("/dev/zero");
  if (is_device || (!mapping.writable && mapping.size > kLargestUnwritable)) return std::nullopt;
  return Area::Kind::kOther;
}

// One pass over the process.
class Search {
 public:
  Search(std::span<LeakCandidate> candidates, Marker::Pointers pointers)
      : candidates_(candidates), marker_(candidates, pointers) {
    for_each_module([&](const Module& module) {
      if (is_runtime_or_hipcheck(module)) {
        runtime_modules_.push_back(module);
        runtime_locals_.push_back(module.existing_thread_locals());
      } else {
        for (const Elf64_Phdr& segment : module.segments()) {
          if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W))
            (module.contains(getauxval(AT_BASE)) ? loader_globals_ : globals_)
                .push_back(module.range_of(segment));
        }
      }
      module.for_each_part([&](AddressRange part) { modules_.push_back(part); });
    });
  }

  bool found_all() const { return marker_.found_all(); }
  bool has_other_threads() const { return !threads_.empty(); }
  bool has_memory_map() const { return has_memory_map_; }

  void scan_host_memory(const StackFrame& caller) {
    has_memory_map_ = list_areas();
    for_each_hipcheck_mapping(
        [&](uintptr_t base, size_t bytes) { excluded_.push_back({base, bytes}); });

    exclude_thread_locals(main_thread_pointer());
    // Skip the stdio buffers: they hold text, and stale pointers from earlier heap blocks.
    for (const FILE* stream : {stdin, stdout, stderr}) {
      const auto buffer =
          stream ? read_word(reinterpret_cast<uintptr_t>(&stream->_IO_buf_base)) : 0;
      if (buffer) marker_.skip_block(*buffer);
    }
    for (const AddressRange& segment : globals_) marker_.scan(segment);
    for (const AddressRange& segment : loader_globals_) follow_into_the_heap(segment);
    for (const uintptr_t value : caller.callee_saved) marker_.follow(value);
    if (found_all()) return;

    const std::vector<AddressRange> mappings = programs_mappings();
    scan_stack(this_thread_id(), caller.stack_pointer);
    // With another allocator, these mappings hold the runtime's pointers too, so they are no roots.
    for (const AddressRange& mapping : mappings) {
      if (heap_shadow.is_complete()) scan_all_but_excluded(mapping, stacks_);
    }
    if (found_all()) return;
    threads_ = other_program_threads();
    for (const pid_t thread : threads_) {
      const auto waiting = waiting_state_of(thread);
      scan_stack(thread, waiting ? waiting->stack_pointer - kAbiRedZone : 0);
      for (size_t i = 0; waiting && i < waiting->arguments.size(); ++i) {
        marker_.follow(waiting->arguments[i]);
      }
    }
  }

  // After scan_host_memory. Returns false if some of it could not be read.
  bool scan_device_memory(LeakScanSupport& support) {
    if (found_all()) return true;
    for (const AddressRange& variable : support.device_variables()) {
      marker_.queue_device_memory(variable);
    }
    bool read_all = marker_.scan_device_memory(support);
    marker_.mark_later_finds_unknown(kInRegisters);
    for (const pid_t thread : threads_) {
      if (!found_all()) mark_possible_register_roots(thread, support);
    }
    read_all &= marker_.scan_device_memory(support);
    return read_all;
  }

 private:
  // The loader holds no block of HIP's, but it keeps the addresses of files that it has unmapped.
  void follow_into_the_heap(AddressRange range) {
    std::vector<uintptr_t> words(range.size / sizeof(uintptr_t));
    read_memory(round_up(range.base, sizeof(uintptr_t)), words.data(),
                words.size() * sizeof(uintptr_t));
    for (const uintptr_t word : words) {
      if (word < kAddressLimit && heap_shadow.live_block_holding(word)) marker_.follow(word);
    }
  }

  bool list_areas() {
    return for_each_mapping([&](const MemoryMapping& mapping) {
      const auto kind = classify(mapping);
      if (!kind) return true;
      const uintptr_t arena = kind == Area::Kind::kAnonymous
                                  ? start_of_merged_arena(mapping.base, mapping.end())
                                  : mapping.end();
      areas_.push_back({AddressRange::between(mapping.base, arena), *kind});
      if (arena != mapping.end())
        areas_.push_back({AddressRange::between(arena, mapping.end()), Area::Kind::kOther});
      return true;
    });
  }

  // Excludes the runtime's and hipcheck's static TLS, which lies at the same offset below every
  // thread pointer.
  void exclude_thread_locals(uintptr_t thread_pointer) {
    const auto own = std::ranges::find_if(
        areas_, [](const Area& a) { return a.contains(this_thread_pointer()); });
    for (const AddressRange& locals : runtime_locals_) {
      if (own == areas_.end() || !own->contains(locals.base) ||
          heap_shadow.live_block_holding(locals.base)) {
        continue;
      }
      excluded_.push_back({locals.base - this_thread_pointer() + thread_pointer, locals.size});
    }
    std::ranges::sort(excluded_, {}, &AddressRange::base);
  }

  // Calls `visit` with the parts of `range` between the sorted `holes`.
  template <class Holes, class Visit>
  static void for_each_gap(AddressRange range, const Holes& holes, const Visit& visit) {
    uintptr_t begin = range.base;
    auto hole = std::ranges::partition_point(holes, [&](auto& r) { return r.end() <= begin; });
    for (; hole != holes.end() && hole->base < range.end(); ++hole) {
      visit(AddressRange::between(begin, hole->base));
      begin = std::max(begin, hole->end());
    }
    visit(AddressRange::between(begin, range.end()));
  }

  void scan_all_but_excluded(AddressRange range, std::span<const ThreadStack> also_skipped = {}) {
    for_each_gap(range, also_skipped, [&](AddressRange part) {
      for_each_gap(part, excluded_, [&](AddressRange gap) { marker_.scan(gap); });
    });
  }

  // Scans from `stack_pointer` up, since dead frames lie below it. If it is 0 or on a fibre's
  // stack, scans the thread's whole stack.
  void scan_stack(pid_t thread, uintptr_t stack_pointer) {
    marker_.follow(stack_pointer);  // a fibre's stack may be a heap block
    AddressRange stack{};
    if (const auto own = std::ranges::find(stacks_, thread, &ThreadStack::thread);
        own != stacks_.end()) {
      exclude_thread_locals(own->thread_pointer);
      stack = *own;
    } else if (const auto main = std::ranges::find(areas_, Area::Kind::kMainStack, &Area::kind);
               thread == getpid() && main != areas_.end()) {
      stack = *main;
    }
    scan_all_but_excluded(
        stack.contains(stack_pointer) ? AddressRange::between(stack_pointer, stack.end()) : stack);
  }

  // Another thread's registers cannot be read without stopping it. Assume that they may hold any
  // block that the thread allocated, or that its dead frames point to.
  void mark_possible_register_roots(pid_t thread, LeakScanSupport& support) {
    const auto is_own = [&](const LeakCandidate& candidate) {
      return candidate.reachability == Reachability::kLost &&
             candidate.allocating_thread == static_cast<uint16_t>(thread);
    };
    auto waiting = waiting_state_of(thread);
    // OpenMP's workers spin for up to 200 ms before they sleep.
    constexpr useconds_t kPollMicroseconds = 5'000;
    if (!waiting && std::ranges::any_of(candidates_, is_own)) {
      for (; !waiting && polls_left_ > 0; --polls_left_) {
        usleep(kPollMicroseconds);
        waiting = waiting_state_of(thread);
      }
    }
    if (waiting && !support.may_hold_registers(waiting->instruction, waiting->stack_pointer)) {
      // Rescan: the thread may have spilled a register since its stack was scanned.
      return scan_stack(thread, waiting->stack_pointer - kAbiRedZone);
    }
    scan_stack(thread, 0);
    for (const LeakCandidate& candidate : candidates_) {
      if (is_own(candidate)) marker_.follow(candidate.range.base);
    }
  }

  bool is_programs(PageFacts facts) const {
    return facts.has(PageFacts::kByProgram) &&
           std::ranges::none_of(runtime_modules_, [&](const AddressRange& module) {
             return module.contains(facts.detail());
           });
  }

  // The mappings that the program made, and those that no hook saw. Also fills stacks_.
  std::vector<AddressRange> programs_mappings() {
    std::vector<AddressRange> mappings;
    for (const Area& area : areas_) {
      const bool wants_unseen =
          area.kind == Area::Kind::kAnonymous || area.contains(main_thread_pointer());
      for (uintptr_t at = area.base, end = 0; at < area.end(); at = end) {
        const PageFacts facts = page_map.at(at).facts;
        for (end = at; end < area.end();) {
          const PageMap::Run run = page_map.at(end);
          if ((run.facts.bits() ^ facts.bits()) & ~PageFacts::kAccess) break;
          end = std::min(area.end(), run.end);
        }
        if (is_programs(facts)) {
          mappings.push_back(AddressRange::between(at, end));
        } else if (wants_unseen && !facts.has(PageFacts::kHooked)) {
          add_unseen_mapping(AddressRange::between(at, end), mappings);
        }
      }
    }
    std::ranges::sort(stacks_, {}, &ThreadStack::base);
    return mappings;
  }

  // Memory that no hook saw: thread stacks, the loader's memory with the main thread's TLS, and raw
  // mmap system calls. The kernel merges it with modules' .bss, hipcheck's own mappings and mmapped
  // heap blocks, so those are cut out.
  void add_unseen_mapping(AddressRange range, std::vector<AddressRange>& mappings) {
    std::vector<AddressRange> others;
    for (const AddressRange& module : modules_) {
      if (module.base < range.end() && module.end() > range.base) others.push_back(module);
    }
    for (auto block = heap_shadow.live_block_before(range.end() - 1, range.base); block;
         block = heap_shadow.live_block_before(block->base - 1, range.base)) {
      others.push_back(*block);
    }
    std::ranges::sort(others, {}, &AddressRange::base);
    for_each_gap(range, others, [&](AddressRange part) {
      for_each_gap(part, excluded_, [&](AddressRange gap) {
        if (gap.size == 0) return;
        mappings.push_back(gap);
        if (gap.size > kLargestRunOfStacks) return;
        marker_.for_each_touched_page(gap, [&](uintptr_t page, const Marker::PageWords& words) {
          const auto stack = thread_stack_ending_in(page, words);
          if (stack && gap.contains(stack->thread_pointer)) stacks_.push_back(*stack);
        });
      });
    });
  }

  std::span<LeakCandidate> candidates_;
  Marker marker_;
  std::vector<AddressRange> modules_;
  std::vector<AddressRange> globals_;
  std::vector<AddressRange> loader_globals_;   // the program's writable segments
  std::vector<AddressRange> runtime_modules_;  // includes hipcheck
  std::vector<AddressRange> runtime_locals_;   // those modules' TLS in this thread
  std::vector<Area> areas_;                    // sorted
  std::vector<AddressRange> excluded_;         // sorted
  std::vector<ThreadStack> stacks_;            // sorted; includes runtime and ended threads
  std::vector<pid_t> threads_;
  bool has_memory_map_ = false;
  int polls_left_ = 60;
};

}  // namespace

void scan_for_references(std::span<LeakCandidate> candidates, const CallSite& site,
                         LeakScanSupport& support) {
  const ErrnoAndCancelGuard guard;
  StackFrame caller{site};
  for_each_frame(site, [&](const StackFrame& frame) {
    caller = frame;
    return false;
  });

  // Try twice: a running thread may move a pointer from unscanned to already scanned memory.
  for (int attempts_left = 2; attempts_left > 0; --attempts_left) {
    Search quick(candidates, Marker::Pointers::kPlain);
    quick.scan_host_memory(caller);
    if (quick.found_all()) return;
    if (!quick.has_other_threads()) break;
  }

  Search thorough(candidates, Marker::Pointers::kAlsoDisguised);
  thorough.scan_host_memory(caller);
  const bool could_look = thorough.has_memory_map() && can_read_memory();
  const char* doubt = !could_look                             ? kInUnreadableMemory
                      : !heap_shadow.is_complete()            ? kInUnknownHeap
                      : !thorough.scan_device_memory(support) ? kInDeviceMemory
                                                              : nullptr;
  for (LeakCandidate& candidate : candidates) {
    if (!doubt || candidate.reachability != Reachability::kLost) continue;
    candidate.reachability = Reachability::kUnknown;
    candidate.doubt = doubt;
  }
}

}  // namespace hipcheck
