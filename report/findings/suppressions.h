// Suppression files: rule-or-kind:pattern lines, in the style of LeakSanitizer's.
#pragma once
#include <string>
#include <string_view>
#include <vector>

#include "report/findings/resolved.h"

namespace hipcheck {

struct Suppression {
  std::string_view scope;  // a rule, a kind or "*"
  std::string pattern;

  std::string text() const;
};

using Suppressions = std::vector<Suppression>;

// Both throw InputError, naming the file and the line.
Suppressions parse_suppressions(std::string_view text, std::string_view file_name);
Suppressions read_suppressions(const std::string& path);

// Returns an absolute path. As in the sanitizers, a relative one is also tried beside the program.
std::string suppressions_path(std::string_view path, std::string_view program);

// Substring match. '*' is a wildcard, and '^' and '$' anchor the pattern.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The first suppression that matches the HIP call, or a function, file, file:line or module in any
// of the finding's stacks. Null if none does.
const Suppression* find_suppression(const Suppressions& suppressions,
                                    const ResolvedFinding& finding);

// A line that matches this finding and few others.
std::string suppression_for(const ResolvedFinding& finding);

}  // namespace hipcheck
