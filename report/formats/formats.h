// A report in each output format.
#pragma once
#include <string>

#include "report/findings/text_renderer.h"
#include "report/postmortem/report.h"

namespace hipcheck {

struct Presentation {
  TextRenderer text;
  bool show_notes = false;

  bool shows(const ResolvedFinding& finding) const {
    return finding.severity != Severity::kNote || show_notes;
  }
};

std::string as_text(const Report& report, const Presentation& presentation);
std::string as_json(const Report& report, const Presentation& presentation);

std::string as_sarif(const Report& report, const Presentation& presentation);
std::string as_junit(const Report& report, const Presentation& presentation);
std::string as_html(const Report& report, const Presentation& presentation);
// A suppressions file that would hide every finding shown.
std::string as_suppressions(const Report& report, const Presentation& presentation);
// What `ctest -T memcheck` reads: one defect for each error.
std::string as_ctest_log(const Report& report, const Presentation& presentation);

// The end of as_text: the processes that did not finish, then the summary.
std::string closing_text(const Report& report, const Presentation& presentation);

// The last `most` calls, for as_text and for explaining an address.
std::string calls_text(const ThreadHistory& thread, size_t most, const TextRenderer& renderer);

}  // namespace hipcheck
