#include "tests/harness/report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace hipcheck::test {
namespace {

using nlohmann::json;

// A frame leaves out, or sets to null, what is not known.
template <class T>
T optional_field(const json& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? T{} : found->get<T>();
}

Stack parse_stack(const json& frames) {
  Stack stack;
  for (const json& frame : frames)
    stack.push_back({optional_field<std::string>(frame, "function"),
                     optional_field<std::string>(frame, "file"), optional_field<int>(frame, "line"),
                     optional_field<std::string>(frame, "module")});
  return stack;
}

Finding parse_finding(const json& object) {
  Finding finding{object.at("rule"),
                  object.at("kind"),
                  object.at("severity"),
                  optional_field<std::string>(object, "api"),
                  object.at("message"),
                  object.at("count"),
                  parse_stack(object.at("stack"))};
  for (const json& detail : optional_field<json>(object, "details"))
    finding.text +=
        "\n" + detail.at("label").get<std::string>() + " " + detail.at("text").get<std::string>();
  for (const json& other : object.at("related"))
    finding.related.push_back({other.at("role"), parse_stack(other.at("stack"))});
  return finding;
}

std::string file_name(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace

bool has_line(const Stack& stack, const std::string& file, int line) {
  return std::ranges::any_of(stack, [&](const Frame& frame) {
    return frame.line == line && file_name(frame.file) == file_name(file);
  });
}

std::vector<Finding> Report::with_rule(const std::string& rule) const {
  std::vector<Finding> chosen = findings;
  std::erase_if(chosen, [&](const Finding& finding) { return finding.rule != rule; });
  return chosen;
}

Report parse_report(const std::string& text) {
  const json root = json::parse(text);
  const json& summary = root.at("summary");
  Report report{summary.at("calls_checked"), summary.at("errors"),     summary.at("warnings"),
                summary.at("notes"),         summary.at("suppressed"), summary.at("complete")};
  for (const json& finding : root.at("findings")) report.findings.push_back(parse_finding(finding));
  return report;
}

}  // namespace hipcheck::test
