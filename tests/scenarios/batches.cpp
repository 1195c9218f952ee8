// Calls that take a list of copies, or of waits and writes.
#include "tests/harness/arrays.h"
#include "tests/scenarios/graph.h"

#if HIP_VERSION >= 60400000
// HIP 6.3 is tested with the headers of 6.4.
#pragma weak hipEventRecordWithFlags
#pragma weak hipGraphAddBatchMemOpNode
#pragma weak hipGraphBatchMemOpNodeSetParams
#pragma weak hipGraphExecBatchMemOpNodeSetParams
#pragma weak hipGraphNodeSetParams
#pragma weak hipStreamBatchMemOp

namespace {

hipStreamBatchMemOpParams operation(hipStreamBatchMemOpType type, void* flag) {
  hipStreamBatchMemOpParams params{};
  params.writeValue.operation = type;
  params.writeValue.address = flag;
  params.writeValue.value = 1;
  return params;
}

}  // namespace

BUG(batched_write_past_end, "range-past-end", min_hip(6, 4), options("on_error=refuse")) {
  const PinnedBuffer<uint32_t> flags(3);
  const Stream stream;
  hipStreamBatchMemOpParams writes[] = {
      operation(hipStreamMemOpWriteValue64, flags),
      operation(buggy ? hipStreamMemOpWriteValue64 : hipStreamMemOpWriteValue32, flags + 2)};
  if (!buggy && HIP_VERSION_MAJOR == 7) return;  // 7.2 refuses every batch
  OK(FLAGGED(hipStreamBatchMemOp(stream, 2, writes, 0)));
  OK(hipStreamSynchronize(stream));
  ENSURE(buggy || (flags[0] == 1 && flags[2] == 1));
}

BUG(batched_flag_set_too_early, "unordered-access", min_hip(6, 4), max_hip(6)) {
  const DeviceBuffer<char> data(kBytes);
  const PinnedBuffer<uint32_t> flag(1);
  const Stream first, second;
  auto set = operation(hipStreamMemOpWriteValue32, flag);
  auto wait = operation(hipStreamMemOpWaitValue32, flag);
  if (buggy) OK(hipStreamBatchMemOp(first, 1, &set, 0));
  OK(hipMemsetAsync(data, 1, kBytes, first));
  if (!buggy) OK(hipStreamBatchMemOp(first, 1, &set, 0));
  OK(hipStreamBatchMemOp(second, 1, &wait, 0));
  FLAGGED(hipMemsetAsync(data, 2, kBytes, second));
  OK(hipDeviceSynchronize());
}

BUG(batch_nodes_past_end, "range-past-end", min_hip(6, 4), options("on_error=refuse")) {
  const PinnedBuffer<uint32_t> flag(1);
  auto write = operation(hipStreamMemOpWriteValue32, flag);
  hipBatchMemOpNodeParams batch{nullptr, 1, &write, 0};
  OK(hipCtxGetCurrent(&batch.ctx));
  const Graph graph;
  hipGraphNode_t node = nullptr, more = nullptr;
  OK(hipGraphAddBatchMemOpNode(&node, graph, nullptr, 0, &batch));
  const Executable exec(graph);
  if (buggy) write = operation(hipStreamMemOpWriteValue64, flag);
  OK(FLAGGED(hipGraphAddBatchMemOpNode(&more, graph, &node, 1, &batch)));
  OK(FLAGGED(hipGraphBatchMemOpNodeSetParams(node, &batch)));
  OK(FLAGGED(hipGraphExecBatchMemOpNodeSetParams(exec, node, &batch)));
}

BUG(generic_node_set_past_end, "fill-past-end", min_hip(6, 4), options("on_error=refuse")) {
  const DeviceBuffer<char> data(kBytes);
  const Graph graph;
  hipGraphNodeParams generic{hipGraphNodeTypeMemset};
  generic.memset = {data, 1, 1, 0, 0, buggy ? kBytes + 1 : kBytes};
  OK(FLAGGED(hipGraphNodeSetParams(graph.fill(data), &generic)));
}

BUG(event_with_flags_recorded_too_early, "unordered-access", min_hip(6, 4)) {
  const DeviceBuffer<char> data(kBytes);
  const Stream first, second;
  const Event event;
  if (buggy) OK(hipEventRecordWithFlags(event, first, hipEventRecordDefault));
  OK(hipMemsetAsync(data, 1, kBytes, first));
  if (!buggy) OK(hipEventRecordWithFlags(event, first, hipEventRecordDefault));
  OK(hipStreamWaitEvent(second, event, 0));
  FLAGGED(hipMemsetAsync(data, 2, kBytes, second));
  OK(hipDeviceSynchronize());
}
#endif

#if HIP_VERSION_MAJOR >= 7
namespace {
size_t failed_index;
}

BUG(batch_item_past_end, "copy-past-end", says("dsts[1]")) {
  const DeviceBuffer<char> small(100), large(200), source(200);
  const Stream stream;
  void *dsts[] = {large, small}, *srcs[] = {source, source};
  size_t sizes[] = {200, buggy ? 101U : 100U};
  OK(FLAGGED(hipMemcpyBatchAsync(dsts, srcs, sizes, 2, {}, {}, 0, &failed_index, stream)));
  OK(hipDeviceSynchronize());
}

BUG(batch_count_past_its_lists, "range-past-end", says("dsts"), options("on_error=refuse")) {
  const DeviceBuffer<char> to(100), from(100);
  const Stream stream;
  void *dsts[] = {to}, *srcs[] = {from};
  size_t sizes[] = {100};
  const size_t count = buggy ? SIZE_MAX : 1;
  OK(FLAGGED(hipMemcpyBatchAsync(dsts, srcs, sizes, count, {}, {}, 0, &failed_index, stream)));
  OK(hipDeviceSynchronize());
}

BUG(batch_source_overwritten, "unordered-access") {
  const DeviceBuffer<char> to(100), from(100);
  const Stream first, second;
  void *dsts[] = {to}, *srcs[] = {from};
  size_t sizes[] = {100};
  OK(hipMemcpyBatchAsync(dsts, srcs, sizes, 1, {}, {}, 0, &failed_index, first));
  OK(FLAGGED(hipMemsetAsync(from, 0, 100, buggy ? second : first)));
  OK(hipDeviceSynchronize());
}

BUG(batch_rows_count_elements, "copy-past-end", says("opList[0].src"), options("on_error=refuse")) {
  const Array image({16, 8, 0});
  const DeviceBuffer<float> rows(20 * 7 + 16);
  const Stream stream;
  hipMemcpy3DBatchOp copy{.src = {hipMemcpyOperandTypePointer},
                          .dst = {hipMemcpyOperandTypeArray},
                          .extent = {16, 8, 1},
                          .srcAccessOrder = hipMemcpySrcAccessOrderStream};
  copy.src.op.ptr = {rows, buggy ? 21U : 20U};
  copy.dst.op.array = {image};
  OK(FLAGGED(hipMemcpy3DBatchAsync(1, &copy, &failed_index, 0, stream)));
  OK(hipDeviceSynchronize());
}
#endif
