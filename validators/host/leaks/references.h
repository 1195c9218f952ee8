// The search for pointers to memory that was never released.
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
  Reachability reachability = Reachability::kLost;  // one that starts as referenced is a root
  bool owns_surroundings = true;                    // so a pointer just outside it counts too
  uint16_t allocating_thread = 0;
  const char* doubt = nullptr;  // if unknown, why; completes "never released, though ..."
};

// What the search needs from the layer that talks to HIP and unwinds stacks.
class SearchAids {
 public:
  static constexpr uint64_t kLargestRead = uint64_t{1} << 20;

  // Null if it cannot be read now. The answer lasts until the next call.
  virtual const char* read_device(uint64_t address, uint64_t bytes) = 0;
  // Those of the modules whose kernels have run.
  virtual std::vector<AddressRange> device_variables() = 0;
  // For a thread that waits in a system call: false if all that the program's code had in registers
  // is on the stack by now.
  virtual bool may_hold_registers(uintptr_t instruction, uintptr_t stack_pointer) = 0;

  // Why no block of this process is certainly lost, as LeakCandidate::doubt. Usually null.
  virtual const char* general_doubt() = 0;

 protected:
  ~SearchAids() = default;
};

// Decides whether the program still holds a pointer to each candidate. They may overlap. The
// runtime's own records and hipcheck's do not count. No other thread is stopped or signalled.
void find_references(std::span<LeakCandidate> candidates, const CallSite& site, SearchAids& aids);

}  // namespace hipcheck
