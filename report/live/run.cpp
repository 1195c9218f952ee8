#include "report/live/run.h"

#include <fmt/core.h>
#include <unistd.h>

#include <unordered_map>
#include <utility>

#include "base/errno_and_cancel_guard.h"
#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "base/words.h"
#include "report/findings/identity.h"
#include "report/findings/text_renderer.h"
#include "report/live/events.h"
#include "report/live/open_log.h"
#include "report/live/reporting_lock.h"
#include "report/live/settings.h"
#include "report/log/log_path.h"
#include "report/log/mirror.h"
#include "report/log/store.h"
#include "report/symbols/symboliser.h"

namespace hipcheck {
namespace {

struct Run {
  bool ended = false;
  std::array<uint64_t, 3> printed{};  // by severity
  uint64_t unprinted = 0;
  std::unordered_map<std::string, EventRecord*> by_source;
  std::string rescue_file;
};

constinit std::span<const char* const> api_names;
constinit std::atomic<bool> begun{false};
constinit std::atomic<bool> failed{false};
constinit bool forked = false;
constinit Run* current_run = nullptr;

// Call only inside while_reporting.
Run& run() {
  if (!current_run) current_run = new Run;
  return *current_run;
}

bool is_error(const EventRecord& event) {
  return event.severity == Severity::kError && event.suppressed_by == 0;
}

TextRenderer renderer() {
  return {PathShortener(options().strip_path_prefix), use_color(options().color, STDERR_FILENO)};
}

bool is_listed(Severity severity) { return severity != Severity::kNote || options().show_notes; }

bool needs_symbols(Severity severity) {
  return is_listed(severity) || !options().suppressions.empty();
}

// With neither stderr nor a log, findings go to a file in the temporary folder.
void print_or_rescue(std::string_view text) {
  if (print_lines(text)) return;
  log_header().lost_stderr = 1;
  save_to_log_header(log_header());
  if (log_is_mirrored()) return;
  std::string& file = run().rescue_file;
  try {
    if (file.empty()) {
      file = create_log_file(fmt::format("{}/hipcheck.{}.txt", temporary_directory(), getpid()),
                             ProcessIdentity::of_this_process());
    }
    write_all(Descriptor(file, O_WRONLY | O_APPEND | O_NOFOLLOW).fd(), text);
  } catch (const InputError&) {
    return;  // only the exit status can report it now
  }
}

// Deduplicates, suppresses and prints an event. The event is logged first, in case symbolising
// crashes. Returns the event that counts its repeats, which may be an earlier, equal one.
EventRecord& deduplicate_and_print(EventRecord& event) {
  uint64_t& printed = run().printed[static_cast<size_t>(event.severity)];
  const bool listed = is_listed(event.severity);
  const bool to_print = listed && (options().print_limit == 0 || printed < options().print_limit);
  ResolvedFinding finding;
  const bool for_launchers = event.severity == Severity::kError && !launchers().empty();
  if (to_print || for_launchers || !suppressions().empty()) {
    finding = resolve(event, view_of_own_log(), live_symboliser());
    if (std::string source = source_identity(finding); !source.empty()) {
      EventRecord& first = *run().by_source.try_emplace(std::move(source), &event).first->second;
      if (&first != &event) {
        event.type = EventType::kUnused;
        save_to_log(Table::kEvents, event);
        first.count += event.count;
        return first;
      }
    }
  }
  if (const Suppression* suppression = find_suppression(suppressions(), finding)) {
    event.suppressed_by = intern_text(suppression->text());
    return event;
  }
  if (for_launchers) {
    event.known_to = submit_error_to_launchers(event, finding, renderer().brief(finding));
  }
  if (to_print) {
    ++printed;
    std::string text = renderer().finding(finding);
    if (options().gen_suppressions) {
      text += fmt::format("  suppress with\n    {}\n", printable(suppression_for(finding)));
    }
    print_or_rescue(text);
  } else if (listed) {
    ++run().unprinted;
  }
  return event;
}

// The slow path: a new finding, or a repeated leak, whose blocks and bytes must be added up.
[[gnu::noinline]] bool report_in_full(const FindingKey& key, FunctionRef<void(Finding&)> describe) {
  const ErrnoAndCancelGuard guard;
  const bool promoted = key.severity == Severity::kWarning && options().warnings_as_errors;
  const Severity severity = promoted ? Severity::kError : key.severity;
  bool error = severity == Severity::kError;
  bool is_known = false;
  try {
    Finding finding{key};
    describe(finding);
    while_reporting(Symbols{needs_symbols(severity)}, [&] {
      restore_log_file();
      const EventKey event_key(finding.key = key);
      EventRecord* event = find_event(event_key);
      if (event) {
        event->count += finding.count;
        event->bytes += finding.bytes;
      } else if (EventRecord* added = add_finding_event(finding, severity)) {
        event = &deduplicate_and_print(*added);
        publish_event(event_key, *event);
      }
      if (!event) return;
      save_to_log(Table::kEvents, *event);
      error = is_error(*event);
      is_known = event->known_to != 0;
    });
  } catch (const std::bad_alloc&) {
    record_shortage("hipcheck ran out of memory while it reported a finding");
  }
  if (error && !is_known) failed = true;
  if (error && options().on_error == OnError::kAbort) std::abort();
  return error;
}

void add_repeats(Summary& summary, const LogView& log) {
  log.for_each_event(EventType::kFinding, [&](const EventRecord& event) {
    if (event.count > 1 && event.suppressed_by == 0 && is_listed(event.severity) &&
        log.text(event.kind) != kLeakKind) {
      const std::string_view api = log.api_name(event.api);
      summary.remarks[fmt::format("repeated: {}{}{}", log.text(event.rule),
                                  api.empty() ? "" : " in ", api)] += event.count;
    }
  });
}

void print_summary() {
  const LogView log = view_of_own_log();
  Summary summary;
  summary.add_run(log);
  log.for_each_event(EventType::kFinding, [&](const EventRecord& event) {
    summary.add_finding(event.severity, log.text(event.suppressed_by));
  });
  const bool clean = summary.errors + summary.warnings == 0 && summary.complete;
  if (clean && log.header().rank > 0 && options().verbosity == 0) return;

  add_repeats(summary, log);
  for (const std::string& problem : live_symboliser().problems()) summary.remarks[problem] = 1;
  if (run().unprinted > 0) {
    summary.remarks[fmt::format("{} not printed; see print_limit",
                                counted(run().unprinted, "finding"))] = 1;
  }
  if (summary.notes > 0 && !options().show_notes) {
    summary.remarks["show_notes=1 lists the notes"] = 1;
  }
  const std::string text =
      renderer().summary(summary, log.header().pid, options().print_suppressions);
  if (clean) {
    print_lines(text);
  } else {
    print_or_rescue(text);
  }
}

void count_text_event(EventType type, std::string_view text) {
  const TextId message = intern_text(text);
  const EventKey key(type, message);
  EventRecord* event = find_event(key);
  if (!event) {
    while_reporting(Symbols::kNotNeeded, [&] {
      event = find_event(key);
      if (event) return;
      event = add_text_event(type, message);
      if (event) publish_event(key, *event);
    });
  }
  if (event) count_event(*event);
}

}  // namespace

void begin_run(std::span<const char* const> names) {
  while_reporting(Symbols::kNotNeeded, [&] {
    if (begun) return;
    api_names = names;
    start_clock();
    const std::string log = open_log(names);
    for (const Suppression& suppression : suppressions()) {
      add_text_event(EventType::kSuppression, intern_text(suppression.text()));
    }
    begun = true;
    if (options().verbosity > 0) {
      print_diagnostic(fmt::format("checking {}{}{}", text_of(log_header().program),
                                   log.empty() ? "" : "; the log is ", log));
    }
  });
}

bool run_has_begun() { return begun.load(std::memory_order_acquire); }

bool is_run_of_this_process() { return run_has_begun() && getpid() == log_header().pid; }

std::string_view api_name(ApiId api) {
  return api < api_names.size() && api_names[api] ? api_names[api] : "";
}

bool report(const FindingKey& key, FunctionRef<void(Finding&)> describe) {
  if (checking_has_stopped && key.rule != Rule::kGpuMemoryFault) return false;
  EventRecord* event = find_event(EventKey(key));
  if (!event || rule_info(key.rule).kind == kLeakKind) return report_in_full(key, describe);
  count_event(*event);
  return is_error(*event);
}

uint64_t source_hash(StackId stack) {
  uint64_t hash = stack;
  while_reporting(Symbols::kNeeded, [&] {
    hash = source_hash(live_symboliser().stack(view_of_own_log().stack(stack)));
  });
  return hash;
}

void add_remark(std::string_view text) { count_text_event(EventType::kRemark, text); }

void mark_incomplete(std::string_view reason) noexcept { record_shortage(reason); }

void stop_checking() {
  if (checking_has_stopped.exchange(true)) return;
  add_remark("the GPU failed, and HIP with it: later calls and leaks were not checked");
}

int exit_status_for(int program_status) {
  const bool overrules = failed && is_run_of_this_process() && (program_status & 0xff) == 0;
  return overrules ? static_cast<int>(options().exitcode) : program_status;
}

int end_run(int program_status) {
  if (!run_has_begun()) {
    if (!options().require_calls || forked || !launchers().empty()) return program_status;
    print_diagnostic("no HIP call was checked, and require_calls is set");
    return (program_status & 0xff) == 0 ? static_cast<int>(options().exitcode) : program_status;
  }

  log_header().duration_ms = now_ms();
  log_header().finished = 1;
  try {
    while_reporting(Symbols::kNotNeeded, [] {
      if (std::exchange(run().ended, true)) return;
      save_to_log_header(log_header());
      restore_log_file();
      print_summary();
    });
  } catch (const std::bad_alloc&) {
    record_shortage("hipcheck ran out of memory while it wrote the summary");
  }
  return exit_status_for(program_status);
}

void reporting_before_fork() {
  lock_reporting();
  lock_log();
}

void reporting_after_fork(bool in_child) {
  if (in_child) {
    forget_events_in_child();
    begun = failed = checking_has_stopped = false;
    forked = true;
    current_run = nullptr;
  }
  unlock_reporting();
  unlock_log(in_child);
}

}  // namespace hipcheck
