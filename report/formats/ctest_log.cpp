// CTest has no plug-in interface for checkers, so this targets its CudaSanitizer parser. After the
// prefix, a line that starts with an upper- then a lower-case letter is a defect, and the whole
// line is its category.
#include <fmt/core.h>

#include "base/text.h"
#include "base/words.h"
#include "report/formats/formats.h"

namespace hipcheck {
namespace {

constexpr std::string_view kPrefix = "=========";

std::string headline(const ResolvedFinding& finding) {
  if (finding.severity != Severity::kError) return "NOT COUNTED AS A DEFECT";
  if (finding.kind == kLeakKind) return fmt::format("Leaked {} bytes at", grouped(finding.bytes));
  std::string category = finding.kind;
  if (!category.empty()) category[0] = static_cast<char>(std::toupper(category[0]));
  return printable(replaced(category, "-", " "));
}

// The parser looks for "== " anywhere in a line, and function names may hold that.
std::string indented(std::string_view text) {
  std::string lines;
  for (const std::string_view line : split(text, '\n')) {
    lines += fmt::format("{}   {}\n", kPrefix, replaced(line, "== ", "==  "));
  }
  return lines;
}

}  // namespace

std::string as_ctest_log(const Report& report, const Presentation& presentation) {
  std::string text = fmt::format("{} HIPCHECK\n", kPrefix);
  for (const ResolvedFinding& finding : report.findings) {
    if (!presentation.shows(finding)) continue;
    text += fmt::format("{} {}\n{}", kPrefix, headline(finding),
                        indented(presentation.text.finding(finding)));
  }
  return text + indented(closing_text(report, presentation));
}

}  // namespace hipcheck
