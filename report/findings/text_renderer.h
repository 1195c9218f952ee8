// Findings as text, the same in a running process and from a log.
#pragma once
#include <span>
#include <string>
#include <string_view>

#include "report/findings/resolved.h"
#include "report/options/options.h"

namespace hipcheck {

// Cuts source paths after `prefix`, or without a prefix makes them relative to the current folder.
class PathShortener {
 public:
  explicit PathShortener(std::string_view prefix);
  std::string_view operator()(std::string_view path) const;

 private:
  std::string prefix_;
  bool anywhere_;
};

// Whether text written to `fd` should be coloured.
bool use_color(Color choice, int fd);

// "rank 2", "ranks 0-3, 7"
std::string ranks_text(std::span<const int32_t> ranks);

// "1 error, 0 warnings, 2 notes; 12 HIP calls checked"
std::string totals_text(const Summary& summary);

struct TextRenderer {
  PathShortener shorten{""};
  bool color = false;

  // "src/image.cpp:88", or "app+0x1234" without debug information.
  std::string location(const Frame& frame) const;
  std::string stack(const Stack& frames) const;
  std::string headline(const ResolvedFinding& finding) const;
  std::string place(const RelatedStack& related) const;
  // All but the headline.
  std::string body(const ResolvedFinding& finding) const;
  std::string finding(const ResolvedFinding& finding) const {
    return headline(finding) + body(finding);
  }
  // The innermost frame in the project's sources; else the innermost with a line; else the
  // innermost. Null for an empty stack.
  const Frame* main_frame(const Stack& stack) const;
  const Frame* main_frame(const ResolvedFinding& finding) const;
  // "src/image.cpp:88: copy-past-end: writes 4 bytes past the end of dst"
  std::string brief(const ResolvedFinding& finding) const;
  // `pid` is 0 for several processes.
  std::string summary(const Summary& summary, int32_t pid, bool list_suppressions) const;
};

}  // namespace hipcheck
