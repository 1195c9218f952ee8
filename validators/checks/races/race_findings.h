// How a race is named, weighed and told, whether between streams or between the nodes of a graph.
#pragma once
#include <string>

#include "base/function_ref.h"
#include "report/findings/finding.h"
#include "report/rules/rules.h"
#include "validators/ordering/access.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

Rule race_rule(AccessKind earlier, AccessKind later, Wait order);

struct RaceWeight {
  Severity severity;
  const char* doubt = nullptr;  // why it is lower than the rule's
};

RaceWeight weigh_race(Rule rule, bool has_kernel, FunctionRef<bool()> is_gated,
                      FunctionRef<bool()> may_have_signalled);

const char* verb_of(AccessKind kind);
struct Race {
  struct Party {
    AccessKind kind;
    Region region;
    std::string where;  // follows the bytes, as in ", on stream 0x5591c0"
  };

  Party own;
  const char* other_label;
  Party other;
  Block block;
  uint64_t first_shared_byte;
  std::string fix;
  const char* doubt;
};

// Sets the finding's details.
void describe_race(Finding& finding, const Race& race);

}  // namespace hipcheck
