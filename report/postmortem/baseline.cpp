#include "report/postmortem/baseline.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "report/postmortem/log_file.h"
#include "report/postmortem/report.h"

namespace hipcheck {
namespace {

constexpr size_t kLargestReport = size_t{1} << 30;
constexpr int kDeepestNesting = 32;

Baseline from_logs(const std::string& path, const std::vector<std::string>& symbol_folders) {
  ReportBuilder builder(symbol_folders);
  for (const std::string& log : find_logs({&path, 1})) builder.add(LogFile(log).view(), log);
  for (const std::string& problem : builder.symbol_problems()) {
    throw InputError(fmt::format(
        "cannot use {} as a baseline: {}. Keep the output of report --format json instead", path,
        problem));
  }
  Baseline baseline;
  for (const ResolvedFinding& finding : builder.finish().findings) {
    baseline.push_back({fingerprint(finding), finding.message});
  }
  return baseline;
}

Baseline from_json(const std::string& text) {
  using nlohmann::json;
  const json report = json::parse(text, [](int depth, json::parse_event_t event, json& value) {
    if (depth > kDeepestNesting) throw InputError("it is nested too deeply");
    return event != json::parse_event_t::key || (value != "stack" && value != "related");
  });
  Baseline baseline;
  const auto add = [&](const json& finding) {
    baseline.push_back({finding.at("fingerprint"), finding.at("message")});
  };
  for (const json& finding : report.at("findings")) add(finding);
  // Include findings that a baseline hid, so that this report can serve as the next baseline.
  for (const json& finding : report.value("suppressed", json::array())) {
    if (finding.at("suppressed_by") == kInBaseline) add(finding);
  }
  return baseline;
}

}  // namespace

Baseline read_baseline(const std::string& path, const std::vector<std::string>& symbol_folders) {
  if (is_directory(path) || is_log(path)) return from_logs(path, symbol_folders);
  const std::string text = read_file(path, kLargestReport);
  try {
    return from_json(text);
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("the baseline {} is neither a log nor a JSON report: {}", path, error.what()));
  }
}

void hide_known_findings(Baseline baseline, std::vector<ResolvedFinding>& findings) {
  std::multiset<std::pair<std::string, std::string>> known;
  for (KnownFinding& each : baseline) {
    known.emplace(std::move(each.fingerprint), std::move(each.message));
  }
  // Equal messages are paired first, so that the finding left over is the one that is new.
  for (const bool by_message : {true, false}) {
    for (ResolvedFinding& finding : findings) {
      if (!finding.suppressed_by.empty()) continue;
      const std::pair key(fingerprint(finding), by_message ? finding.message : "");
      const auto match = by_message ? known.find(key) : known.lower_bound(key);
      if (match == known.end() || match->first != key.first) continue;
      known.erase(match);
      finding.suppressed_by = kInBaseline;
    }
  }
}

}  // namespace hipcheck
