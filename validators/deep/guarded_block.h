// One allocation under deep or guard_pages: its patterns, and what is still to be looked at.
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

// The memory that the runtime gave, within which the program's allocation lies.
struct Backing {
  uint64_t base = 0;
  uint64_t bytes = 0;
  int device = 0;
  uint64_t guard_page_bytes = 0;  // reserved on each side; 0 for ordinary memory
  uint64_t held_bytes = 0;        // what it takes from the device's free memory while in quarantine

  bool is_virtual = false;  // mapped by hipMemMap

  bool has_guard_pages() const { return guard_page_bytes != 0; }
};

// Reaches device memory without the program noticing. Either may decline.
class DeviceBytes {
 public:
  static constexpr uint64_t kLargestRead = uint64_t{1} << 20;

  // The answer lasts until the next call.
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
  uint64_t reach;    // how far from the allocation; if freed, how far into it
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

// Gathered under a lock, and reported after it.
struct GuardFindings {
  std::vector<Damage> damage;
  std::vector<UnwrittenRead> reads;
};

class GuardedBlock {
 public:
  GuardedBlock(Block block, const Backing& backing)
      : block(block), base(block->base), size(block->size), backing(backing) {}

  // Writes the redzones, with a `canary` that neighbours do not share, and the poison.
  void arm(DeviceBytes& memory, uint8_t canary);
  // Turns the start of the allocation into a redzone too.
  void arm_as_freed(DeviceBytes& memory);

  void add_suspect(const Suspect& suspect, Epoch epoch);
  // A copy or fill writes here. `is_defined` unless it copies what may be poison.
  void add_write(const Region& region, bool is_defined);
  bool is_defined(const Region& region) const;

  // Returns false if those bytes have been looked at before. Only a first read is searched for
  // sums, which are weak evidence.
  bool add_readback(const Region& region, Origin origin, Epoch epoch, bool is_first);

  // Looks at what finished work may have done, or with `everything` at all. Returns the work that
  // is still to be waited for.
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
  std::vector<Suspect> suspects_;  // since the zones were last known to be intact
  std::vector<Suspect> writers_;   // the first that may have written to it
  // The runs of bytes that copies and fills have defined: the end of each, by its start.
  std::map<uint64_t, uint64_t> defined_;
  bool may_be_overwritten_ = false;  // since the last of those, by something that hands on poison
  Epoch last_launch_;
  std::vector<Readback> readbacks_;
};

}  // namespace hipcheck
