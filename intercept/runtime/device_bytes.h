#pragma once
#include "validators/deep/guarded_block.h"

namespace hipcheck {

// Goes through HSA, below HIP's streams: it waits for none of the program's work, and disturbs no
// capture. For one thread at a time.
class StagedDeviceBytes final : public DeviceBytes {
 public:
  StagedDeviceBytes();

  const char* read(const Backing& backing, uint64_t address, uint64_t bytes) override;
  bool fill(const Backing& backing, uint64_t address, uint64_t bytes, uint32_t word) override;

 private:
  uint64_t staging_for(const Backing& backing) const;
  bool copy(const Backing& backing, uint64_t to, uint64_t from, uint64_t bytes) const;

  int (*hsa_copy_)(uint64_t to, uint64_t from, uint64_t bytes);
  uint32_t* staging_;
  uint64_t pinned_staging_;  // `staging_` as devices address it
};

}  // namespace hipcheck
