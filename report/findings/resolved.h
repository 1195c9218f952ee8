// Findings and summaries with their ids resolved to text and frames, ready for rendering.
#pragma once
#include <map>
#include <string>
#include <vector>

#include "report/findings/finding.h"
#include "report/symbols/frame.h"

namespace hipcheck {

class LogView;
class Symboliser;
struct EventRecord;

struct RelatedStack {
  std::string role;
  std::string api;
  std::string subject;
  Stack stack;

  // "dst allocated by hipMalloc"
  std::string title() const;
};

struct ResolvedFinding {
  std::string rule;
  std::string kind;
  Severity severity = Severity::kNote;
  std::string api;
  std::string message;
  std::vector<Detail> details;
  Stack stack;
  Stack origin;  // see FindingKey
  std::vector<RelatedStack> related;
  uint64_t count = 0;
  uint64_t bytes = 0;
  std::string suppressed_by;
  int32_t pid = 0;             // of the first process that had it
  std::vector<int32_t> ranks;  // ascending

  // A finding that no call made, such as a GPU fault, goes by its first related stack.
  const Stack& leading_stack() const {
    return stack.empty() && !related.empty() ? related[0].stack : stack;
  }
};

ResolvedFinding resolve(const EventRecord& event, const LogView& log, Symboliser& symboliser);

// Clamps the severity, because a damaged log may hold any value.
Severity severity_of(const EventRecord& event);

// Counts distinct findings.
struct Summary {
  uint64_t calls = 0;
  uint64_t errors = 0;
  uint64_t warnings = 0;
  uint64_t notes = 0;
  uint64_t suppressed = 0;
  bool complete = true;
  std::map<std::string, uint64_t> remarks;
  std::map<std::string, uint64_t> suppression_hits;

  // Adds everything from a log except its findings.
  void add_run(const LogView& log);
  void add_finding(Severity severity, std::string_view suppressed_by);
};

}  // namespace hipcheck
