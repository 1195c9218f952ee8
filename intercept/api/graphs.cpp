#include "intercept/call/export.h"
#include "validators/checks/handles/handles.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/executable.h"
#include "validators/graphs/graph_nodes.h"
#include "validators/submit/releases.h"

namespace hipcheck {
namespace {

void explain_null_handle(Call& call, Handle handle, const char* name) {
  call.report_null_if_refused(reinterpret_cast<void*>(handle), name);
}

void begin_capture_on(Call& call, Handle handle, bool has_graph, unsigned mode) {
  constexpr unsigned kRelaxed = 2;
  Stream* stream = call.stream(handle);
  if (!stream) return;
  begin_capture(call, *stream, has_graph, call.forwarder());
  call.report_if_refused(mode > kRelaxed, "mode", mode, "is no hipStreamCaptureMode");
}

void begin_new_graph(Call& call, Handle stream, unsigned mode) {
  begin_capture_on(call, stream, false, mode);
}

void begin_in_graph(Call& call, Handle stream, Handle graph, const Handle*, const void*, uint64_t,
                    unsigned mode) {
  begin_capture_on(call, stream, true, mode);
  explain_null_handle(call, graph, "graph");
}

void end_capture_on(Call& call, Handle handle, Handle* graph) {
  call.require_pointer(graph, "pGraph");
  if (Stream* stream = call.stream(handle)) end_capture(call, *stream, call.forwarder());
}

void clone_graph(Call& call, Handle* clone, Handle original) {
  call.require_pointer(clone, "pGraphClone");
  if (call.forward() && clone) clone_nodes(call, original, *clone);
  explain_null_handle(call, original, "originalGraph");
}

void destroy_graph(Call&, Handle graph) { forget_graph(graph); }

void remove_node(Call& call, Handle node) { destroy_node(node, call.forwarder()); }

// Serves all three forms of the call. Up to three further arguments are passed on unchanged.
void instantiate(Call& call, Handle* executable, Handle graph, uint64_t, uint64_t, uint64_t) {
  call.require_pointer(executable, "pGraphExec");
  if (call.forward() && executable) add_executable(call, *executable, graph);
  explain_null_handle(call, graph, "graph");
}

Block find_executable(Call& call, Handle handle) {
  return require_handle(call, BlockKind::kGraphExec, handle, "graphExec");
}

void update(Call& call, Handle handle, Handle graph, Handle* error_node, void* result) {
  const Block executable = find_executable(call, handle);
  if (call.forward() && executable) update_executable(call, executable, graph);
  explain_null_handle(call, graph, "hGraph");
  call.report_null_if_refused(error_node, "hErrorNode_out");
  call.report_null_if_refused(result, "updateResult_out");
}

void set_enabled(Call& call, Handle handle, Handle node, unsigned enabled) {
  const Block executable = find_executable(call, handle);
  if (call.forward() && executable) enable_node(executable, node, enabled != 0);
}

void upload(Call& call, Handle handle, Handle stream) {
  find_executable(call, handle);
  call.stream(stream);
}

void launch_graph(Call& call, Handle handle, Handle stream_handle) {
  const Block executable = find_executable(call, handle);
  Stream* stream = call.stream(stream_handle);
  // Through 7.2 a launch on a capturing stream runs at once.
  if (!executable || !stream ||
      (stream->is_capturing() && call.runtime.has(HipChange::kGraphLaunchIsCaptured)))
    return;
  launch_executable(call, executable, *stream, call.forwarder());
}

void destroy_executable(Call& call, Handle handle) {
  call.log_arguments(CallRecord::Shape::kRelease, handle);
  const Block executable = check_destruction(call, BlockKind::kGraphExec, handle, "graphExec");
  if (release_around(call, executable, "graphExec", call.forwarder()) && executable) {
    forget_executable(executable);
  }
}

}  // namespace

HIPCHECK_GRAPH_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
