#include "tests/harness/scenario.h"

BUG(upload_past_end, "copy-past-end", alone()) {
  const auto device = RELATED("allocated", DeviceBuffer<float>(100));
  const HostBuffer<float> host(101);
  FLAGGED(hipMemcpy(device, host, (buggy ? 101 : 100) * sizeof(float), hipMemcpyHostToDevice));
}
