#pragma once
#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "report/support/pages.h"
#include "validators/host/host_memory.h"
#include "validators/host/process/process_memory.h"

namespace hipcheck {

// Marks the candidates that can be reached from the memory it is given, through the program's live
// heap blocks and through readable candidates.
class Marker {
 public:
  explicit Marker(std::span<LeakCandidate> candidates);

  bool found_all() const { return lost_ == 0; }

  void scan(AddressRange range);
  void follow(uintptr_t pointer);
  // Keeps the heap block at `base` from being scanned.
  void skip_block(uintptr_t base) { first_visit(base); }

 private:
  struct Target {
    uintptr_t base;
    uintptr_t end;
    uint32_t candidate;
    uint32_t enclosing;  // the last earlier target that holds `base`
  };
  struct PageCopy {
    uintptr_t page;
    std::array<uintptr_t, kPageSize / sizeof(uintptr_t)> words;
  };
  static constexpr uint32_t kNone = UINT32_MAX;

  void mark(uintptr_t pointer);
  void mark_candidates(uintptr_t pointer);
  bool first_visit(uintptr_t block);
  void drain();
  void scan_touched_pages(AddressRange range);
  const PageCopy& copy_of(uintptr_t page);
  void scan_words(AddressRange range);

  std::span<LeakCandidate> candidates_;
  size_t lost_ = 0;
  std::vector<Target> targets_;  // by base
  AddressRange all_targets_{};
  std::vector<AddressRange> pending_;
  std::unordered_map<uintptr_t, std::bitset<2048>> visited_;
  std::vector<PageCopy> copies_;
  InputFile page_table_{"/proc/thread-self/pagemap"};
};

}  // namespace hipcheck
