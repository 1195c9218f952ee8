// Files of rule-or-kind:pattern lines, as LeakSanitizer's.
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

// Absolute. As in the sanitizers, a relative path is also tried beside the program.
std::string suppressions_path(std::string_view path, std::string_view program);

// A pattern matches any part of a text. '*' is anything, and '^' and '$' tie it to the ends.
bool matches_pattern(std::string_view pattern, std::string_view text);

// The first that matches the HIP call, or a function, file, file:line or module in any of the
// stacks.
const Suppression* find_suppression(const Suppressions& suppressions,
                                    const ResolvedFinding& finding);

// A line that matches this finding and few others.
std::string suppression_for(const ResolvedFinding& finding);

}  // namespace hipcheck
