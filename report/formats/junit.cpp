// JUnit XML: a test case for each finding, which fails if it is an error, and one for the run.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "report/formats/json.h"

namespace hipcheck {
namespace {

// `text` has no control characters but line ends.
std::string xml(std::string_view text) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"},   {"<", "&lt;"},        {">", "&gt;"},
      {"\"", "&quot;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}};
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  std::string escaped = is_ascii ? std::string(text) : valid_utf8(text);
  for (const auto& [character, escape] : kEscapes) escaped = replaced(escaped, character, escape);
  return escaped;
}

std::string attribute(std::string_view text) { return xml(printable(text)); }

std::string test_case(std::string_view group, std::string_view name, std::string_view attributes,
                      std::string_view contents) {
  return fmt::format(
      "    <testcase classname=\"hipcheck.{}\" name=\"{}\"{}>\n      {}\n    </testcase>\n",
      attribute(group), attribute(name), attributes, contents);
}

std::string outcome(bool passed, std::string_view element, std::string_view type,
                    std::string_view message, std::string_view text) {
  if (passed) return fmt::format("<system-out>{}</system-out>", xml(text));
  return fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)", element, attribute(type),
                     attribute(message), xml(text));
}

}  // namespace

std::string as_junit(const Report& report, const Presentation& presentation) {
  std::string cases;
  size_t count = 1;
  std::map<std::string, unsigned> times_named;  // GitLab shows only one case per name
  for (const ResolvedFinding& finding : report.findings) {
    if (!presentation.shows(finding)) continue;
    ++count;
    const Frame* frame = presentation.text.main_frame(finding);
    std::string name = finding.rule + (finding.api.empty() ? "" : " in " + finding.api);
    std::string attributes;
    if (frame) name += " at " + presentation.text.location(*frame);
    if (const unsigned times = ++times_named[name]; times > 1) name += fmt::format(" ({})", times);
    if (frame && frame->line > 0) {
      attributes = fmt::format(R"( file="{}" line="{}")",
                               attribute(presentation.text.shorten(frame->file)), frame->line);
    }
    cases += test_case(finding.kind, name, attributes,
                       outcome(finding.severity != Severity::kError, "failure", finding.rule,
                               finding.message, presentation.text.finding(finding)));
  }
  const Summary& summary = report.summary;
  cases += test_case("run", "the run was checked to its end", "",
                     outcome(summary.complete, "error", "incomplete", "the run is incomplete",
                             closing_text(report, presentation)));
  const std::string totals = fmt::format(R"(name="hipcheck" tests="{}" failures="{}" errors="{}")",
                                         count, summary.errors, summary.complete ? 0 : 1);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}"
      "  </testsuite>\n</testsuites>\n",
      totals, cases);
}

}  // namespace hipcheck
