// Capture, launches among other work, branches, and the memory that graphs allocate.
#include <atomic>

#include "tests/scenarios/graph.h"

BUG(captured_copy_over_freed_buffer, "access-after-free", options("on_error=refuse")) {
  const Stream stream;
  const PinnedBuffer<char> host(kBytes);
  char* data = DeviceBuffer<char>(kBytes).release();
  const Executable exec(Graph(stream, [&] {
    RELATED("made", hipMemcpyAsync(data, host, kBytes, hipMemcpyHostToDevice, stream));
  }));
  if (buggy) RELATED("freed", hipFree(data));
  FLAGGED(exec.run());
  if (!buggy) OK(hipFree(data));
}

BUG(address_has_new_owner, "access-after-free", severity("warning"), packed(), cpu_device(),
    says("another allocation")) {
  const DeviceBuffer<char> neighbour(kBytes);
  char* data = DeviceBuffer<char>(kBytes).release();
  const Graph graph;
  graph.fill(data);
  const Executable exec(graph);
  if (buggy) {
    RELATED("freed", hipFree(data));
    if (DeviceBuffer<char>(kBytes).release() != data) skip("the address was not reused");
  }
  FLAGGED(exec.run());
  OK(hipFree(data));
}

BUG(runtime_has_taken_the_address, "access-after-free", options("on_error=refuse"),
    says("the runtime now has")) {
  const DeviceBuffer<char> kept(kBytes);
  char* data = DeviceBuffer<char>(kBytes).release();
  const Graph graph;
  graph.fill(kept);
  RELATED("made", graph.fill(data));
  if (buggy) RELATED("freed", hipFree(data));
  const Executable exec(graph);
  const Stream stream;
  void* base = nullptr;
  size_t size = 0;
  if (hipMemGetAddressRange(&base, &size, data) != hipSuccess) skip("the address was not reused");
  FLAGGED(hipGraphLaunch(exec, stream));
  OK(hipDeviceSynchronize());
  if (!buggy) OK(hipFree(data));
}

// Such a launch is not captured: it runs at once.
BUG(launch_on_a_capturing_stream, "access-after-free", packed(), max_hip(7, 2),
    options("on_error=refuse")) {
  const Stream stream;
  char* data = DeviceBuffer<char>(kBytes).release();
  const Executable exec(Graph(stream, [&] { OK(hipMemsetAsync(data, 1, kBytes, stream)); }));
  if (buggy) RELATED("freed", hipFree(data));
  const Graph empty(stream, [&] { OK(FLAGGED(hipGraphLaunch(exec, stream))); });
  OK(hipDeviceSynchronize());
  if (buggy) return;
  char first = 0;
  OK(hipMemcpy(&first, data, 1, hipMemcpyDeviceToHost));
  ENSURE(first == 1);
  OK(hipFree(data));
}

// The work runs at the launch and not at the capture, and the stream runs work again afterwards.
BUG(launch_is_work_on_its_stream, "unordered-access") {
  const Stream first, second;
  const DeviceBuffer<char> data(kBytes);
  const Executable exec(Graph(first, [&] { OK(hipMemsetAsync(data, 1, kBytes, first)); }));
  OK(hipMemsetAsync(data, 2, kBytes, second));
  OK(hipStreamSynchronize(second));
  RELATED("enqueued", hipGraphLaunch(exec, first));
  FLAGGED(hipMemsetAsync(data, 3, kBytes, buggy ? second : first));
  OK(hipDeviceSynchronize());
}

BUG(captured_branches, "unordered-access", says("neither depends")) {
  const Stream main, side;
  const Event fork, join;
  const DeviceBuffer<char> data(2 * kBytes);
  const Executable exec(Graph(main, [&] {
    OK(hipMemsetAsync(data, 0, 2 * kBytes, main));
    OK(hipEventRecord(fork, main));
    OK(hipStreamWaitEvent(side, fork, 0));
    RELATED("made", hipMemsetAsync(data, 1, kBytes, main));
    char* const second = data + (buggy ? kBytes / 2 : kBytes);
    RELATED("made", hipMemsetAsync(second, 2, kBytes, side));
    OK(hipEventRecord(join, side));
    OK(hipStreamWaitEvent(main, join, 0));
    OK(hipMemsetAsync(data, 3, 2 * kBytes, main));
  }));
  FLAGGED(exec.run());
}

BUG(child_beside_a_node, "unordered-access") {
  const DeviceBuffer<char> data(kBytes), other(kBytes);
  const Graph inner, outer;
  inner.fill(data);
  inner.fill(other);
  hipGraphNode_t child = nullptr;
  OK(hipGraphAddChildGraphNode(&child, outer, nullptr, 0, inner));
  hipGraphNode_t node = outer.fill(data);
  if (!buggy) OK(hipGraphAddDependencies(outer, &child, &node, 1));
  FLAGGED(Executable(outer).run());
}

BUG(event_record_node, "unordered-access") {
  const Stream first, second;
  const Event placeholder, earlier, event;
  const DeviceBuffer<char> before(kBytes), after(kBytes);
  const Graph graph;
  hipGraphNode_t fill = graph.fill(before), record = nullptr;
  OK(hipGraphAddEventRecordNode(&record, graph, &fill, 1, placeholder));
  graph.fill(after, record);
  OK(hipGraphEventRecordNodeSetEvent(record, earlier));
  const Executable exec(graph);
  OK(hipGraphExecEventRecordNodeSetEvent(exec, record, event));
  OK(hipGraphLaunch(exec, first));
  OK(hipStreamWaitEvent(second, event, 0));
  FLAGGED(hipMemsetAsync(buggy ? after : before, 1, kBytes, second));
  OK(hipDeviceSynchronize());
}

BUG(event_wait_node, "unordered-access") {
  const Stream first, second;
  const Event placeholder, earlier, event;
  const DeviceBuffer<char> before(kBytes), after(kBytes);
  const Graph graph;
  hipGraphNode_t fill = graph.fill(before), wait = nullptr;
  OK(hipGraphAddEventWaitNode(&wait, graph, &fill, 1, placeholder));
  graph.fill(after, wait);
  OK(hipGraphEventWaitNodeSetEvent(wait, earlier));
  const Executable exec(graph);
  OK(hipGraphExecEventWaitNodeSetEvent(exec, wait, event));
  OK(hipMemsetAsync(buggy ? before : after, 1, kBytes, second));
  OK(hipEventRecord(event, second));
  FLAGGED(hipGraphLaunch(exec, first));
  OK(hipDeviceSynchronize());
}

namespace {

void raise_flag(void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; }
void do_nothing(void*) {}

}  // namespace

BUG(host_node_tells_the_host, "unordered-access") {
  const Stream first, second;
  const DeviceBuffer<char> before(kBytes), after(kBytes);
  std::atomic<bool> reached{false};
  const hipHostNodeParams idle{do_nothing, &reached}, telling{raise_flag, &reached};
  const Graph graph;
  hipGraphNode_t fill = graph.fill(before), host = nullptr;
  OK(hipGraphAddHostNode(&host, graph, &fill, 1, &telling));
  graph.fill(after, host);
  OK(hipGraphHostNodeSetParams(host, &idle));
  hipHostNodeParams read{};
  OK(hipGraphHostNodeGetParams(host, &read));
  ENSURE(read.fn == do_nothing);
  const Executable exec(graph);
  OK(hipGraphExecHostNodeSetParams(exec, host, &telling));
  OK(hipGraphLaunch(exec, first));
  while (!reached) {
  }
  FLAGGED(hipMemsetAsync(buggy ? after : before, 1, kBytes, second));
  OK(hipDeviceSynchronize());
}

#if HIP_VERSION >= 50700000
CORRECT(captured_host_function) {
  const Stream second;
  const DeviceBuffer<char> data(kBytes);
  std::atomic<bool> reached{false};
  hipGraph_t graph = nullptr;
  OK(hipStreamBeginCapture_spt(nullptr, hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync_spt(data, 1, kBytes, nullptr));
  OK(hipLaunchHostFunc_spt(nullptr, raise_flag, &reached));
  OK(hipStreamEndCapture_spt(nullptr, &graph));
  const Executable exec(graph);
  OK(hipGraphDestroy(graph));
  for (int launch = 0; launch < 3; ++launch) {
    OK(hipGraphLaunch(exec, hipStreamPerThread));
    while (!reached.exchange(false)) {
    }
    OK(hipMemsetAsync(data, 2, kBytes, second));
    OK(hipStreamSynchronize(second));
  }
  OK(hipDeviceSynchronize());
}

// HIP 5.2 itself crashes when such a stream is used again.
BUG(joined_stream_runs_work_again, "unordered-access") {
  const Stream main, side;
  const Event fork, join;
  const DeviceBuffer<char> data(kBytes);
  const Graph graph(main, [&] {
    OK(hipEventRecord(fork, main));
    OK(hipStreamWaitEvent(side, fork, 0));
    OK(hipMemsetAsync(data, 1, kBytes, side));
    OK(hipEventRecord(join, side));
    OK(hipStreamWaitEvent(main, join, 0));
  });
  OK(hipMemsetAsync(data, 2, kBytes, buggy ? side : main));
  FLAGGED(hipMemsetAsync(data, 3, kBytes, main));
  OK(hipDeviceSynchronize());
}

BUG(wait_invalidates_capture, "api-error", options("deep=1"), min_hip(6)) {
  const Stream stream;
  const DeviceBuffer<char> data(kBytes);
  hipGraph_t graph = nullptr;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync(data, 1, kBytes, stream));
  if (buggy) FLAGGED(hipStreamSynchronize(stream));
  const hipError_t status = FLAGGED(hipStreamEndCapture(stream, &graph));
  ENSURE(status == (buggy ? hipErrorStreamCaptureInvalidated : hipSuccess));
  if (!buggy) OK(hipGraphDestroy(graph));
}

#if HIP_VERSION_MAJOR >= 6
BUG(capture_into_a_graph, "unordered-access") {
  const Stream stream;
  const DeviceBuffer<char> data(kBytes);
  const Graph graph;
  hipGraphNode_t first = graph.fill(data);
  OK(hipStreamBeginCaptureToGraph(stream, graph, buggy ? nullptr : &first, nullptr, buggy ? 0 : 1,
                                  hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync(data, 1, kBytes, stream));
  hipGraph_t same = nullptr;
  OK(hipStreamEndCapture(stream, &same));
  FLAGGED(Executable(graph).run());
}
#endif

BUG(temporary_memory, "access-after-free", options("on_error=refuse")) {
  const Stream stream;
  const PinnedBuffer<char> host(kBytes);
  void* data = nullptr;
  const Executable exec(Graph(stream, [&] {
    RELATED("allocated", hipMallocAsync(&data, kBytes, stream));
    OK(hipMemsetAsync(data, 7, kBytes, stream));
    OK(hipMemcpyAsync(host, data, kBytes, hipMemcpyDeviceToHost, stream));
    RELATED("freed", hipFreeAsync(data, stream));
  }));
  for (int launch = 0; launch < 3; ++launch) OK(exec.run());
  ENSURE(host[0] == 7);
  if (buggy) FLAGGED(hipMemcpy(host, data, kBytes, hipMemcpyDeviceToHost));
}

namespace {

hipGraphNode_t add_allocation(hipGraph_t graph, void*& data) {
  hipMemAllocNodeParams params{};
  params.poolProps.allocType = hipMemAllocationTypePinned;
  params.poolProps.location = {hipMemLocationTypeDevice, 0};
  params.bytesize = kBytes;
  hipGraphNode_t node = nullptr;
  OK(hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &params));
  data = params.dptr;
  return node;
}

}  // namespace

BUG(free_node_beside_a_use, "async-free-race", options("on_error=refuse")) {
  const Graph graph;
  void* data = nullptr;
  hipGraphNode_t allocation = add_allocation(graph, data);
  hipGraphNode_t fill = graph.fill(data, allocation), free = nullptr;
  hipGraphNode_t* after = buggy ? &allocation : &fill;
#if HIP_VERSION_MAJOR >= 6
  OK(hipDrvGraphAddMemFreeNode(&free, graph, after, 1, data));
#else
  OK(hipGraphAddMemFreeNode(&free, graph, after, 1, data));
#endif
  FLAGGED(Executable(graph).run());
}

BUG(freed_by_another_graph, "freed-twice", options("on_error=refuse")) {
  const Graph allocating, freeing;
  void* data = nullptr;
  add_allocation(allocating, data);
  hipGraphNode_t node = nullptr;
  OK(hipGraphAddMemFreeNode(&node, freeing, nullptr, 0, data));
  const Executable allocate(allocating), free(freeing);
  OK(allocate.run());
  if (buggy) OK(free.run());
  FLAGGED(free.run());
}

CORRECT(allocated_and_freed_in_turn, max_hip(6, 3)) {
  const Graph allocating, freeing;
  void* data = nullptr;
  add_allocation(allocating, data);
  hipGraphNode_t node = nullptr;
  OK(hipGraphAddMemFreeNode(&node, freeing, nullptr, 0, data));
  const Executable allocate(allocating), free(freeing);
  OK(allocate.run());
  OK(free.run());
  OK(allocate.run());
  OK(hipMemset(data, 1, kBytes));
  OK(hipFree(data));
  OK(allocate.run());
  OK(free.run());
}

BUG(allocating_graph_launched_again, "api-error", min_hip(6, 4), says("only once")) {
  const Graph graph;
  void* data = nullptr;
  RELATED("allocated", add_allocation(graph, data));
  const Executable exec(graph);
  OK(exec.run());
  OK(hipFree(data));
  if (buggy) ENSURE(FLAGGED(exec.run()) != hipSuccess);
}

BUG(refused_launch_allocates_nothing, "access-after-free", min_hip(6, 4), also("api-error"),
    options("on_error=refuse")) {
  const Graph graph;
  void* data = nullptr;
  add_allocation(graph, data);
  const Executable exec(graph);
  OK(exec.run());
  if (buggy) {
    RELATED("freed", hipFree(data));
    ENSURE(exec.run() != hipSuccess);
  }
  OK(FLAGGED(hipMemset(data, 1, kBytes)));
  if (!buggy) OK(hipFree(data));
}

// The node is set while the memory is freed.
CORRECT(node_set_between_launches) {
  const Graph graph;
  void* data = nullptr;
  hipGraphNode_t fill = add_allocation(graph, data), free = nullptr;
  fill = graph.fill(data, fill);
  OK(hipGraphAddMemFreeNode(&free, graph, &fill, 1, data));
  const Executable exec(graph);
  OK(exec.run());
  const hipMemsetParams other_value{data, 1, 1, 0, 1, kBytes};
  OK(hipGraphExecMemsetNodeSetParams(exec, fill, &other_value));
  OK(exec.run());
}

BUG(memory_outlasts_the_launch, "use-before-async-alloc") {
  const Stream first, second;
  const Graph graph;
  void* data = nullptr;
  add_allocation(graph, data);
  const Executable exec(graph);
  OK(hipGraphLaunch(exec, first));
  FLAGGED(hipMemsetAsync(data, 1, kBytes, buggy ? second : first));
  OK(hipDeviceSynchronize());
  OK(hipFree(data));
}

BUG(graph_memory_lost, "memory-leak") {
  const Graph graph;
  void* data = nullptr;
  FLAGGED(add_allocation(graph, data));
  const Executable exec(graph);
  if (buggy) OK(exec.run());
  data = nullptr;
}
#endif

BUG(one_node_races_with_two_others, "unordered-access", says("neither depends")) {
  const DeviceBuffer<char> data(4 * kBytes);
  const Graph graph;
  hipGraphNode_t node = nullptr;
  const auto fill = [&](size_t offset, size_t bytes) {
    return hipMemsetParams{data + offset, 1, 1, 0, 1, bytes};
  };
  const hipMemsetParams left = fill(0, kBytes), right = fill(kBytes, kBytes);
  const hipMemsetParams both = fill(buggy ? 0 : 2 * kBytes, 2 * kBytes);
  RELATED("made", hipGraphAddMemsetNode(&node, graph, nullptr, 0, &left));
  RELATED("made", hipGraphAddMemsetNode(&node, graph, nullptr, 0, &right));
  OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &both));
  const Executable exec(graph);
  FLAGGED(exec.run());
}
