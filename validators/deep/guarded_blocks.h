// All guarded allocations and the quarantine, and the scheduling of their checks. The cost of a
// wait grows with the allocations passed to kernels since the last wait, not with all live ones.
#pragma once
#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>

#include "report/options/options.h"
#include "validators/code/launch.h"
#include "validators/context/check.h"
#include "validators/deep/guarded_block.h"
#include "validators/ordering/access.h"

namespace hipcheck {

// The allocation in whose backing or guard pages an address lies.
struct GuardedRange {
  Block block;  // nothing if it was freed long ago
  uint64_t base;
  uint64_t size;
  Backing backing;
  bool is_freed;

  // Whether the address is in a redzone, a guard page or the quarantine.
  bool is_guard_zone(uint64_t address) const { return is_freed || address - base >= size; }
};

class GuardedBlocks {
 public:
  static constexpr size_t kMostQuarantined = 4096;  // blocks per device
  static constexpr size_t kMostInspectedPerLaunch = 256;

  void add(Block block, const Backing& backing, DeviceBytes& memory);
  std::optional<GuardedRange> around(uint64_t address);

  void suspect(const Check& check, const Launch& launch, Epoch epoch);
  // `accesses` are those of one or more copies or fills.
  void record_writes(std::span<const Access> accesses);
  void record_readback(const Access& source, Origin origin, Epoch epoch);

  // Inspects the blocks whose launches or readbacks the program has waited for.
  void inspect_finished(Origin noticed);
  // Call once `launch` has finished. Inspects the blocks it was given, or all if there are few.
  void inspect_after(const Launch& launch, Origin noticed);
  // Inspects the blocks of `device`, or of all devices.
  void inspect_all(std::optional<int> device, Origin noticed);

  // Each of these returns the backings that the caller must now free. The device must be idle.
  [[nodiscard]] std::vector<Backing> quarantine(uint64_t base, Origin freed);
  [[nodiscard]] std::vector<Backing> empty_quarantine(Origin noticed);
  [[nodiscard]] std::vector<Backing> forget_device(int device);

  uint64_t quarantined_bytes(int device);

 private:
  struct Quarantine {
    std::deque<uint64_t> bases;  // oldest first
    uint64_t bytes = 0;
  };
  struct Waiting {
    Epoch epoch;
    uint64_t base;
  };

  GuardedBlock* find(uint64_t address);
  void queue(GuardedBlock& guard, Epoch epoch);
  void evict(Quarantine& from, std::vector<Backing>& evicted, GuardFindings& found);
  template <class Work>
  void inspect_and_report(Origin noticed, const Work& work);

  std::mutex lock_;
  DeviceBytes* memory_ = nullptr;
  uint64_t added_ = 0;
  std::map<uint64_t, GuardedBlock> blocks_;          // by base
  std::map<int, Quarantine> quarantines_;            // by device
  std::map<uint32_t, std::deque<Waiting>> waiting_;  // by stream
  std::unordered_set<StackId> sites_read_back_;
};

inline GuardedBlocks& guarded_blocks() { return per_process<GuardedBlocks>(); }

inline bool guards_allocations() { return options().deep || options().guard_pages; }

// Whether the address is in a redzone, a guard page or the quarantine.
inline bool is_in_guard_zone(uint64_t address) {
  const auto near = guards_allocations() ? guarded_blocks().around(address) : std::nullopt;
  return near && near->is_guard_zone(address);
}

}  // namespace hipcheck
