#pragma once

#include <array>
#include <bitset>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "base/pages.h"
#include "base/process/memory_map.h"
#include "validators/host/leaks/references.h"

namespace hipcheck {

// The mark phase of a conservative scan: marks the leak candidates that are reachable from the
// given roots, through the program's live heap blocks and through other candidates.
class Marker {
 public:
  // A plain pointer is an aligned word that points into a block. A disguised one is unaligned, or
  // has a tag in its top bits, or points just outside; looking for those is much slower.
  enum class Pointers : bool { kPlain, kAlsoDisguised };

  Marker(std::span<LeakCandidate> candidates, Pointers pointers);

  bool found_all() const { return lost_ == 0; }
  void scan(AddressRange range);
  void follow(uintptr_t pointer);
  // Keeps the heap block at `base` from being scanned.
  void skip_block(uintptr_t base) { first_visit(base); }

  // Scans the device memory that has been queued. Returns false if some could not be read.
  bool scan_device_memory(LeakScanSupport& support);
  void queue_device_memory(AddressRange range) { pending_on_device_.push_back(range); }

  // Candidates found from now on become kUnknown, with this reason, instead of kReferenced.
  void mark_later_finds_unknown(const char* doubt) { doubt_ = doubt; }

  using PageWords = std::array<uintptr_t, kPageSize / sizeof(uintptr_t)>;
  void for_each_touched_page(AddressRange range,
                             FunctionRef<void(uintptr_t page, const PageWords&)> visit);

 private:
  struct Target {
    uintptr_t base;
    uintptr_t end;
    uint32_t candidate;
    uint32_t enclosing;  // the last earlier target that holds `base`
  };
  struct PageCopy {
    uintptr_t page;
    PageWords words;
  };
  static constexpr uint32_t kNone = UINT32_MAX;

  void queue_contents(const LeakCandidate& candidate);
  void mark_found(LeakCandidate& candidate);
  uint32_t last_target_up_to(uintptr_t address) const;
  void mark_candidates(uintptr_t pointer);
  void mark_candidates_near(uintptr_t pointer);
  void mark_heap_block(AddressRange block, uint8_t flags);
  void mark(uintptr_t pointer);
  void mark_disguised(uintptr_t word);
  bool first_visit(uintptr_t block);
  void drain();
  const PageWords& copy_of(uintptr_t page);
  void erase_module_ends(PageWords& words) const;
  void scan_words(AddressRange range);
  void scan_bytes(AddressRange range);

  std::span<LeakCandidate> candidates_;
  Pointers pointers_;
  const char* doubt_ = nullptr;
  size_t lost_ = 0;
  std::vector<Target> targets_;  // by base
  AddressRange near_targets_{};
  std::vector<AddressRange> pending_;
  std::vector<AddressRange> pending_on_device_;
  uint64_t device_bytes_read_ = 0;
  std::unordered_map<uintptr_t, std::bitset<2048>> visited_;
  std::vector<PageCopy> copies_;
  std::unordered_map<uintptr_t, uintptr_t> module_ends_;  // by the module's start
  InputFile page_table_{"/proc/thread-self/pagemap"};
};

}  // namespace hipcheck
