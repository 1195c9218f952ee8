// A run is the checking of one process, from its first HIP call to its summary.
#pragma once
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/function_ref.h"
#include "report/findings/finding.h"

namespace hipcheck {

// At the first HIP call: opens the log. `api_names` is indexed by ApiId and is never freed.
void begin_run(std::span<const char* const> api_names);
bool run_has_begun();
// Like run_has_begun, but false in a child of vfork, which shares its parent's memory.
bool is_run_of_this_process();
std::string_view api_name(ApiId api);

// Logs and prints a finding. `describe` runs only for a new key or a leak, so repeats are cheap.
// Returns true for an unsuppressed error, which includes a warning under warnings_as_errors. With
// on_error=abort, such an error aborts instead.
bool report(const FindingKey& key, FunctionRef<void(Finding&)> describe);

// Equal for stacks with the same source lines. Slow: reads debug information.
uint64_t source_hash(StackId stack);

// A line for the summary, such as something that could not be checked. Equal lines are counted.
void add_remark(std::string_view text);

// Call when hipcheck runs out of a resource. Marks the run incomplete; prints the first reason.
void mark_incomplete(std::string_view reason) noexcept;

// The runtime fails every call from now on, so whatever else would be found only follows from that.
// No finding but a GPU fault is reported any more, and the summary says so.
void stop_checking();
inline constinit std::atomic<bool> checking_has_stopped{false};

// The status that the process should exit with, given the program's own. Takes no lock.
int exit_status_for(int program_status);

// Prints the summary and marks the log finished. Returns the same as exit_status_for.
int end_run(int program_status);

// Around fork. In the child no run has begun, and nothing it writes reaches the parent's log.
void reporting_before_fork();
void reporting_after_fork(bool in_child);

}  // namespace hipcheck
