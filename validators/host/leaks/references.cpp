// The roots of the search for references: all the memory in which the program can keep a pointer.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "report/support/undisturbed.h"
#include "validators/host/heap/glibc_chunks.h"
#include "validators/host/host_memory.h"
#include "validators/host/leaks/marker.h"
#include "validators/host/leaks/thread_snapshot.h"
#include "validators/host/process/modules.h"
#include "validators/host/process/page_map.h"
#include "validators/host/process/threads.h"

namespace hipcheck {
namespace {

using Knowledge = ThreadSnapshot::Knowledge;

// glibc's record of a thread, with its pthread keys, is smaller than this.
constexpr uint64_t kThreadRecordBytes = 2560;

struct Area : AddressRange {
  enum class Kind : uint8_t { kAnonymous, kFile, kArena, kMainStack, kThreadStack };
  Kind kind;
};

// Null for a mapping that cannot hold the program's pointers or must not be touched.
std::optional<Area::Kind> classify(const Mapping& mapping, bool follows_guard) {
  const std::string_view name = mapping.name;
  if (!mapping.readable) return std::nullopt;
  if (name == "[stack]") return Area::Kind::kMainStack;
  if (name == "[heap]" || (name.empty() && is_arena_start(mapping.base))) return Area::Kind::kArena;
  if (name.empty() && follows_guard) return Area::Kind::kThreadStack;
  if (name.empty() || name.starts_with("/SYSV") || name.starts_with("/dev/zero")) {
    return Area::Kind::kAnonymous;
  }
  const bool is_device = name.starts_with("/dev/") && !name.starts_with("/dev/shm/") &&
                         !name.starts_with("/dev/hugepages/");
  if (is_device || !mapping.writable) return std::nullopt;
  return Area::Kind::kFile;
}

class Search {
 public:
  Search(std::span<LeakCandidate> candidates, const ThreadSnapshot& caller)
      : marker_(candidates), caller_(caller), modules_(host_modules()) {}

  // Returns false if some of the program's memory could not be searched.
  bool run() {
    const bool can_see = list_areas() && read_word(caller_.thread_pointer);
    for_each_own_mapping([&](uintptr_t base, size_t bytes) { excluded_.push_back({base, bytes}); });
    exclude_thread_locals(main_thread_pointer());
    // These hold text, over whatever the allocator had there before.
    for (const FILE* stream : {stdin, stdout, stderr}) {
      if (const auto buffer = stream ? read_word(address_of(&stream->_IO_buf_base)) : 0) {
        marker_.skip_block(*buffer);
      }
    }

    scan_thread(caller_);
    for (const HostModule& module : modules_) {
      if (module.owner != HostModule::Owner::kProgram) continue;
      for (const AddressRange& segment : module.writable) marker_.scan(segment);
    }
    if (!can_see) return false;
    // Another allocator's mappings hold the runtime's records too, so they prove nothing.
    bool complete = heap_shadow.is_complete();
    if (complete) {
      for (const Area& area : areas_) scan_mappings_in(area);
    }
    if (marker_.found_all()) return true;

    for (const ThreadSnapshot& thread : snapshot_threads(other_program_threads())) {
      had_other_threads_ = true;
      complete &= thread.knowledge != Knowledge::kNone;
      if (thread.knowledge >= Knowledge::kStackOnly) scan_thread(thread);
    }
    return complete;
  }

  bool could_have_missed_a_moving_pointer() const {
    return had_other_threads_ && !marker_.found_all();
  }

 private:
  static uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

  bool list_areas() {
    constexpr uint64_t kLargestGuard = uint64_t{1} << 20;
    uintptr_t guard_end = 0;
    return for_each_mapping([&](const Mapping& mapping) {
      if (const auto kind = classify(mapping, mapping.base == guard_end)) {
        areas_.push_back({mapping, *kind});
      }
      if (!mapping.readable && mapping.size <= kLargestGuard &&
          !page_map.at(mapping.base).facts.has(PageFacts::kHooked)) {
        guard_end = mapping.end();
      }
      return true;
    });
  }

  const Area* area_at(uintptr_t address) const {
    const auto area = std::partition_point(areas_.begin(), areas_.end(),
                                           [&](const Area& a) { return a.end() <= address; });
    return area != areas_.end() && area->contains(address) ? &*area : nullptr;
  }

  const HostModule* module_at(uintptr_t address) const {
    const auto module = std::find_if(modules_.begin(), modules_.end(),
                                     [&](const HostModule& m) { return m.contains(address); });
    return module != modules_.end() ? &*module : nullptr;
  }

  // Static thread-local variables lie at the same distance from every thread's pointer.
  void exclude_thread_locals(uintptr_t thread_pointer) {
    const Area* own = area_at(caller_.thread_pointer);
    for (const HostModule& module : modules_) {
      const AddressRange& locals = module.thread_locals;
      if (module.owner == HostModule::Owner::kProgram || !own || !own->contains(locals.base) ||
          heap_shadow.live_block_holding(locals.base)) {
        continue;
      }
      excluded_.push_back({locals.base - caller_.thread_pointer + thread_pointer, locals.size});
    }
    std::sort(excluded_.begin(), excluded_.end(),
              [](const AddressRange& a, const AddressRange& b) { return a.base < b.base; });
  }

  void scan_all_but_excluded(uintptr_t begin, uintptr_t end) {
    auto hole = std::partition_point(excluded_.begin(), excluded_.end(),
                                     [&](const AddressRange& r) { return r.end() <= begin; });
    for (; hole != excluded_.end() && hole->base < end; ++hole) {
      marker_.scan(AddressRange::between(begin, hole->base));
      begin = std::max(begin, hole->end());
    }
    marker_.scan(AddressRange::between(begin, end));
  }

  void scan_thread(const ThreadSnapshot& thread) {
    for (const uintptr_t value : thread.registers) marker_.follow(value);
    // A coroutine's stack may be a heap block.
    marker_.follow(thread.stack_pointer);
    const bool is_main = thread.thread_pointer ? thread.thread_pointer == main_thread_pointer()
                                               : thread.id == getpid();
    const uintptr_t inside = thread.thread_pointer ? thread.thread_pointer : thread.stack_pointer;
    const auto stack = std::find_if(areas_.begin(), areas_.end(), [&](const Area& area) {
      return is_main ? area.kind == Area::Kind::kMainStack : area.contains(inside);
    });
    if (stack == areas_.end()) return;
    uintptr_t end = stack->end();
    if (!is_main && thread.thread_pointer) {
      end = std::min(end, thread.thread_pointer + kThreadRecordBytes);
      exclude_thread_locals(thread.thread_pointer);
    }
    // Without the registers, the copies that returned frames left behind stand in for them.
    const bool live_part_known =
        thread.knowledge == Knowledge::kComplete &&
        AddressRange::between(stack->base, end).contains(thread.stack_pointer);
    scan_all_but_excluded(live_part_known ? thread.stack_pointer : stack->base, end);
  }

  bool is_programs(PageFacts facts) const {
    const HostModule* caller = module_at(facts.detail());
    return facts.has(PageFacts::kByProgram) &&
           (!caller || caller->owner == HostModule::Owner::kProgram);
  }

  void scan_mappings_in(const Area& area) {
    const bool scan_unseen =
        area.kind == Area::Kind::kAnonymous || area.contains(main_thread_pointer());
    for (uintptr_t at = area.base, end = 0; at < area.end() && !marker_.found_all(); at = end) {
      const PageFacts facts = page_map.at(at).facts;
      for (end = at; end < area.end();) {
        const PageMap::Run run = page_map.at(end);
        if ((run.facts.bits() ^ facts.bits()) & ~PageFacts::kAccess) break;
        end = std::min(area.end(), run.end);
      }
      if (is_programs(facts)) {
        scan_all_but_excluded(at, end);
      } else if (scan_unseen && !facts.has(PageFacts::kHooked)) {
        scan_unseen_mapping(at, end);
      }
    }
  }

  // Memory that no hook saw: the loader's, with the main thread's variables, or from a raw system
  // call. The kernel merges it with modules' zeroed data and with glibc's mappings of one block.
  void scan_unseen_mapping(uintptr_t begin, uintptr_t end) {
    while (begin < end) {
      uintptr_t stop = end;
      uintptr_t resume = end;
      const auto skip = [&](AddressRange other) {
        if (other.base < stop && other.end() > begin) {
          stop = other.base;
          resume = other.end();
        }
      };
      for (const HostModule& module : modules_) skip(module);
      for (auto block = heap_shadow.live_block_before(stop - 1, begin); block;
           block = heap_shadow.live_block_before(block->base - 1, begin)) {
        scan_all_but_excluded(block->end(), stop);
        stop = block->base;
      }
      scan_all_but_excluded(begin, stop);
      begin = resume;
    }
  }

  Marker marker_;
  const ThreadSnapshot& caller_;
  std::vector<HostModule> modules_;
  std::vector<Area> areas_;             // in order
  std::vector<AddressRange> excluded_;  // in order
  bool had_other_threads_ = false;
};

}  // namespace

void find_references(std::span<LeakCandidate> targets, const CallSite& site) {
  if (targets.empty()) return;
  const Undisturbed undisturbed;
  const ThreadSnapshot caller = snapshot_this_thread(site);
  // Other threads run on, and may move a pointer from memory not yet searched to memory that was.
  constexpr int kMostSearches = 3;
  bool complete = false;
  for (int attempt = 0; attempt < kMostSearches; ++attempt) {
    Search search(targets, caller);
    complete |= search.run();
    if (!search.could_have_missed_a_moving_pointer()) break;
  }
  for (LeakCandidate& target : targets) {
    if (!complete && target.reachability == Reachability::kLost) {
      target.reachability = Reachability::kUnknown;
    }
  }
}

}  // namespace hipcheck
