#include <memory>

#include "intercept/call/export.h"
#include "intercept/decode/host_functions.h"
#include "intercept/runtime/last_error.h"
#include "validators/checks/handles/handles.h"
#include "validators/graphs/capture.h"
#include "validators/ordering/unseen_order.h"
#include "validators/submit/releases.h"
#include "validators/submit/waits.h"

namespace hipcheck {
namespace {

constexpr unsigned kNonBlocking = 1;

// `device` is called only after the stream has been created.
void create_stream_on(Call& call, Handle* stream, unsigned flags, FunctionRef<int()> device) {
  call.require_pointer(stream, "stream");
  if (call.forward() && stream) {
    add_stream(call, *stream,
               (flags & kNonBlocking) ? StreamKind::kNonBlocking : StreamKind::kBlocking, device());
  }
  call.report_if_refused(flags > kNonBlocking, "flags", as_bits(flags),
                         "is neither 0 nor hipStreamNonBlocking");
}

void create_stream_with_flags(Call& call, Handle* stream, unsigned flags) {
  create_stream_on(call, stream, flags, [&] { return call.device(); });
}

void create_stream(Call& call, Handle* stream) { create_stream_with_flags(call, stream, 0); }

void create_stream_with_priority(Call& call, Handle* stream, unsigned flags, int) {
  create_stream_with_flags(call, stream, flags);
}

void create_masked_stream(Call& call, Handle* stream, uint32_t mask_size, const uint32_t* mask) {
  create_stream(call, stream);
  call.report_null_if_refused(mask, "cuMask");
  call.report_if_refused(mask_size == 0, "cuMaskSize", mask_size, "must be positive");
}

void create_context_stream(Call& call, Handle* stream, Handle, unsigned flags, int) {
  create_stream_on(call, stream, flags, [&] {
    int device = call.device();
    InternalHipCalls()(Api::hipStreamGetDevice, *stream, &device);
    return device;
  });
}

void destroy_stream(Call& call, Handle handle) {
  call.log_arguments(CallRecord::Shape::kRelease, handle);
  const Block block = check_destruction(call, BlockKind::kStream, handle, "stream");
  Stream* stream = block ? &stream_of(block) : nullptr;
  if (release_around(call, block, "stream", call.forwarder()) && stream) {
    abandon_capture(*stream);
    ordering().destroy_stream(*stream);
  }
}

void wait_for_stream(Call& call, Handle handle) {
  Stream* stream = call.stream(handle);
  if (stream) wait_of_stream_query(call, *stream, handle == 0).complete_if(call.forward());
}

void query_stream(Call& call, Handle handle, void* result) {
  call.stream(handle);
  call.forward();
  call.report_null_if_refused(result, "the result pointer");
}

// Wraps a stream callback. When it starts, the work before it has finished and it can tell any
// thread so, which the ordering model treats as a wait by the host.
template <class... Args>
struct Callback {
  void (*function)(Args..., void*);
  void* data;
  VectorClock follows;
  Epoch epoch;

  static void run(Args... args, void* self) {
    const std::unique_ptr<Callback> callback(static_cast<Callback*>(self));
    ordering().mark_waited(callback->follows, Wait::kPromised);
    {
      const RunningAs program(Running::kProgram);
      callback->function(args..., callback->data);
    }
    remove_pending_callback(callback->epoch);
  }
};

template <class... Args, class... Rest>
void enqueue_callback(Call& call, Handle handle, Callback<Args...> wanted, Rest... rest) {
  Stream* stream = call.stream(handle);
  if (!call.require_pointer(reinterpret_cast<void*>(wanted.function), "the callback") || !stream ||
      stream->is_capturing()) {
    return;
  }
  wanted.follows = ordering().record(*stream);
  wanted.epoch = wanted.follows.latest_of(stream->number);
  add_pending_callback(wanted.epoch);
  auto* callback = new Callback<Args...>(wanted);
  if (call.forward_with(handle, &Callback<Args...>::run, callback, rest...)) return;
  remove_pending_callback(wanted.epoch);
  delete callback;
}

void add_callback(Call& call, Handle stream, void (*function)(Handle, hip::Status, void*),
                  void* data, unsigned flags) {
  enqueue_callback(call, stream, Callback<Handle, hip::Status>{function, data}, flags);
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
}

void launch_host_function(Call& call, Handle handle, hip::HostFunction function, void* data) {
  Stream* stream = any_capture_in_progress() ? call.stream(handle) : nullptr;
  if (!stream || !stream->is_capturing() || !function) {
    return enqueue_callback(call, handle, Callback<>{function, data});
  }
  capture_call(call, *stream, [&] {
    return call.forward_with(handle, stand_in_for(function), data);
  }).keep(call, work_of_host_function(call, {function, data}));
}

}  // namespace

HIPCHECK_STREAM_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
