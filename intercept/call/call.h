#pragma once
#include <concepts>
#include <optional>

#include "intercept/abi/basics.h"
#include "intercept/runtime/entry_points.h"
#include "intercept/runtime/hsa.h"
#include "intercept/runtime/queries.h"
#include "intercept/runtime/runtime.h"
#include "report/log/format.h"
#include "report/log/mirror.h"
#include "report/options/options.h"
#include "validators/checks/handles/streams.h"
#include "validators/context/check.h"

namespace hipcheck {

using hip::Address;
using hip::Handle;

// How to forward a call to the runtime, and the status once it has been forwarded.
struct Forwarding {
  void* function;
  FunctionRef<hip::Status()> with_own_arguments;
  std::optional<hip::Status> status;
  bool is_in_runtime = false;  // if so, an exception must propagate to the program
};

// An argument as a finding shows it.
struct ArgumentValue {
  template <class Number>
    requires std::integral<Number> || std::is_enum_v<Number>
  ArgumentValue(Number number) : value(static_cast<uint64_t>(number)) {}

  uint64_t value;
  bool is_bits = false;
};

inline ArgumentValue as_bits(ArgumentValue flags) {
  flags.is_bits = true;
  return flags;
}

// One intercepted HIP call. If its decoder does not forward it, finish() does.
class Call : public Check {
 public:
  [[gnu::always_inline]] Call(Origin origin, const CallSite& site, bool per_thread,
                              Forwarding& forwarding)
      : Check(origin, site, thread_state(), loaded_runtime),
        forwarding_(forwarding),
        per_thread_(per_thread) {
    const uint64_t number = thread.record.calls.load(std::memory_order_relaxed);
    record_ = &thread.record.recent[number % ThreadRecord::kRecentCalls];
    record_->stack = origin.stack;
    record_->api = origin.api;
    record_->shape = CallRecord::Shape::kPlain;
    record_->returned = false;
    thread.record.calls.store(number + 1, std::memory_order_release);
    save_to_log(Table::kThreads, *record_);
    save_to_log(Table::kThreads, &thread.record, offsetof(ThreadRecord, recent));
  }

  // These return whether the call succeeded. If is_refused(), the runtime is not called.
  bool forward() { return forward_by(forwarding_.with_own_arguments); }
  template <class... Args>
  bool forward_with(Args... args) {
    return forward_by(
        [&] { return reinterpret_cast<hip::Status (*)(Args...)>(forwarding_.function)(args...); });
  }
  template <class... Args>
  bool forward_to(Api other, Args... args) {
    return forward_by([&] { return real_function<hip::Status(Args...)>(other)(args...); });
  }
  // forward() as a callable, for validators that act both before and after the call.
  auto forwarder() {
    return [this] { return forward(); };
  }
  // Completes the call without the runtime, and sets the last error as the runtime would.
  bool answer(hip::Status result);
  bool is_refused() const {
    return must_refuse || (error() && options().on_error == OnError::kRefuse);
  }
  hip::Status status() const { return forwarding_.status.value_or(hip::kSuccess); }

  // Resolves a stream handle, including the special ones. Reports a handle that is certainly bad,
  // and returns null for it.
  Stream* stream(Handle handle, const char* name = "stream") {
    if (handle > hip::kStreamPerThread) return find_stream(*this, handle, name);
    return per_thread_ || handle == hip::kStreamPerThread ? &per_thread_stream(*this)
                                                          : &ordering().null_stream(device());
  }
  bool is_per_thread() const { return per_thread_; }

  // Valid values differ between HIP versions, so a value is reported only after the runtime has
  // refused the call and no other finding explains why. The message is "<name> <value> <fault>".
  bool needs_explaining(Rule rule = Rule::kInvalidValue) const {
    return status() != hip::kSuccess && may_explain_with(rule);
  }
  void report_if_refused(bool is_faulty, const char* name, ArgumentValue value, const char* fault,
                         Rule rule = Rule::kInvalidValue, Severity severity = Severity::kError) {
    if (is_faulty && needs_explaining(rule)) report_value(rule, severity, name, value, fault);
  }
  void report_null_if_refused(const void* pointer, const char* name) {
    if (!pointer && needs_explaining()) require_pointer(pointer, name);
  }
  void report_device_if_refused(int device, const char* name, Severity severity = Severity::kError);

  // For calls whose failure is a legitimate answer to a question, and so is not reported.
  void mark_as_probe() { is_probe_ = true; }
  // Records the arguments in the log's list of recent calls.
  void log_arguments(CallRecord::Shape shape, uint64_t first, uint64_t second = 0,
                     uint64_t bytes = 0) {
    record_->first = first;
    record_->second = second;
    record_->bytes = bytes;
    record_->shape = shape;
  }

  void finish() {
    if (!forwarding_.status) forward();
    save_to_log(Table::kThreads, *record_);
    if (status() != hip::kSuccess) [[unlikely]] {
      explain_failure();
    }
  }

 private:
  bool forward_by(FunctionRef<hip::Status()> make_call);
  hip::Status forward_evicting_on_oom(FunctionRef<hip::Status()> make_call);
  [[gnu::cold]] void notice_gpu_failure();
  bool is_unexplained() const;
  bool may_explain_with(Rule rule) const;
  void report_value(Rule rule, Severity severity, const char* name, ArgumentValue value,
                    const char* fault);
  void explain_failure();

  Forwarding& forwarding_;
  CallRecord* record_;
  bool per_thread_;
  bool is_probe_ = false;
};

}  // namespace hipcheck
