// One allocation under deep or guard_pages: its redzones, its poison and its pending checks.
#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "validators/code/kernel.h"
#include "validators/deep/poison.h"
#include "validators/geometry/region.h"
#include "validators/ordering/vector_clock.h"
#include "validators/registry/origin.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// The underlying allocation from the runtime, which contains the program's and its redzones.
struct Backing {
  uint64_t base = 0;
  uint64_t bytes = 0;
  int device = 0;
  uint64_t guard_page_bytes = 0;  // reserved on each side; 0 for ordinary memory
  uint64_t held_bytes = 0;        // what it takes from the device's free memory while in quarantine

  bool is_virtual = false;  // mapped by hipMemMap

  bool has_guard_pages() const { return guard_page_bytes != 0; }
};

// Reads and fills device memory without the program noticing. Both operations may fail.
class DeviceBytes {
 public:
  static constexpr uint64_t kLargestRead = uint64_t{1} << 20;

  // The result is valid until the next call.
  virtual const char* read(const Backing& backing, uint64_t address, uint64_t bytes) = 0;
  virtual bool fill(const Backing& backing, uint64_t address, uint64_t bytes, uint32_t word) = 0;

 protected:
  ~DeviceBytes() = default;
};

// A launch that was given an address in the allocation.
struct Suspect {
  const Kernel* kernel;
  const PointerParameter* parameter;
  Origin origin;
  StackId node_stack;
};

struct Damage {
  enum class Where : uint8_t { kBefore, kAfter, kFreed };
  BlockRef block;
  Where where;
  uint64_t changed;  // bytes
  uint64_t reach;    // distance from the allocation; if freed, offset into it
  bool may_reach_further;
  std::vector<Suspect> suspects;
};

struct UnwrittenRead {
  BlockRef block;
  Origin origin;
  uint64_t bytes;
  PoisonScan scan;
  std::vector<Suspect> writers;
};

// Collected under the lock and reported after it is released.
struct GuardFindings {
  std::vector<Damage> damage;
  std::vector<UnwrittenRead> reads;
};

class GuardedBlock {
 public:
  GuardedBlock(Block block, const Backing& backing)
      : block(block), base(block->base), size(block->size), backing(backing) {}

  // Fills the redzones with `canary`, which differs between neighbours, and the block with poison.
  void arm(DeviceBytes& memory, uint8_t canary);
  // Turns the start of the allocation into a redzone too.
  void arm_as_freed(DeviceBytes& memory);

  void add_suspect(const Suspect& suspect, Epoch epoch);
  // Records a copy or fill into the block. `is_defined` is false if the source may hold poison.
  void add_write(const Region& region, bool is_defined);
  bool is_defined(const Region& region) const;

  // Queues a poison scan of bytes that are read back. Returns false if they are defined or were
  // queued before. Sums are weak evidence, so they are looked for only if `is_first`.
  bool add_readback(const Region& region, Origin origin, Epoch epoch, bool is_first);

  // Checks the redzones if a kernel may have written them, or always with `everything`, and scans
  // finished readbacks. Returns unfinished work after which to inspect again, if any.
  std::optional<Epoch> inspect(DeviceBytes& memory, bool everything, GuardFindings& found);

  const BlockRef block;
  const uint64_t base;
  const uint64_t size;
  const Backing backing;
  bool is_freed = false;
  bool is_queued = false;

 private:
  struct Zone {
    Damage::Where where;
    uint64_t base;
    uint64_t bytes;
  };
  struct Readback {
    Region region;
    Origin origin;
    Epoch epoch;
    bool may_be_sums;
    bool is_done = false;
  };

  bool overlaps_defined(const Region& region) const;
  void arm_zone(DeviceBytes& memory, const Zone& zone);
  void inspect_zone(DeviceBytes& memory, const Zone& zone, GuardFindings& found);
  void inspect_readback(DeviceBytes& memory, const Readback& readback, GuardFindings& found) const;

  uint8_t canary_ = 0;
  std::vector<Zone> zones_;
  std::vector<Suspect> suspects_;  // launches since the redzones were last known intact
  std::vector<Suspect> writers_;   // the first few launches that may have written the block
  // The byte ranges that copies and fills have defined, as start -> end.
  std::map<uint64_t, uint64_t> defined_;
  bool may_be_overwritten_ = false;  // a kernel or copy may since have put poison in them
  Epoch last_launch_;
  std::vector<Readback> readbacks_;
};

}  // namespace hipcheck
