// Entry points that hipcheck knows and leaves alone: X(reason, symbols...).
#pragma once

// clang-format off
#define HIPCHECK_UNWRAPPED_ENTRY_POINTS(X) \
  X("It concerns on-chip shared memory or a device's capacity, not an allocation.", \
    hipCtxGetSharedMemConfig, hipCtxSetSharedMemConfig, hipDeviceGetSharedMemConfig, \
    hipDeviceSetSharedMemConfig, hipFuncSetSharedMemConfig, hipDeviceTotalMem)
// clang-format on
