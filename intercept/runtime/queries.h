#pragma once
#include "validators/call/runtime_queries.h"

namespace hipcheck {

class LoadedRuntime final : public RuntimeQueries {
 public:
  int version() override;
  int current_device() override;
  int device_count() override;
  std::optional<int> attribute(int device, DeviceAttribute attribute) override;
  bool knows_memory(uint64_t address) override;
};

extern constinit LoadedRuntime loaded_runtime;

}  // namespace hipcheck
