#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/words.h"
#include "report/formats/formats.h"

namespace hipcheck {
namespace {

// Limits for the text format only; JSON and HTML show more.
constexpr size_t kThreadsShown = 8;
constexpr size_t kCallsShown = 8;
constexpr size_t kSitesShown = 10;
constexpr size_t kFreedShown = 3;

template <class T>
std::span<const T> first(const std::vector<T>& items, size_t most) {
  return std::span(items).first(std::min(items.size(), most));
}

std::string unfinished_text(const Process& process, const TextRenderer& renderer) {
  const LoggedHistory& history = *process.history;
  std::string text = fmt::format("=={}== UNFINISHED {}\n", process.pid, printable(process.title()));
  for (const ThreadHistory& thread : first(history.threads, kThreadsShown)) {
    text += calls_text(thread, kCallsShown, renderer);
  }
  text += fmt::format("  live when the log ends: {} in {}\n", bytes_text(history.live_bytes),
                      counted(history.live_blocks, "allocation"));
  for (const AllocationSite& site : first(history.sites, kSitesShown)) {
    if (site.live_blocks == 0) break;
    RelatedStack place = site.place;
    place.subject =
        fmt::format("{} in {},", bytes_text(site.live_bytes), counted(site.live_blocks, site.kind));
    text += renderer.place(place);
  }
  for (const Allocation& freed : first(history.recently_freed, kFreedShown)) {
    RelatedStack place = freed.places.back();
    place.subject = fmt::format("{} at {}, recently", freed.description, hex(freed.base));
    text += renderer.place(place);
  }
  return text;
}

}  // namespace

std::string calls_text(const ThreadHistory& thread, size_t most, const TextRenderer& renderer) {
  std::string text = fmt::format("  last calls of thread {}, oldest first\n", thread.tid);
  for (const RecentCall& call : std::span(thread.calls).last(std::min(most, thread.calls.size()))) {
    text += "    " + printable(call.text);
    if (!call.stack.empty()) text += "  " + renderer.location(*call.stack[0]);
    text += call.returned ? "\n" : "  (did not return)\n" + renderer.stack(call.stack);
  }
  return text;
}

std::string as_text(const Report& report, const Presentation& presentation) {
  std::string text;
  for (const ResolvedFinding& finding : report.findings) {
    if (presentation.shows(finding)) text += presentation.text.finding(finding);
  }
  return text + closing_text(report, presentation);
}

std::string as_suppressions(const Report& report, const Presentation& presentation) {
  std::string text;
  std::set<std::string> written;
  for (const ResolvedFinding& finding : report.findings) {
    const std::string line = suppression_for(finding);
    if (presentation.shows(finding) && written.insert(line).second) {
      text += fmt::format("# {}\n{}\n", printable(finding.message), printable(line));
    }
  }
  return text;
}

std::string closing_text(const Report& report, const Presentation& presentation) {
  std::string text;
  for (const Process& process : report.processes) {
    if (!process.finished && process.history) text += unfinished_text(process, presentation.text);
  }
  Summary summary = report.summary;
  if (summary.notes > 0 && !presentation.show_notes) {
    summary.remarks["--show-notes lists the notes"] = 1;
  }
  const bool one_process = report.processes.size() == 1;
  if (!one_process) summary.remarks["merged from " + counted(report.processes.size(), "log")] = 1;
  return text + presentation.text.summary(summary, one_process ? report.processes[0].pid : 0, true);
}

}  // namespace hipcheck
