#include "intercept/decode/stream_values.h"

#include <algorithm>
#include <span>

#include "intercept/call/export.h"
#include "validators/checks/races/races.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"

namespace hipcheck {
namespace {

constexpr unsigned kLastWaitFlag = 3;

// A write is recorded before forwarding, since a waiter may proceed before the call returns.
void submit_values(Call& call, Handle handle, std::span<const ValueOperation> operations) {
  for (const ValueOperation& operation : operations) check_value_operation(call, operation);
  Stream* stream = call.stream(handle);
  const auto enqueue = [&] {
    if (!stream) return;
    for (const ValueOperation& operation : operations) enqueue_value_operation(*stream, operation);
  };
  if (stream && stream->is_capturing()) {
    const CapturedCall captured = capture_call(call, *stream, call.forwarder());
    captured.keep(call, {call.origin, NodeWork::Values(operations.begin(), operations.end())});
    if (captured.ran_at_once()) enqueue();
  } else if (std::ranges::any_of(operations, &ValueOperation::writes)) {
    enqueue();
    call.forward();
  } else if (call.forward()) {
    enqueue();
  }
}

template <class Value>
void write_value(Call& call, Handle stream, Address address, Value value, unsigned) {
  const ValueOperation write{address, sizeof value, true, {.value = value}};
  submit_values(call, stream, {&write, 1});
}

template <class Value>
void wait_for_value(Call& call, Handle stream, Address address, Value value, unsigned flags,
                    Value mask) {
  const ValueOperation wait{
      address, sizeof value, false, {static_cast<ValueCondition::Test>(flags), value, mask}};
  submit_values(call, stream, {&wait, 1});
  call.report_if_refused(flags > kLastWaitFlag, "flags", as_bits(flags),
                         "is no hipStreamWaitValue condition");
}

void batch_operations(Call& call, Handle stream, unsigned count, const hip::MemOp* operations,
                      unsigned flags) {
  submit_values(call, stream, decode_batch(call, operations, count));
  call.report_if_refused(count == 0 || count > kMaxBatchOperations, "count", count,
                         "is not between 1 and 256");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
}

template <HiddenSync work>
void use_semaphores(Call& call, const void* semaphores, const void* parameters, unsigned,
                    Handle handle) {
  Stream* stream = call.stream(handle);
  if (stream) {
    enqueue_work(call, *stream, {});
    mark_as(*stream, work);
  }
  if (stream && stream->is_capturing()) {
    capture_call(call, *stream, call.forwarder()).keep(call, {call.origin, work});
  } else {
    call.forward();
  }
  call.report_null_if_refused(semaphores, "extSemArray");
  call.report_null_if_refused(parameters, "paramsArray");
}

}  // namespace

HIPCHECK_STREAM_VALUE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
