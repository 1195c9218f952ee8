#include "validators/ordering/stream_values.h"

#include <span>

#include "intercept/abi/stream_values.h"
#include "intercept/call/export.h"
#include "validators/memory/place.h"

namespace hipcheck {
namespace {

constexpr unsigned kLastWaitFlag = 3;

// The flag itself is not recorded as touched: it is there to be used without other ordering.
void check_flag(Call& call, Address address, uint64_t bytes, bool write) {
  require_hip_memory(call, check_range(call, "ptr", address, "the value", bytes, write), "ptr",
                     address);
}

Stream* running_stream(Call& call, Handle handle) {
  Stream* stream = call.stream(handle);
  return stream && !stream->is_capturing() ? stream : nullptr;
}

// A write is recorded first, since what waits for it may go on before the call returns.
template <class Value>
void write_value(Call& call, Handle handle, Address address, Value value, unsigned) {
  check_flag(call, address, sizeof value, true);
  if (Stream* stream = running_stream(call, handle)) enqueue_value_write(*stream, address, value);
}

template <class Value>
void wait_for_value(Call& call, Handle handle, Address address, Value value, unsigned flags,
                    Value mask) {
  check_flag(call, address, sizeof value, false);
  Stream* stream = running_stream(call, handle);
  if (call.forward() && stream) {
    enqueue_value_wait(*stream, address, {static_cast<ValueCondition::Test>(flags), value, mask});
  }
  call.blame(flags > kLastWaitFlag, "flags", flags, "is no hipStreamWaitValue condition");
}

void batch_operations(Call& call, Handle handle, unsigned count, const hip::MemOp* operations,
                      unsigned flags) {
  constexpr unsigned kMaxCount = 256;
  Stream* stream = running_stream(call, handle);
  if (call.require_pointer(operations, "paramArray") && count <= kMaxCount) {
    for (const hip::MemOp& op : std::span(operations, count)) {
      const bool is_wide = op.operation == op.kWait64 || op.operation == op.kWrite64;
      const bool writes = op.operation == op.kWrite32 || op.operation == op.kWrite64;
      if (!is_wide && !writes && op.operation != op.kWait32) continue;
      const uint64_t mask = is_wide ? ~uint64_t{0} : ~uint32_t{0};
      check_flag(call, op.address, is_wide ? sizeof(uint64_t) : sizeof(uint32_t), writes);
      if (stream && writes) {
        enqueue_value_write(*stream, op.address, op.value & mask);
      } else if (stream) {
        enqueue_value_wait(*stream, op.address,
                           {static_cast<ValueCondition::Test>(op.flags), op.value & mask, mask});
      }
    }
  }
  call.forward();
  call.blame(count == 0 || count > kMaxCount, "count", count, "is not between 1 and 256");
  call.blame(flags != 0, "flags", flags, "must be 0");
}

template <Hidden work>
void use_semaphores(Call& call, const void* semaphores, const void* parameters, unsigned,
                    Handle handle) {
  if (Stream* stream = running_stream(call, handle)) {
    enqueue_work(call, *stream, {});
    stream->mark(work);
  }
  call.forward();
  call.blame_null(semaphores, "extSemArray");
  call.blame_null(parameters, "paramsArray");
}

}  // namespace

HIPCHECK_STREAM_VALUE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
