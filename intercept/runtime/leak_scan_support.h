// Gives the leak scan access to device memory and to other threads' unwind state.
#pragma once

#include "validators/host/leaks/references.h"

namespace hipcheck {

// Device memory is out of reach once static destructors have shut the runtime down.
enum class Devices : bool { kOutOfReach, kInReach };

class ProcessLeakScanSupport final : public LeakScanSupport {
 public:
  explicit ProcessLeakScanSupport(Devices devices) : devices_(devices) {}

  const char* read_device(uint64_t address, uint64_t bytes) override;
  std::vector<AddressRange> device_variables() override;
  bool may_hold_registers(uintptr_t instruction, uintptr_t stack_pointer) override;
  const char* general_doubt() override;

 private:
  Devices devices_;
};

}  // namespace hipcheck
