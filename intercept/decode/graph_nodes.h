// Decodes a graph node's parameters into NodeWork, for the calls that add or set a node.
#pragma once
#include <optional>

#include "intercept/abi/graphs.h"
#include "intercept/decode/transfers.h"
#include "validators/graphs/node_work.h"

namespace hipcheck {

// hipMemsetParams or HIP_MEMSET_NODE_PARAMS, as the loaded runtime has it.
struct AnyDrvMemset;

// Each public function except `finish` takes the arguments that describe one kind of node. Those
// that take a reference may replace the program's parameters with a modified copy.
class NodeDecoder {
 public:
  explicit NodeDecoder(Call& call) : call_(call), work_{call.origin} {}

  void copy_1d(Address dst, Address src, uint64_t bytes, hip::CopyKind kind);
  void copy_3d(const hip::Memcpy3DParms* copy);
  void copy_to_symbol(Address symbol, Address src, uint64_t bytes, uint64_t offset,
                      hip::CopyKind kind);
  void copy_from_symbol(Address dst, Address symbol, uint64_t bytes, uint64_t offset,
                        hip::CopyKind kind);
  void driver_copy(const AnyDrvMemcpy3D* copy);
  void driver_copy_in_context(const AnyDrvMemcpy3D* copy, Handle context);
  void fill(const hip::MemsetParams* fill);
  void driver_fill(const AnyDrvMemset* fill, Handle context);
  void kernel(const hip::KernelNodeParams* kernel);
  void host(const hip::HostNodeParams*& host);
  void child(Handle graph);
  void event_record(Handle event);
  void event_wait(Handle event);
  void allocation(const hip::MemAllocNodeParams* allocation);
  void free(Address address);
  void batch(const hip::BatchMemOpNodeParams* batch);
  void semaphore_signal(const void* semaphores);
  void semaphore_wait(const void* semaphores);
  void any(const hip::GraphNodeParams*& params);

  // Call after forwarding. Returns the work on success; on failure, reports the likely cause.
  std::optional<NodeWork> finish();

 private:
  void take(const std::optional<Transfer>& transfer);
  void explain_failure();

  Call& call_;
  NodeWork work_;
  std::optional<Transfer> transfer_;
  hip::CopyKind kind_ = hip::kDefaultKind;
  std::optional<Handle> context_;
  const hip::Memcpy3DParms* copy_ = nullptr;
  const hip::MemAllocNodeParams* allocation_ = nullptr;
  hip::GraphNodeParams forwarded_{};
};

}  // namespace hipcheck
