// SARIF 2.1.0, within what GitHub's code scanning requires and shows.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "report/formats/formats.h"
#include "report/formats/json_text.h"
#include "report/manual/rule_pages.h"

namespace hipcheck {
namespace {

constexpr size_t kMostResults = 25'000;

std::string uri_of(std::string_view path) {
  constexpr std::string_view kUnreserved = "/-._~";
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char byte : path) {
    const bool plain =
        std::isalnum(byte) || kUnreserved.find(static_cast<char>(byte)) != kUnreserved.npos;
    uri += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

// In a message, brackets make links and braces make placeholders.
std::string literal(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    if (letter == '[' || letter == ']' || letter == '\\') escaped += '\\';
    escaped.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return escaped;
}

Json message(const std::string& text) { return {{"text", text}}; }

Json rule_json(const RuleInfo& rule) {
  const RulePage& page = rule_page(rule);
  Json json = {{"id", rule.id}};
  json["shortDescription"]["text"] = rule.summary;
  json["fullDescription"]["text"] = fmt::format("{} {}", rule.summary, page.explanation);
  json["help"]["text"] = literal(page.fix);
  json["help"]["markdown"] =
      fmt::format("{}\n\n```cpp\n{}\n```\n\n{}", page.explanation, page.example, page.fix);
  json["defaultConfiguration"]["level"] = severity_name(rule.severity);
  json["properties"]["tags"].push_back(rule.kind);
  return json;
}

class ResultWriter {
 public:
  explicit ResultWriter(const Presentation& presentation) : presentation_(presentation) {}

  Json operator()(const ResolvedFinding& finding) const {
    Json related = Json::array();
    Json steps = Json::array();
    std::string text = opening(finding);
    for (const RelatedStack& place : finding.related) {
      const Frame* frame = presentation_.text.main_frame(place.stack);
      if (!frame) continue;
      const std::string title = literal(place.title());
      steps.emplace_back()["location"] = location(frame, title);
      related.push_back(location(frame, title));
      related.back()["id"] = related.size();
      text += fmt::format("\n[{}]({})", title, related.size());
    }
    std::reverse(steps.begin(), steps.end());  // findings give the latest place first
    const Frame* frame = presentation_.text.main_frame(finding);
    steps.emplace_back()["location"] = location(frame, literal(finding.message));

    // GitHub merges results with equal fingerprints, so each gets an occurrence number.
    const std::string print = fingerprint(finding);
    Json json = {{"ruleId", finding.rule}, {"level", severity_name(finding.severity)}};
    json["message"] = message(text);
    json["partialFingerprints"]["hipcheck/v1"] = fmt::format("{}:{}", print, ++seen_[print]);
    json["occurrenceCount"] = std::max<uint64_t>(finding.count, 1);
    json["locations"].push_back(location(frame));
    if (related.empty()) return json;
    json["relatedLocations"] = std::move(related);
    json["codeFlows"][0]["threadFlows"][0]["locations"] = std::move(steps);
    return json;
  }

 private:
  // The first sentence becomes the alert's title.
  static std::string opening(const ResolvedFinding& finding) {
    std::string text =
        fmt::format("{}{}{}.", finding.api, finding.api.empty() ? "" : ": ", finding.message);
    if (!finding.ranks.empty()) text += fmt::format(" On {}.", ranks_text(finding.ranks));
    text = literal(text);
    for (const Detail& detail : finding.details)
      text += '\n' + literal(detail.label + ' ' + detail.text);
    return text;
  }

  // GitHub hides a result with no file and region, so the module stands in for a missing file.
  Json location(const Frame* frame, const std::string& title = "") const {
    const bool has_line = frame && frame->line > 0;
    const std::string_view path = has_line ? presentation_.text.shorten(frame->file)
                                  : frame  ? base_name(frame->module)
                                           : "";
    const uint32_t line = has_line ? frame->line : 1;
    const uint32_t column = has_line ? std::max(frame->column, 1U) : 1;
    Json json;
    Json& physical = json["physicalLocation"];
    physical["artifactLocation"]["uri"] = uri_of(path.empty() ? "unknown" : path);
    physical["region"] = {
        {"startLine", line}, {"startColumn", column}, {"endLine", line}, {"endColumn", column + 1}};
    if (frame && !frame->function.empty()) {
      json["logicalLocations"][0]["fullyQualifiedName"] = frame->function;
    }
    if (!title.empty()) json["message"] = message(title);
    return json;
  }

  const Presentation& presentation_;
  mutable std::map<std::string, unsigned> seen_;
};

}  // namespace

std::string as_sarif(const Report& report, const Presentation& presentation) {
  size_t shown = 0;  // errors come first and notes last
  while (shown < report.findings.size() && presentation.shows(report.findings[shown])) ++shown;

  Json invocation = {{"executionSuccessful", report.summary.complete}};
  const auto notify = [&](std::string_view text) {
    invocation["toolExecutionNotifications"].emplace_back()["message"] = message(literal(text));
  };
  for (const auto& [remark, count] : report.summary.remarks) notify(remark);
  if (shown > kMostResults) notify(fmt::format("{} findings are left out", shown - kMostResults));

  Json driver = {{"name", "hipcheck"}, {"version", HIPCHECK_VERSION}};
  driver["rules"] = json_array(all_rules(), rule_json);
  std::string text = fmt::format(
      R"({{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{{)"
      "\n\"tool\":{{\"driver\":{}}},\n\"invocations\":[{}],\n\"results\":",
      json_text(driver), json_text(invocation));
  append_json_lines(text, std::span(report.findings).first(std::min(shown, kMostResults)),
                    ResultWriter(presentation));
  return text + "}]}\n";
}

}  // namespace hipcheck
