// Graphs built by hand: each node's geometry when it is made or set, and its memory at each launch.
#include "tests/scenarios/graph.h"

__device__ char table[kBytes];
// It has no twin, so it does nothing on the CPU device and no bad pointer faults.
__global__ void touch(char* data) {}

namespace {

const void* const kTable = table;
constexpr hipMemcpyKind kAcross = hipMemcpyDeviceToDevice;

hipMemcpy3DParms rows(void* dst, void* src, size_t height) {
  hipMemcpy3DParms copy{};
  copy.dstPtr = {dst, 64, 64, height};
  copy.srcPtr = {src, 64, 64, height};
  copy.extent = {64, height, 1};
  copy.kind = kAcross;
  return copy;
}

struct Touching {
  explicit Touching(char* data) : data(data) {}
  char* data;
  void* arguments[1] = {&data};
  hipKernelNodeParams params{{1}, nullptr, reinterpret_cast<void*>(touch), {1}, arguments, 0};
};

}  // namespace

BUG(copy_nodes_past_end, "copy-past-end", options("on_error=refuse")) {
  const DeviceBuffer<char> a(kBytes), b(kBytes);
  const size_t bytes = buggy ? kBytes + 1 : kBytes;
  hipMemcpy3DParms fits = rows(a, b, 4), box = rows(a, b, buggy ? 5 : 4);
  const Graph graph;
  hipGraphNode_t line, block, to, from;
  OK(hipGraphAddMemcpyNode1D(&line, graph, nullptr, 0, a, b, kBytes, kAcross));
  OK(hipGraphAddMemcpyNode(&block, graph, &line, 1, &fits));
  OK(hipGraphAddMemcpyNodeToSymbol(&to, graph, &block, 1, kTable, b, kBytes, 0, kAcross));
  OK(hipGraphAddMemcpyNodeFromSymbol(&from, graph, &to, 1, a, kTable, kBytes, 0, kAcross));
  const Executable exec(graph);
  hipGraphNode_t more;
  FLAGGED(hipGraphAddMemcpyNode1D(&more, graph, &from, 1, a, b, bytes, kAcross));
  FLAGGED(hipGraphAddMemcpyNode(&more, graph, &from, 1, &box));
  FLAGGED(hipGraphAddMemcpyNodeToSymbol(&more, graph, &from, 1, kTable, b, bytes, 0, kAcross));
  FLAGGED(hipGraphAddMemcpyNodeFromSymbol(&more, graph, &from, 1, a, kTable, bytes, 0, kAcross));
  FLAGGED(hipGraphMemcpyNodeSetParams1D(line, a, b, bytes, kAcross));
  FLAGGED(hipGraphMemcpyNodeSetParams(block, &box));
  FLAGGED(hipGraphMemcpyNodeSetParamsFromSymbol(from, a, kTable, bytes, 0, kAcross));
  FLAGGED(hipGraphExecMemcpyNodeSetParams1D(exec, line, a, b, bytes, kAcross));
  FLAGGED(hipGraphExecMemcpyNodeSetParams(exec, block, &box));
  FLAGGED(hipGraphExecMemcpyNodeSetParamsFromSymbol(exec, from, a, kTable, bytes, 0, kAcross));
  // HIP 5.2 refuses the correct calls too.
  if (buggy || HIP_VERSION_MAJOR >= 6) {
    FLAGGED(hipGraphMemcpyNodeSetParamsToSymbol(to, kTable, b, bytes, 0, kAcross));
    FLAGGED(hipGraphExecMemcpyNodeSetParamsToSymbol(exec, to, kTable, b, bytes, 0, kAcross));
  }
  OK(exec.run());
}

BUG(fill_nodes_count_elements, "fill-past-end", options("on_error=refuse")) {
  const DeviceBuffer<char> data(kBytes);
  const Graph graph;
  hipGraphNode_t node = graph.fill(data);
  const Executable exec(graph);
  const hipMemsetParams words{data, 4, 1, 0, 0, buggy ? kBytes : kBytes / 4};
  hipGraphNode_t more;
  FLAGGED(hipGraphAddMemsetNode(&more, graph, &node, 1, &words));
  FLAGGED(hipGraphMemsetNodeSetParams(node, &words));
  FLAGGED(hipGraphExecMemsetNodeSetParams(exec, node, &words));
}

BUG(replay_over_freed_buffer, "access-after-free", options("on_error=refuse")) {
  char* data = RELATED("allocated", DeviceBuffer<char>(kBytes).release());
  const Graph graph;
  RELATED("made", graph.fill(data));
  const Executable exec(graph);
  OK(exec.run());
  OK(exec.run());
  if (buggy) RELATED("freed", hipFree(data));
  FLAGGED(exec.run());
  FLAGGED(exec.run());
  if (!buggy) OK(hipFree(data));
}

BUG(replay_from_freed_host_block, "host-access-after-free", options("on_error=refuse")) {
  const DeviceBuffer<char> data(kBytes);
  char* host = HostBuffer<char>(kBytes).release();
  const Graph graph;
  hipGraphNode_t node;
  OK(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, data, host, kBytes, hipMemcpyHostToDevice));
  const Executable exec(graph);
  OK(exec.run());
  if (buggy) std::free(host);
  FLAGGED(hipGraphLaunch(exec, nullptr));
  OK(hipDeviceSynchronize());
  if (!buggy) std::free(host);
}

BUG(kernel_nodes, "kernel-argument-freed", cpu_device()) {
  const DeviceBuffer<char> kept(kBytes);
  char* gone = DeviceBuffer<char>(kBytes).release();
  const Touching old_data(gone), new_data(kept);
  const Graph graph;
  hipGraphNode_t node;
  RELATED("made", hipGraphAddKernelNode(&node, graph, nullptr, 0, &old_data.params));
  const Executable earlier(graph);
  if (!buggy) OK(hipGraphKernelNodeSetParams(node, &new_data.params));
  const Executable later(graph);
  if (!buggy) OK(hipGraphExecKernelNodeSetParams(earlier, node, &new_data.params));
  OK(hipFree(gone));
  FLAGGED(earlier.run());
  FLAGGED(later.run());
}

BUG(captured_kernel, "kernel-argument-freed", cpu_device()) {
  const Stream stream;
  char* data = DeviceBuffer<char>(kBytes).release();
  const Executable exec(Graph(stream, [&] { RELATED("made", touch<<<1, 1, 0, stream>>>(data)); }));
  OK(exec.run());
  if (buggy) RELATED("freed", hipFree(data));
  FLAGGED(exec.run());
  if (!buggy) OK(hipFree(data));
}

BUG(clones_children_and_updates, "access-after-free", options("on_error=refuse")) {
  const DeviceBuffer<char> kept(kBytes), other(kBytes);
  char* gone = DeviceBuffer<char>(kBytes).release();
  const Graph before, after, parent;
  before.fill(other, before.fill(buggy ? kept : gone));
  after.fill(other, after.fill(buggy ? gone : kept));
  hipGraphNode_t child;
  OK(hipGraphAddChildGraphNode(&child, parent, nullptr, 0, before));
  const Executable updated(before), with_new_child(parent);
  hipGraphNode_t failed_at;
  hipGraphExecUpdateResult result;
  OK(hipGraphExecUpdate(updated, after, &failed_at, &result));
  // HIP 5.2 refuses this.
  const bool has_new_child = hipGraphExecChildGraphNodeSetParams(with_new_child, child, after) == 0;
  ENSURE(has_new_child || HIP_VERSION_MAJOR < 6);
  const Graph nested;
  OK(hipGraphAddChildGraphNode(&child, nested, nullptr, 0, after));
  hipGraph_t clone;
  OK(hipGraphClone(&clone, nested));
  const Executable cloned(clone);
  OK(hipGraphDestroy(clone));
  OK(hipFree(gone));
  FLAGGED(updated.run());
  if (has_new_child) FLAGGED(with_new_child.run());
  FLAGGED(cloned.run());
}

BUG(destroyed_node, "access-after-free", options("on_error=refuse")) {
  const DeviceBuffer<char> kept(kBytes);
  char* gone = DeviceBuffer<char>(kBytes).release();
  const Graph graph;
  graph.fill(kept);
  hipGraphNode_t node = graph.fill(gone);
  if (!buggy) OK(hipGraphDestroyNode(node));
  OK(hipGraphAddEmptyNode(&node, graph, nullptr, 0));
  OK(hipFree(gone));
  FLAGGED(Executable(graph).run());
}

BUG(destroyed_executable, "stale-handle", options("on_error=refuse")) {
  const DeviceBuffer<char> data(kBytes);
  const Graph graph;
  graph.fill(data);
  hipGraphExec_t exec = RELATED("created", Executable(graph).release());
  if (buggy) RELATED("freed", hipGraphExecDestroy(exec));
  FLAGGED(hipGraphLaunch(exec, nullptr));
#if HIP_VERSION >= 50700000
  FLAGGED(hipGraphUpload(exec, nullptr));
  FLAGGED(hipGraphLaunch_spt(exec, nullptr));
#endif
  OK(hipDeviceSynchronize());
  if (!buggy) OK(hipGraphExecDestroy(exec));
}

#if HIP_VERSION >= 50700000
BUG(disabled_node, "kernel-argument-freed", cpu_device()) {
  char* gone = DeviceBuffer<char>(kBytes).release();
  const Touching kernel(gone);
  const Graph graph;
  hipGraphNode_t node;
  OK(hipGraphAddKernelNode(&node, graph, nullptr, 0, &kernel.params));
  const Executable exec(graph);
  OK(hipFree(gone));
  OK(hipGraphNodeSetEnabled(exec, node, 0));
  OK(exec.run());
  OK(hipGraphNodeSetEnabled(exec, node, buggy));
  FLAGGED(exec.run());
}
#endif

#if HIP_VERSION_MAJOR >= 6
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
BUG(driver_and_generic_fills, "fill-past-end", options("on_error=refuse")) {
  const DeviceBuffer<char> data(kBytes);
  hipCtx_t context;
  OK(hipCtxGetCurrent(&context));
  const Graph graph;
  hipGraphNode_t node = graph.fill(data), more;
  hipGraphExec_t exec;
  hipGraphInstantiateParams how{};
  OK(hipGraphInstantiateWithParams(&exec, graph, &how));
  const size_t bytes = buggy ? kBytes + 1 : kBytes;
#if HIP_VERSION_MAJOR >= 7
  const hipMemsetParams driver{data, 1, 1, 0, 0, bytes};
#else
  const HIP_MEMSET_NODE_PARAMS driver{data, 0, 0, 1, bytes, 1};
#endif
  FLAGGED(hipDrvGraphAddMemsetNode(&more, graph, &node, 1, &driver, context));
  FLAGGED(hipDrvGraphExecMemsetNodeSetParams(exec, node, &driver, context));
  hipGraphNodeParams generic{hipGraphNodeTypeMemset};
  generic.memset = {data, 1, 1, 0, 0, bytes};
  FLAGGED(hipGraphAddNode(&more, graph, &node, 1, &generic));
  FLAGGED(hipGraphExecNodeSetParams(exec, node, &generic));
  OK(hipGraphExecDestroy(exec));
}

BUG(driver_and_generic_copies, "copy-past-end", options("on_error=refuse")) {
  const DeviceBuffer<char> a(kBytes), b(kBytes);
  hipCtx_t context;
  OK(hipCtxGetCurrent(&context));
  HIP_MEMCPY3D copy{};
  copy.dstMemoryType = copy.srcMemoryType = hipMemoryTypeDevice;
  copy.dstDevice = a;
  copy.srcDevice = b;
  copy.dstPitch = copy.srcPitch = copy.WidthInBytes = 64;
  copy.Height = 4;
  copy.Depth = 1;
  const Graph graph;
  hipGraphNode_t node, more;
  OK(hipDrvGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy, context));
  const Executable exec(graph);
  if (buggy) ++copy.Height;
  FLAGGED(hipDrvGraphAddMemcpyNode(&more, graph, &node, 1, &copy, context));
  FLAGGED(hipDrvGraphMemcpyNodeSetParams(node, &copy));
  FLAGGED(hipDrvGraphExecMemcpyNodeSetParams(exec, node, &copy, context));
  hipGraphNodeParams generic{hipGraphNodeTypeMemcpy};
  generic.memcpy.copyParams = rows(a, b, copy.Height);
  FLAGGED(hipGraphAddNode(&more, graph, &node, 1, &generic));
}
#endif
