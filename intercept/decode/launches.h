// From the arguments of launches to KernelCalls, for direct calls and graph nodes alike.
#pragma once
#include "intercept/abi/launches.h"
#include "validators/checks/launches/launch.h"

namespace hipcheck {

inline KernelCall kernel_call(hip::Handle function, const LaunchShape& shape,
                              hip::Arguments arguments, const hip::LaunchExtra* extra = nullptr) {
  KernelCall call{function, shape, arguments};
  if (!arguments && extra && extra->buffer_tag == hip::LaunchExtra::kBufferTag &&
      extra->size_tag == hip::LaunchExtra::kSizeTag) {
    call.buffer = extra->buffer;
    call.buffer_bytes = extra->size ? *extra->size : UINT64_MAX;
  }
  return call;
}

// Checks a kernel node's parameters and keeps what they hold. At each launch of the graph, give the
// result to check_launch_arguments and record_launch.
inline Launch decode_kernel_node(Check& check, const hip::KernelNodeParams& node) {
  Launch launch;
  decode_launch(check,
                kernel_call(node.function, {node.grid, node.block, node.shared_bytes},
                            node.arguments, node.extra),
                check.device(), launch);
  return launch;
}

}  // namespace hipcheck
