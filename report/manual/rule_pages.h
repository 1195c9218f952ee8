// The rules' longer texts, which are left out of the preloaded library.
#pragma once
#include <string>
#include <string_view>

#include "report/rules/rules.h"

namespace hipcheck {

struct RulePage {
  std::string_view explanation;
  std::string_view example;
  std::string_view fix;
};

const RulePage& rule_page(const RuleInfo& rule);

// Every rule, by kind.
std::string rule_list_text();
// The page of a rule, or those of a kind's rules. Throws InputError if there is neither.
std::string rule_pages_text(std::string_view name);

// Word-wraps `text`. Each line is indented and ends with a newline.
std::string wrapped(std::string_view text, std::string_view indent);

}  // namespace hipcheck
