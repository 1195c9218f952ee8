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

// One call of the program's, as the checks see it.
class Check {
 public:
  Check(Origin origin, const CallSite& site, ThreadState& thread, RuntimeQueries& runtime)
      : origin(origin), site(site), thread(thread), runtime(runtime) {}

  // `other` tells apart findings of one rule at one place, as the other side of a race does.
  [[gnu::cold]] void report(Rule rule, Severity severity, Describe describe, StackId other = 0);
  void report(Rule rule, Describe describe) { report(rule, default_severity(rule), describe); }

  // Reports null-argument unless `pointer` is set, which it returns.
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

  // While a graph's node is checked at a launch: the call that made the node.
  Origin node;

  // The runtime would refuse this call, but cannot, since it takes redzones and the quarantine for
  // the program's memory.
  bool must_refuse = false;

  // A handle of the call's that hipcheck never saw created: the likely cause if the call fails.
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
