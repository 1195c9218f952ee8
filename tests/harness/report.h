// What `hipcheck report --format json` prints.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace hipcheck::test {

struct Frame {
  std::string function;
  std::string file;
  int line = 0;
  std::string module;
};
using Stack = std::vector<Frame>;

// Files are compared without their folders.
bool has_line(const Stack& stack, const std::string& file, int line);

struct Related {
  std::string role;
  Stack stack;
};

struct Finding {
  std::string rule;
  std::string kind;
  std::string severity;
  std::string api;
  std::string text;  // the message, then a "label text" line for each detail
  uint64_t count = 0;
  Stack stack;
  std::vector<Related> related;
};

struct Report {
  uint64_t calls_checked = 0;
  uint64_t errors = 0;
  uint64_t warnings = 0;
  uint64_t notes = 0;
  uint64_t suppressed = 0;
  bool complete = false;
  std::vector<Finding> findings;

  std::vector<Finding> with_rule(const std::string& rule) const;
};

// Throws if the text is not such a report.
Report parse_report(const std::string& json);

}  // namespace hipcheck::test
