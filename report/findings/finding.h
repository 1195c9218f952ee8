#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "report/log/records.h"
#include "report/rules/rules.h"

namespace hipcheck {

// Findings with equal keys are shown once and counted.
struct FindingKey {
  Rule rule;
  Severity severity;
  ApiId api;
  StackId stack;
  StackId origin = 0;  // a second stack in the key: a graph node's, or a race's other side

  bool operator==(const FindingKey&) const = default;
};

// A labelled line under the message, such as "needs" or "dst".
struct Detail {
  std::string label;
  std::string text;
};

// Another stack involved in the finding. Shown as "[<subject>] <role> by <api> at".
struct Related {
  std::string role;  // allocated, freed, registered, launched, ...
  ApiId api = 0;
  StackId stack = 0;
  std::string subject;  // dst, src, a kernel's name
};

struct Finding {
  FindingKey key;
  std::string message;
  std::vector<Detail> details;
  std::vector<Related> related;
  uint64_t count = 1;  // for a leak, the number of blocks
  uint64_t bytes = 0;  // for a leak, their size
};

}  // namespace hipcheck
