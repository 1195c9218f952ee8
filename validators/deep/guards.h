// All guarded allocations, the quarantine, and when to look at which. A wait costs in proportion
// to the allocations that kernels were given since the last one, not to those that are live.
#pragma once
#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>

#include "report/options/options.h"
#include "validators/deep/guard.h"
#include "validators/kernels/launch.h"

namespace hipcheck {

// The allocation in whose backing or guard pages an address lies.
struct Surroundings {
  Block block;  // nothing if it was freed long ago
  uint64_t base;
  uint64_t size;
  Backing backing;
  bool is_freed;

  // Whether the runtime knows this address only because of hipcheck.
  bool hides(uint64_t address) const { return is_freed || address - base >= size; }
};

class Guards {
 public:
  static constexpr size_t kMostQuarantined = 4096;  // blocks of one device
  static constexpr size_t kMostInspectedPerLaunch = 256;

  void add(Block block, const Backing& backing, DeviceBytes& memory);
  std::optional<Surroundings> around(uint64_t address);

  void suspect(const Check& check, const Launch& launch, Epoch epoch);
  // The touches of one copy or fill, or of several.
  void note_writes(std::span<const Touch> touches);
  void note_readback(const Touch& source, Origin origin, Epoch epoch);

  // Those whose launches or readbacks the program has waited for by now.
  void inspect_finished(Origin noticed);
  // When `launch` is known to be over: those that it was given, and all others if they are few.
  void inspect_after(const Launch& launch, Origin noticed);
  // Of one device, or of all.
  void inspect_all(std::optional<int> device, Origin noticed);

  // Each of these returns the memory that is now to be given back to the runtime.
  // The device must be idle.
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

  Guard* find(uint64_t address);
  void queue(Guard& guard, Epoch epoch);
  void evict(Quarantine& from, std::vector<Backing>& evicted, Discoveries& found);
  template <class Work>
  void discover(Origin noticed, const Work& work);

  std::mutex lock_;
  DeviceBytes* memory_ = nullptr;
  uint64_t added_ = 0;
  std::map<uint64_t, Guard> guards_;                 // by base
  std::map<int, Quarantine> quarantines_;            // by device
  std::map<uint32_t, std::deque<Waiting>> waiting_;  // by stream
  std::unordered_set<StackId> sites_read_back_;
};

inline Guards& guards() { return per_process<Guards>(); }

inline bool guards_allocations() { return options().deep || options().guard_pages; }

// Whether the address is in a redzone, a guard page or the quarantine.
inline bool is_hidden(uint64_t address) {
  const auto near = guards_allocations() ? guards().around(address) : std::nullopt;
  return near && near->hides(address);
}

}  // namespace hipcheck
