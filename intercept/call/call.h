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

// The way on to the runtime, and its answer.
struct Forwarding {
  void* function;
  FunctionRef<hip::Status()> with_own_arguments;
  std::optional<hip::Status> status;
  bool is_in_runtime = false;  // then an exception is the program's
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

// One call of the program's, as its decoder sees it. A decoder that does not forward the call has
// it forwarded when it returns.
class Call : public Check {
 public:
  Call(Origin origin, const CallSite& site, bool per_thread, Forwarding& forwarding)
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

  // These return whether the call succeeded. Under on_error=refuse, one with an error is not made.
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
  // As a callable, for the validators that work around the call.
  auto forwarder() {
    return [this] { return forward(); };
  }
  // In the runtime's stead, with the last error that it would leave.
  bool answer(hip::Status result);
  bool is_refused() const {
    return must_refuse || (error() && options().on_error == OnError::kRefuse);
  }
  hip::Status status() const { return forwarding_.status.value_or(hip::kSuccess); }

  // The stream behind a handle, special or not. Null if it is certainly bad, which is reported.
  Stream* stream(Handle handle, const char* name = "stream") {
    if (handle > hip::kStreamPerThread) return find_stream(*this, handle, name);
    return per_thread_ || handle == hip::kStreamPerThread ? &per_thread_stream(*this)
                                                          : &ordering().null_stream(device());
  }
  bool is_per_thread() const { return per_thread_; }

  // What is valid differs between versions, so a value is reported only once the runtime has
  // refused the call and nothing else explains that: "<name> <value> <fault>".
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

  // The program is asking, and failure is an answer.
  void mark_as_probe() { is_probe_ = true; }
  // For the log's last calls.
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
  hip::Status make_room_for(FunctionRef<hip::Status()> make_call);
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
