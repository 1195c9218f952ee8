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
  StackId origin = 0;  // tells apart the nodes of one graph launch, or the other side of a race

  bool operator==(const FindingKey&) const = default;
};

// One line of the arithmetic, such as "needs" or "dst" and its text.
struct Detail {
  std::string label;
  std::string text;
};

// Another place involved. Shown as "<role> by <api> at", with `subject` first if there is one.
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
