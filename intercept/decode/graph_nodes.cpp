#include "intercept/decode/graph_nodes.h"

#include <fmt/core.h>

#include "intercept/decode/host_functions.h"
#include "intercept/decode/launches.h"
#include "intercept/decode/stream_values.h"
#include "intercept/decode/symbols.h"
#include "validators/graphs/graph_memory.h"

namespace hipcheck {
namespace {

constexpr const char* kParams = "pNodeParams";

template <class Params>
std::optional<Transfer> decode_fill(Check& check, const Params* fill) {
  static constexpr EndpointNames kLine{"dst"}, kRows{"dst", "pitch"};
  static constexpr ExtentNames kWidth{"width"}, kRectangle{"width", "height"};
  if (!check.require_pointer(fill, kParams)) return std::nullopt;
  const uint32_t element = fill->element_size;
  if (element != 1 && element != 2 && element != 4) {
    check.report(Rule::kInvalidValue, [&](Finding& finding) {
      finding.message = fmt::format("elementSize {} is not 1, 2 or 4", element);
    });
    return std::nullopt;
  }
  const bool is_line = fill->height == 1;
  return Transfer{
      {is_line ? &kLine : &kRows, fill->dst, Side::kDevice, false, {is_line ? 0 : fill->pitch}},
      {},
      is_line ? &kWidth : &kRectangle,
      {fill->width, fill->height},
      element};
}

}  // namespace

void NodeDecoder::take(const std::optional<Transfer>& transfer) {
  transfer_ = transfer;
  if (transfer) work_ = work_of_transfer(call_, *transfer);
}

void NodeDecoder::copy_1d(Address dst, Address src, uint64_t bytes, hip::CopyKind kind) {
  static constexpr ExtentNames kCount{"count"};
  Transfer transfer = hipcheck::copy_1d(dst, src, bytes, kind);
  transfer.names = &kCount;
  kind_ = kind;
  take(transfer);
}

void NodeDecoder::copy_3d(const hip::Memcpy3DParms* copy) {
  copy_ = copy;
  take(decode(call_, copy));
}

void NodeDecoder::copy_to_symbol(Address symbol, Address src, uint64_t bytes, uint64_t offset,
                                 hip::CopyKind kind) {
  kind_ = kind;
  take(decode_copy_to_symbol(call_, symbol, src, bytes, offset, kind));
}

void NodeDecoder::copy_from_symbol(Address dst, Address symbol, uint64_t bytes, uint64_t offset,
                                   hip::CopyKind kind) {
  kind_ = kind;
  take(decode_copy_from_symbol(call_, dst, symbol, bytes, offset, kind));
}

void NodeDecoder::driver_copy(const AnyDrvMemcpy3D* copy) { take(decode(call_, copy)); }

void NodeDecoder::driver_copy_in_context(const AnyDrvMemcpy3D* copy, Handle context) {
  context_ = context;
  driver_copy(copy);
}

void NodeDecoder::fill(const hip::MemsetParams* fill) { take(decode_fill(call_, fill)); }

void NodeDecoder::driver_fill(const AnyDrvMemset* fill, Handle context) {
  context_ = context;
  take(!call_.runtime.has(HipChange::kDriverFillNodeTakesMemsetParams)
           ? decode_fill(call_, reinterpret_cast<const hip::DrvMemsetParams*>(fill))
           : decode_fill(call_, reinterpret_cast<const hip::MemsetParams*>(fill)));
}

void NodeDecoder::kernel(const hip::KernelNodeParams* kernel) {
  if (!call_.require_pointer(kernel, kParams) ||
      !call_.require_pointer(reinterpret_cast<void*>(kernel->function), "func")) {
    return;
  }
  work_ = work_of_kernel(call_, decode_kernel_node(call_, *kernel), call_.device());
}

void NodeDecoder::host(const hip::HostNodeParams*& host) {
  if (!call_.require_pointer(host, kParams) ||
      !call_.require_pointer(reinterpret_cast<void*>(host->function), "fn")) {
    return;
  }
  work_ = work_of_host_function(call_, *host);
  forwarded_.host = {stand_in_for(host->function), host->data};
  host = &forwarded_.host;
}

void NodeDecoder::child(Handle graph) {
  if (call_.require_pointer(reinterpret_cast<void*>(graph), "childGraph")) {
    work_.action = ChildGraph{graph};
  }
}

void NodeDecoder::event_record(Handle event) {
  if (find_event(call_, event, "event")) work_.recorded_events = {event};
}

void NodeDecoder::event_wait(Handle event) {
  if (find_event(call_, event, "event")) work_.action = EventWait{event};
}

void NodeDecoder::allocation(const hip::MemAllocNodeParams* allocation) {
  if (call_.require_pointer(allocation, kParams)) allocation_ = allocation;
}

void NodeDecoder::free(Address address) {
  if (call_.require_pointer(reinterpret_cast<void*>(address), "dev_ptr")) {
    work_ = work_of_free(call_, address);
  }
}

void NodeDecoder::batch(const hip::BatchMemOpNodeParams* batch) {
  if (!call_.require_pointer(batch, kParams)) return;
  NodeWork::Values operations = decode_batch(call_, batch->operations, batch->count);
  for (const ValueOperation& operation : operations) check_value_operation(call_, operation);
  work_.action = std::move(operations);
}

void NodeDecoder::semaphore_signal(const void*) { work_.action = HiddenSync::kSignal; }
void NodeDecoder::semaphore_wait(const void*) { work_.action = HiddenSync::kGate; }

void NodeDecoder::any(const hip::GraphNodeParams*& params) {
  if (!call_.require_pointer(params, "nodeParams")) return;
  using enum hip::GraphNodeParams::Type;
  switch (params->type) {
    case kKernel:
      return kernel(&params->kernel);
    case kMemcpy:
      return copy_3d(&params->memcpy.copy);
    case kMemset:
      return fill(&params->memset);
    case kHost: {
      forwarded_ = *params;
      params = &forwarded_;
      const hip::HostNodeParams* given = &forwarded_.host;
      return host(given);
    }
    case kGraph:
      return child(params->handle);
    case kWaitEvent:
      return event_wait(params->handle);
    case kEventRecord:
      return event_record(params->handle);
    case kSemaphoreSignal:
      return semaphore_signal(params);
    case kSemaphoreWait:
      return semaphore_wait(params);
    case kMemAlloc:
      return allocation(&params->alloc);
    case kMemFree:
      return free(params->handle);
    case kEmpty:
      return;
  }
}

std::optional<NodeWork> NodeDecoder::finish() {
  if (call_.status() != hip::kSuccess) {
    explain_failure();
    return std::nullopt;
  }
  if (!allocation_) return std::move(work_);
  call_.log_arguments(CallRecord::Shape::kAllocate, allocation_->dptr, 0, allocation_->bytes);
  return work_of_allocation(call_, allocation_->dptr, allocation_->bytes, allocation_->device);
}

void NodeDecoder::explain_failure() {
  explain_bad_kind(call_, kind_);
  if (context_) call_.report_null_if_refused(reinterpret_cast<void*>(*context_), "ctx");
  if (transfer_ && call_.needs_explaining()) {
    explain_refused_transfer(call_, *transfer_);
    call_.report_if_refused(transfer_->extent.empty(), "the node's size", 0, "must be positive");
  }
  if (copy_) explain_bad_descriptor(call_, *copy_);
  if (allocation_) {
    call_.report_if_refused(allocation_->bytes == 0, "bytesize", 0, "must be positive");
    call_.report_if_refused(allocation_->allocation_type != 1, "poolProps.allocType",
                            allocation_->allocation_type, "is not hipMemAllocationTypePinned");
    call_.report_if_refused(allocation_->location_type != 1, "poolProps.location.type",
                            allocation_->location_type, "is not hipMemLocationTypeDevice");
    call_.report_device_if_refused(allocation_->device, "poolProps.location.id");
  }
}

}  // namespace hipcheck
