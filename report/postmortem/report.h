// The logs of one or many processes, merged.
#pragma once
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "report/findings/suppressions.h"
#include "report/postmortem/baseline.h"
#include "report/postmortem/history.h"
#include "report/symbols/symboliser.h"

namespace hipcheck {

struct Process {
  std::string log;
  std::string program;
  std::string host;
  int32_t pid = 0;
  int32_t rank = -1;
  bool finished = false;
  bool lost_stderr = false;
  uint64_t calls = 0;
  uint32_t duration_ms = 0;
  int64_t peak_bytes = 0;
  uint32_t peak_ms = 0;
  std::optional<LoggedHistory> history;

  // "app (process 4121, rank 3, on node7)"
  std::string title() const;
};

Process describe_process(const LogView& log, std::string path);

struct Report {
  Summary summary;
  std::vector<ResolvedFinding> findings;  // errors first
  std::vector<ResolvedFinding> suppressed;
  std::vector<Process> processes;  // by rank
};

// The report's stacks point into the builder, which must outlive them.
class ReportBuilder {
 public:
  explicit ReportBuilder(std::vector<std::string> symbol_folders = {})
      : symboliser_(std::move(symbol_folders)) {}

  // Only a finding that no earlier log had is symbolised.
  void add(const LogView& log, const std::string& path);
  // Histories are read for a few processes only: unfinished ones first, then by peak memory.
  enum class Histories : bool { kUnfinished, kAny };
  void read_histories(Histories which = Histories::kAny);
  // Hides findings that are in the baseline of any launcher but `number`, the caller. Call before
  // adding logs.
  void hide_other_launchers_baselines(uint8_t number) { own_launcher_ = number; }

  void add_remark(const std::string& text) { report_.summary.remarks[text] = 1; }
  void suppress(const Suppressions& suppressions);
  void hide_known(Baseline baseline);
  void promote_warnings();
  std::vector<std::string> symbol_problems() const { return symboliser_.problems(); }
  const Report& finish();

 private:
  void add_finding(const EventRecord& event, const LogView& log);

  Symboliser symboliser_;
  Report report_;
  uint8_t own_launcher_ = 0;
  // Positions in report_.findings.
  std::unordered_map<std::string, size_t> by_code_;
  std::unordered_map<std::string, size_t> by_source_;
};

}  // namespace hipcheck
