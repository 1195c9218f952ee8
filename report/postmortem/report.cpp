#include "report/postmortem/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "base/words.h"
#include "report/findings/text_renderer.h"
#include "report/postmortem/log_file.h"

namespace hipcheck {
namespace {

constexpr size_t kMostHistories = 8;

// A merged leak keeps the first process's message, so the overall total goes in a detail line.
void update_total(ResolvedFinding& leak) {
  constexpr const char* kLabel = "total";
  if (leak.details.empty() || leak.details.back().label != kLabel) leak.details.push_back({kLabel});
  leak.details.back().text = fmt::format("{} in {}, over all processes", bytes_text(leak.bytes),
                                         counted(leak.count, "block"));
}

std::string unfinished_remark(const std::vector<Process>& processes) {
  std::vector<int32_t> ranks;
  size_t count = 0;
  for (const Process& process : processes) {
    if (process.finished) continue;
    ++count;
    if (process.rank >= 0) ranks.push_back(process.rank);
  }
  if (count == 0) return "";
  const std::string who =
      ranks.size() == count ? ranks_text(ranks)
      : processes.size() == 1
          ? "the run"
          : fmt::format("{} of {} processes", grouped(count), grouped(processes.size()));
  return who + " did not finish (crashed, killed or still running), so leaks were not checked";
}

}  // namespace

std::string Process::title() const {
  return fmt::format("{} (process {}{} on {})", base_name(program), pid,
                     rank < 0 ? "" : fmt::format(", rank {},", rank), host);
}

Process describe_process(const LogView& log, std::string path) {
  const LogHeader& header = log.header();
  return {.log = std::move(path),
          .program = std::string(log.text(header.program)),
          .host = std::string(log.text(header.host)),
          .pid = header.pid,
          .rank = header.rank,
          .finished = header.finished != 0,
          .lost_stderr = header.lost_stderr != 0,
          .calls = log.calls(),
          .duration_ms = std::max(header.duration_ms, header.usage.last_ms),
          .peak_bytes = header.usage.peak,
          .peak_ms = header.usage.peak_ms};
}

void ReportBuilder::add(const LogView& log, const std::string& path) {
  report_.processes.push_back(describe_process(log, path));
  report_.summary.add_run(log);
  if (log.is_torn()) {
    report_.summary.complete = false;
    ++report_.summary.remarks["a log is cut short, so findings and allocations may be missing"];
  }
  log.for_each_event(EventType::kFinding,
                     [&](const EventRecord& event) { add_finding(event, log); });
}

void ReportBuilder::add_finding(const EventRecord& event, const LogView& log) {
  const size_t next = report_.findings.size();
  const bool is_known =
      own_launcher_ != 0 && event.known_to != 0 && event.known_to != own_launcher_;
  const auto [entry, new_code] =
      by_code_.try_emplace(code_identity(event, log).append(is_known ? kInBaseline : ""), next);
  size_t& position = entry->second;
  if (new_code) {
    ResolvedFinding finding = resolve(event, log, symboliser_);
    if (is_known) finding.suppressed_by = kInBaseline;
    if (const std::string source = source_identity(finding); !source.empty()) {
      position = by_source_.try_emplace(source + finding.suppressed_by, next).first->second;
    }
    if (position == next) {
      report_.findings.push_back(std::move(finding));
      return;
    }
  }
  ResolvedFinding& finding = report_.findings[position];
  finding.count += event.count;
  finding.bytes += event.bytes;
  if (finding.kind == kLeakKind) update_total(finding);
  if (log.header().rank >= 0) finding.ranks.push_back(log.header().rank);
}

void ReportBuilder::read_histories(Histories which) {
  std::vector<Process*> chosen;
  for (Process& process : report_.processes) {
    if (!process.finished || which == Histories::kAny) chosen.push_back(&process);
  }
  std::ranges::stable_sort(chosen, std::greater(), [](const Process* process) {
    return std::pair(!process->finished, process->peak_bytes);
  });
  chosen.resize(std::min(chosen.size(), kMostHistories));
  for (Process* process : chosen) {
    process->history = read_history(LogFile(process->log).view(), symboliser_);
  }
}

void ReportBuilder::suppress(const Suppressions& suppressions) {
  for (const Suppression& suppression : suppressions) {
    report_.summary.suppression_hits.try_emplace(suppression.text());
  }
  for (ResolvedFinding& finding : report_.findings) {
    if (!finding.suppressed_by.empty()) continue;
    if (const Suppression* suppression = find_suppression(suppressions, finding)) {
      finding.suppressed_by = suppression->text();
    }
  }
}

void ReportBuilder::hide_known(Baseline baseline) {
  hide_known_findings(std::move(baseline), report_.findings);
}

void ReportBuilder::promote_warnings() {
  for (ResolvedFinding& finding : report_.findings) {
    if (finding.severity == Severity::kWarning) finding.severity = Severity::kError;
  }
}

const Report& ReportBuilder::finish() {
  Summary& summary = report_.summary;
  for (ResolvedFinding& finding : std::exchange(report_.findings, {})) {
    std::ranges::sort(finding.ranks);
    finding.ranks.erase(std::ranges::unique(finding.ranks).begin(), finding.ranks.end());
    summary.add_finding(finding.severity, finding.suppressed_by);
    (finding.suppressed_by.empty() ? report_.findings : report_.suppressed)
        .push_back(std::move(finding));
  }
  std::ranges::stable_sort(report_.findings, std::greater(), &ResolvedFinding::severity);
  std::ranges::stable_sort(report_.processes, {}, &Process::rank);
  if (const std::string remark = unfinished_remark(report_.processes); !remark.empty()) {
    summary.complete = false;
    summary.remarks[remark] = 1;
  }
  for (const std::string& problem : symboliser_.problems()) summary.remarks[problem] = 1;
  return report_;
}

}  // namespace hipcheck
