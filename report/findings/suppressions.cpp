#include "report/findings/suppressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/files.h"
#include "base/text.h"

namespace hipcheck {
namespace {

constexpr size_t kLargestFile = size_t{4} << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

std::vector<std::string_view> all_scopes() {
  std::vector<std::string_view> scopes;
  for (const RuleInfo& rule : all_rules()) scopes.insert(scopes.end(), {rule.id, rule.kind});
  scopes.emplace_back("*");
  return scopes;
}

// '#' starts a comment only after a blank, because the names of lambdas contain it.
std::string_view without_comment(std::string_view line) {
  if (trimmed(line).starts_with('#')) return "";
  return trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
}

Suppression parse_line(std::string_view line, std::span<const std::string_view> scopes) {
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) throw InputError("expected rule-or-kind:pattern");
  const std::string_view name = trimmed(line.substr(0, colon));
  const auto scope = std::ranges::find_if(scopes, [&](auto each) { return same_name(each, name); });
  if (scope == scopes.end()) {
    throw InputError(fmt::format("'{}' is no rule or kind; did you mean '{}'?", name,
                                 nearest_name(name, scopes)));
  }
  std::string_view pattern = trimmed(line.substr(colon + 1));
  if (pattern.size() >= 2 && pattern.front() == '"' && pattern.back() == '"') {
    pattern = pattern.substr(1, pattern.size() - 2);
  }
  if (pattern.empty()) throw InputError("the pattern is missing; * matches everything");
  return {*scope, std::string(pattern)};
}

bool matches_stack(std::string_view pattern, const Stack& stack) {
  const size_t after_colon = pattern.rfind(':') + 1;
  const bool names_a_line = after_colon > 0 && after_colon < pattern.size() &&
                            std::isdigit(static_cast<unsigned char>(pattern[after_colon]));
  return std::ranges::any_of(stack, [&](const Frame* frame) {
    return matches_pattern(pattern, frame->function) || matches_pattern(pattern, frame->file) ||
           matches_pattern(pattern, frame->module) ||
           (names_a_line &&
            matches_pattern(pattern, fmt::format("{}:{}", frame->file, frame->line)));
  });
}

// Replaces characters that a suppression line cannot contain with '*'.
std::string as_pattern(std::string_view text) {
  std::string pattern(text);
  std::ranges::replace_if(
      pattern, [](unsigned char letter) { return letter < ' ' || letter == '#' || letter == 0x7f; },
      '*');
  return pattern;
}

}  // namespace

std::string Suppression::text() const { return fmt::format("{}:{}", scope, pattern); }

Suppressions parse_suppressions(std::string_view text, std::string_view file_name) {
  if (text.find('\0') != std::string_view::npos) {
    throw InputError(fmt::format("{} is binary or UTF-16; save it as UTF-8 text", file_name));
  }
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';
  const std::vector<std::string_view> scopes = all_scopes();
  Suppressions suppressions;
  size_t number = 0;
  for (std::string_view line : split(text, line_end)) {
    ++number;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    line = without_comment(line);
    try {
      if (!line.empty()) suppressions.push_back(parse_line(line, scopes));
    } catch (const InputError& error) {
      constexpr size_t kLongestQuote = 200;
      throw InputError(fmt::format("{}:{}: {} (the line is '{}')", file_name, number, error.what(),
                                   line.substr(0, kLongestQuote)));
    }
  }
  return suppressions;
}

Suppressions read_suppressions(const std::string& path) {
  return parse_suppressions(read_file(path, kLargestFile), path);
}

std::string suppressions_path(std::string_view path, std::string_view program) {
  const std::string here = absolute_path(path);
  const std::string beside =
      absolute_path(fmt::format("{}{}", program.substr(0, program.rfind('/') + 1), path));
  const bool only_beside = !path.starts_with('/') && access(here.c_str(), F_OK) != 0 &&
                           access(beside.c_str(), F_OK) == 0;
  return only_beside ? beside : here;
}

bool matches_pattern(std::string_view pattern, std::string_view text) {
  bool at_start = pattern.starts_with('^');
  if (at_start) pattern.remove_prefix(1);
  const bool at_end = pattern.ends_with('$');
  if (at_end) pattern.remove_suffix(1);
  while (true) {
    const size_t star = pattern.find('*');
    const std::string_view part = pattern.substr(0, star);
    const bool last = star == std::string_view::npos;
    if (last && at_end) return at_start ? text == part : text.ends_with(part);
    const size_t found = text.find(part);
    if (found == std::string_view::npos || (at_start && found != 0)) return false;
    if (last) return true;
    text.remove_prefix(found + part.size());
    pattern.remove_prefix(star + 1);
    at_start = false;
  }
}

const Suppression* find_suppression(const Suppressions& suppressions,
                                    const ResolvedFinding& finding) {
  for (const Suppression& suppression : suppressions) {
    const auto& [scope, pattern] = suppression;
    if (scope != "*" && scope != finding.rule && scope != finding.kind) continue;
    if (matches_pattern(pattern, finding.api) || matches_stack(pattern, finding.stack) ||
        std::ranges::any_of(finding.related, [&](const RelatedStack& place) {
          return matches_stack(suppression.pattern, place.stack);
        })) {
      return &suppression;
    }
  }
  return nullptr;
}

std::string suppression_for(const ResolvedFinding& finding) {
  const Stack& stack = finding.leading_stack();
  std::string pattern = "*";
  if (!stack.empty() && stack[0]->function == "main" && stack[0]->line > 0) {
    // A pattern of "main" would match almost every stack, so name the line instead.
    pattern = fmt::format("{}:{}$", as_pattern(base_name(stack[0]->file)), stack[0]->line);
  } else if (!stack.empty() && !stack[0]->function.empty()) {
    pattern = fmt::format("^{}$", as_pattern(stack[0]->function));
  } else if (!stack.empty() && !stack[0]->module.empty()) {
    pattern = fmt::format("/{}$", as_pattern(base_name(stack[0]->module)));
  }
  return fmt::format("{}:{}", finding.rule, pattern);
}

}  // namespace hipcheck
