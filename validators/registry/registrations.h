// Extra state for memory registered with hipHostRegister, keyed by host address.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "base/per_process.h"
#include "validators/registry/registry.h"

namespace hipcheck {

class Registrations {
 public:
  // An alias is the memory's device address. `add` runs under the lock, and may return no block.
  void add_alias(uint64_t address, FunctionRef<Block()> add);
  std::vector<Block> take_aliases(uint64_t address);

  // Whether the last attempt to register it failed, or named memory that HIP already had.
  void set_failed(uint64_t address, bool has_failed);
  bool has_failed(uint64_t address);

  // Counts registrations of memory that HIP itself allocated. take_redundant returns false at zero.
  void add_redundant(uint64_t address);
  bool take_redundant(uint64_t address);

 private:
  SpinLock lock_;
  std::multimap<uint64_t, BlockRef> aliases_;
  std::set<uint64_t> failed_;
  std::multiset<uint64_t> redundant_;
};

inline Registrations& registrations() { return per_process<Registrations>(); }

}  // namespace hipcheck
