#include "intercept/decode/graph_nodes.h"

#include <type_traits>

#include "intercept/call/export.h"
#include "intercept/decode/host_functions.h"
#include "validators/checks/handles/handles.h"
#include "validators/graphs/executable.h"
#include "validators/graphs/graph_nodes.h"

namespace hipcheck {
namespace {

// Decoders for one kind of node: add it, set it, and set it in an executable graph. All three calls
// end with the node's parameters.
template <auto decode>
struct Node;

template <class... Params, void (NodeDecoder::*decode)(Params...)>
struct Node<decode> {
  template <class... Own>
  static std::optional<NodeWork> forward(Call& call, std::decay_t<Params>... params, Own... own) {
    NodeDecoder decoder(call);
    (decoder.*decode)(params...);
    call.forward_with(own..., params...);
    return decoder.finish();
  }

  static void add(Call& call, Handle* node, Handle graph, const Handle* dependencies,
                  uint64_t count, std::decay_t<Params>... params) {
    call.require_pointer(node, "pGraphNode");
    call.require_pointer(reinterpret_cast<void*>(graph), "graph");
    if (count != 0) call.require_pointer(dependencies, "pDependencies");
    auto work = forward(call, params..., node, graph, dependencies, count);
    if (work && node) add_node(call, graph, *node, std::move(*work));
  }

  static void set(Call& call, Handle node, std::decay_t<Params>... params) {
    call.require_pointer(reinterpret_cast<void*>(node), "node");
    if (auto work = forward(call, params..., node)) set_node(call, node, std::move(*work));
  }

  static void set_in_executable(Call& call, Handle handle, Handle node,
                                std::decay_t<Params>... params) {
    const Block executable = require_handle(call, BlockKind::kGraphExec, handle, "hGraphExec");
    call.require_pointer(reinterpret_cast<void*>(node), "node");
    auto work = forward(call, params..., handle, node);
    if (work && executable) set_executable_node(call, executable, node, std::move(*work));
  }
};

using Copy1DNode = Node<&NodeDecoder::copy_1d>;
using Copy3DNode = Node<&NodeDecoder::copy_3d>;
using ToSymbolNode = Node<&NodeDecoder::copy_to_symbol>;
using FromSymbolNode = Node<&NodeDecoder::copy_from_symbol>;
using DriverCopyNode = Node<&NodeDecoder::driver_copy>;
using ContextCopyNode = Node<&NodeDecoder::driver_copy_in_context>;
using FillNode = Node<&NodeDecoder::fill>;
using DriverFillNode = Node<&NodeDecoder::driver_fill>;
using KernelNode = Node<&NodeDecoder::kernel>;
using HostNode = Node<&NodeDecoder::host>;
using ChildNode = Node<&NodeDecoder::child>;
using RecordNode = Node<&NodeDecoder::event_record>;
using WaitNode = Node<&NodeDecoder::event_wait>;
using AllocationNode = Node<&NodeDecoder::allocation>;
using FreeNode = Node<&NodeDecoder::free>;
using BatchNode = Node<&NodeDecoder::batch>;
using SemaphoreSignalNode = Node<&NodeDecoder::semaphore_signal>;
using SemaphoreWaitNode = Node<&NodeDecoder::semaphore_wait>;
using AnyNode = Node<&NodeDecoder::any>;

void get_host_node(Call& call, Handle, hip::HostNodeParams* params) {
  if (call.forward() && params) params->function = function_behind(params->function);
  call.report_null_if_refused(params, "pNodeParams");
}

}  // namespace

HIPCHECK_GRAPH_NODE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
