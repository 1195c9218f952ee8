// What the scenarios with graphs share.
#pragma once
#include "tests/harness/scenario.h"

constexpr size_t kBytes = 256;

struct Graph : Owner<hipGraph_t, hipGraphDestroy> {
  Graph() { OK(hipGraphCreate(&handle_, 0)); }

  // Of what `enqueue` puts on the stream.
  template <class Enqueue>
  Graph(hipStream_t stream, Enqueue enqueue) {
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    enqueue();
    OK(hipStreamEndCapture(stream, &handle_));
  }

  hipGraphNode_t fill(void* data, hipGraphNode_t after = nullptr) const {
    const hipMemsetParams params{data, 1, 1, 0, 0, kBytes};
    hipGraphNode_t node = nullptr;
    OK(hipGraphAddMemsetNode(&node, handle_, after ? &after : nullptr, after ? 1 : 0, &params));
    return node;
  }
};

struct Executable : Owner<hipGraphExec_t, hipGraphExecDestroy> {
  explicit Executable(hipGraph_t graph) {
    OK(hipGraphInstantiate(&handle_, graph, nullptr, nullptr, 0));
  }

  // Launches and waits.
  hipError_t run() const {
    const Stream stream;
    const hipError_t status = hipGraphLaunch(handle_, stream);
    OK(hipStreamSynchronize(stream));
    return status;
  }
};
