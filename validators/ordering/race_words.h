// How a race is named, weighed and told, whether between streams or between the nodes of a graph.
#pragma once
#include <string>

#include "report/rules/rules.h"
#include "report/support/function_ref.h"
#include "validators/ordering/history.h"

namespace hipcheck {

Rule race_rule(Use earlier, Use later, Wait order);

struct RaceWeight {
  Severity severity;
  const char* doubt = nullptr;  // why it is lower than the rule's
};

RaceWeight weigh_race(Rule rule, bool has_kernel, FunctionRef<bool()> is_gated,
                      FunctionRef<bool()> may_have_signalled);

const char* verb_of(Use use);
// Offsets count from `base`.
std::string describe_bytes(const Region& region, uint64_t base);
std::string describe_shared(const Region& own, const Region& other, uint64_t first, uint64_t base);

}  // namespace hipcheck
