#include "report/findings/resolved.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/log/view.h"
#include "report/symbols/symboliser.h"

namespace hipcheck {

std::string RelatedStack::title() const {
  return (subject.empty() ? "" : subject + " ") + role + (api.empty() ? "" : " by " + api);
}

Severity severity_of(const EventRecord& event) {
  return std::min(event.severity, Severity::kError);
}

ResolvedFinding resolve(const EventRecord& event, const LogView& log, Symboliser& symboliser) {
  const auto text = [&](TextId id) { return std::string(log.text(id)); };
  const auto api = [&](uint32_t id) { return std::string(log.api_name(id)); };
  const auto stack = [&](StackId id) { return symboliser.stack(log.stack(id)); };
  static constexpr size_t kMostLines = 256;
  const auto at_most = [](auto list) { return list.first(std::min(list.size(), kMostLines)); };

  ResolvedFinding finding{.rule = text(event.rule),
                          .kind = text(event.kind),
                          .severity = severity_of(event),
                          .api = api(event.api),
                          .message = text(event.message),
                          .stack = stack(event.stack),
                          .origin = stack(event.origin),
                          .count = event.count,
                          .bytes = event.bytes,
                          .suppressed_by = text(event.suppressed_by),
                          .pid = log.header().pid};
  if (log.header().rank >= 0) finding.ranks = {log.header().rank};
  for (const DetailRecord& detail : at_most(log.list<DetailRecord>(event.details))) {
    finding.details.push_back({text(detail.label), text(detail.text)});
  }
  for (const RelatedRecord& place : at_most(log.list<RelatedRecord>(event.related))) {
    finding.related.push_back(
        {text(place.role), api(place.api), text(place.subject), stack(place.stack)});
  }
  return finding;
}

void Summary::add_run(const LogView& log) {
  calls += log.calls();
  log.for_each_event(EventType::kRemark, [&](const EventRecord& remark) {
    remarks[std::string(log.text(remark.message))] += remark.count;
  });
  log.for_each_event(EventType::kSuppression, [&](const EventRecord& suppression) {
    suppression_hits.try_emplace(std::string(log.text(suppression.message)));
  });
  if (!log.shortage().empty()) {
    complete = false;
    ++remarks["checking is incomplete: " + std::string(log.shortage())];
  }
}

void Summary::add_finding(Severity severity, std::string_view suppressed_by) {
  if (suppressed_by.empty()) {
    ++(severity == Severity::kError ? errors : severity == Severity::kWarning ? warnings : notes);
  } else {
    ++suppressed;
    ++suppression_hits[std::string(suppressed_by)];
  }
}

}  // namespace hipcheck
