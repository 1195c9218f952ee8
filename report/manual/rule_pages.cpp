#include "report/manual/rule_pages.h"

#include <fmt/core.h>

#include "base/text.h"

namespace hipcheck {
namespace {

constexpr RulePage kPages[] = {
#define RULE(name, id, kind, severity, summary, ...) {__VA_ARGS__},
#include "report/rules/rule_table.h"
#undef RULE
};

std::string page_text(const RuleInfo& rule) {
  const RulePage& page = rule_page(rule);
  return fmt::format("{} ({}, {})\n{}\nExample\n  {}\n\nFix\n{}", rule.id, rule.kind,
                     severity_name(rule.severity),
                     wrapped(fmt::format("{} {}", rule.summary, page.explanation), "  "),
                     replaced(page.example, "\n", "\n  "), wrapped(page.fix, "  "));
}

}  // namespace

const RulePage& rule_page(const RuleInfo& rule) { return kPages[&rule - all_rules().data()]; }

std::string rule_list_text() {
  std::string text;
  std::string_view kind;
  for (const RuleInfo& rule : all_rules()) {
    if (rule.kind != kind) text += fmt::format("{}\n", kind = rule.kind);
    text += fmt::format("  {:26}{:9}{}\n", rule.id, severity_name(rule.severity), rule.summary);
  }
  return text;
}

std::string rule_pages_text(std::string_view name) {
  std::string text;
  std::vector<std::string_view> names;
  for (const RuleInfo& rule : all_rules()) {
    names.insert(names.end(), {rule.id, rule.kind});
    if (same_name(rule.id, name) || same_name(rule.kind, name)) {
      text += (text.empty() ? "" : "\n") + page_text(rule);
    }
  }
  if (!text.empty()) return text;
  throw InputError(
      fmt::format("'{}' is no rule or kind; did you mean '{}'?", name, nearest_name(name, names)));
}

std::string wrapped(std::string_view text, std::string_view indent) {
  constexpr size_t kWidth = 80;
  std::string lines;
  while (!text.empty()) {
    const size_t room = kWidth - indent.size();
    const std::string_view line =
        text.substr(0, text.size() <= room ? room : text.rfind(' ', room));
    lines += fmt::format("{}{}\n", indent, line);
    text = trimmed(text.substr(line.size()));
  }
  return lines;
}

}  // namespace hipcheck
