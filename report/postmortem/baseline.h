// A baseline lists an earlier run's findings, so that only new ones fail, even if code has moved.
#pragma once
#include <string>
#include <vector>

#include "report/findings/identity.h"
#include "report/findings/resolved.h"

namespace hipcheck {

// What a known finding has as its `suppressed_by`.
inline constexpr std::string_view kInBaseline = "baseline";

struct KnownFinding {
  std::string fingerprint;
  std::string message;
};
using Baseline = std::vector<KnownFinding>;

// From a JSON report, a log or a folder of logs. Throws InputError.
Baseline read_baseline(const std::string& path, const std::vector<std::string>& symbol_folders);

// Each known finding hides one finding, so a second bug in the same function is new.
void hide_known_findings(Baseline baseline, std::vector<ResolvedFinding>& findings);

}  // namespace hipcheck
