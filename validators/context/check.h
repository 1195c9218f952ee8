#pragma once
#include <cstdint>
#include <optional>

#include "base/call_site.h"
#include "base/function_ref.h"
#include "report/findings/finding.h"
#include "validators/context/runtime_queries.h"
#include "validators/context/thread_state.h"

namespace hipcheck {

using Describe = FunctionRef<void(Finding&)>;

// The context in which one HIP call is checked.
class Check {
 public:
  Check(Origin origin, const CallSite& site, ThreadState& thread, RuntimeQueries& runtime)
      : origin(origin), site(site), thread(thread), runtime(runtime) {}

  // `other` joins the deduplication key. For a race it is the other side's stack.
  [[gnu::cold]] void report(Rule rule, Severity severity, Describe describe, StackId other = 0);
  void report(Rule rule, Describe describe) { report(rule, default_severity(rule), describe); }

  // Reports null-argument if `pointer` is null. Returns whether it is non-null.
  bool require_pointer(const void* pointer, const char* name) {
    if (!pointer) [[unlikely]] {
      report_null(name);
    }
    return pointer != nullptr;
  }

  int device() {
    if (!thread.device) [[unlikely]] {
      thread.device = runtime.current_device();
    }
    return *thread.device;
  }

  // Whether a finding already accounts for the call's failure, should it fail.
  bool is_explained() const { return explained_; }
  // The first rule that made this call an error.
  std::optional<Rule> error() const { return error_; }

  const Origin origin;
  const CallSite& site;
  ThreadState& thread;
  RuntimeQueries& runtime;

  // While a graph node is being checked at a launch: the call that created the node.
  Origin node;

  // hipcheck must fail this call itself. The runtime normally would, but it sees redzones and
  // quarantined blocks as valid memory.
  bool must_refuse = false;

  // A handle argument that hipcheck never saw created: the likely cause if the call fails.
  struct UnseenHandle {
    const char* name = nullptr;
    uint64_t value = 0;
    BlockKind kind{};
    Severity severity = Severity::kError;
  } unseen_handle;

 private:
  [[gnu::cold]] void report_null(const char* name);

  bool explained_ = false;
  std::optional<Rule> error_;
  std::optional<FindingKey> last_reported_;
};

}  // namespace hipcheck
