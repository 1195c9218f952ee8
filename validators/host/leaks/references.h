// The leak scan: a conservative search of the process for pointers to unreleased blocks.
#pragma once

#include <span>
#include <vector>

#include "base/address_range.h"
#include "base/call_site.h"

namespace hipcheck {

enum class Reachability : uint8_t { kLost, kReferenced, kUnknown };

struct LeakCandidate {
  // Where the candidate's own bytes are, since they may hold pointers to others.
  enum class Contents : uint8_t { kOpaque, kOnHost, kOnDevice };

  AddressRange range;
  Contents contents = Contents::kOpaque;
  Reachability reachability = Reachability::kLost;  // a root if initially kReferenced
  bool accepts_nearby_pointers = true;              // a pointer just outside it counts too
  uint16_t allocating_thread = 0;
  const char* doubt = nullptr;  // if unknown, why; completes "never released, though ..."
};

// What the search needs from the layer that talks to HIP and unwinds stacks.
class LeakScanSupport {
 public:
  static constexpr uint64_t kLargestRead = uint64_t{1} << 20;

  // Null if the memory cannot be read now. The result is valid until the next call.
  virtual const char* read_device(uint64_t address, uint64_t bytes) = 0;
  // The device variables of the modules whose kernels have run.
  virtual std::vector<AddressRange> device_variables() = 0;
  // For a thread blocked in a system call: false if all the registers of the program's frames have
  // been saved on the stack.
  virtual bool may_hold_registers(uintptr_t instruction, uintptr_t stack_pointer) = 0;

  // A reason, as in LeakCandidate::doubt, why no leak in this process is certain. Usually null.
  virtual const char* general_doubt() = 0;

 protected:
  ~LeakScanSupport() = default;
};

// Sets each candidate's reachability. Candidates may overlap. Pointers held by the runtime or by
// hipcheck do not count. No other thread is stopped or signalled.
void scan_for_references(std::span<LeakCandidate> candidates, const CallSite& site,
                         LeakScanSupport& support);

}  // namespace hipcheck
