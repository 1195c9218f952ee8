#include "report/findings/text_renderer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "base/words.h"

namespace hipcheck {
namespace {

// Longer names are left out of the alignment, so that they do not widen the whole stack.
constexpr size_t kWidestAlignedName = 60;
constexpr size_t kNarrowestLabel = 5;

std::string painted(bool color, Severity severity, std::string_view text) {
  constexpr const char* kCodes[] = {"1;36", "1;35", "1;31"};
  if (!color) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes[static_cast<size_t>(severity)], text);
}

std::string prefix(int32_t pid) { return pid == 0 ? "==hipcheck==" : fmt::format("=={}==", pid); }

}  // namespace

PathShortener::PathShortener(std::string_view prefix)
    : prefix_(prefix.empty() ? current_directory() + '/' : std::string(prefix)),
      anywhere_(!prefix.empty()) {}

std::string_view PathShortener::operator()(std::string_view path) const {
  const size_t found = path.find(prefix_);
  if (found == std::string_view::npos || (found > 0 && !anywhere_)) return path;
  path.remove_prefix(found + prefix_.size());
  return path.substr(path.starts_with('/') ? 1 : 0);
}

bool use_color(Color choice, int fd) {
  if (choice != Color::kAuto) return choice == Color::kAlways;
  const char* refused = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(fd) && !(refused && *refused) && terminal && terminal != std::string_view("dumb");
}

std::string ranks_text(std::span<const int32_t> ranks) {
  std::string text = ranks.size() == 1 ? "rank " : "ranks ";
  for (size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] - 1 == ranks[last]) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ", ", ranks[first]);
    if (last > first) text += fmt::format("-{}", ranks[last]);
  }
  return text;
}

std::string totals_text(const Summary& summary) {
  return fmt::format(
      "{}, {}, {}{}; {} checked", counted(summary.errors, "error"),
      counted(summary.warnings, "warning"), counted(summary.notes, "note"),
      summary.suppressed > 0 ? fmt::format(", {} suppressed", grouped(summary.suppressed)) : "",
      counted(summary.calls, "HIP call"));
}

std::string TextRenderer::location(const Frame& frame) const {
  if (frame.line > 0) return fmt::format("{}:{}", printable(shorten(frame.file)), frame.line);
  if (frame.module.empty()) return hex(frame.offset);
  return fmt::format("{}+{}", printable(base_name(frame.module)), hex(frame.offset));
}

std::string TextRenderer::stack(const Stack& frames) const {
  std::vector<std::string> names;
  size_t width = 0;
  for (const Frame* frame : frames) {
    const std::string name = frame->function.empty() ? "??" : printable(frame->function);
    names.push_back(fmt::format("#{} {}", names.size(), name));
    if (names.back().size() <= kWidestAlignedName) width = std::max(width, names.back().size());
  }
  std::string text;
  for (size_t i = 0; i < frames.size(); ++i) {
    text += fmt::format("    {:{}}  {}\n", names[i], width, location(*frames[i]));
  }
  return text;
}

std::string TextRenderer::place(const RelatedStack& related) const {
  return fmt::format("  {}{}\n{}", printable(related.title()), related.stack.empty() ? "" : " at",
                     stack(related.stack));
}

std::string TextRenderer::headline(const ResolvedFinding& finding) const {
  constexpr const char* kLabels[] = {"NOTE", "WARNING", "ERROR"};
  const std::string title =
      fmt::format("{} {}", kLabels[static_cast<size_t>(finding.severity)], printable(finding.kind));
  std::string line = fmt::format("{} {} [{}]", prefix(finding.pid),
                                 painted(color, finding.severity, title), printable(finding.rule));
  if (!finding.api.empty()) line += " in " + printable(finding.api);
  if (!finding.ranks.empty()) line += " on " + ranks_text(finding.ranks);
  if (finding.count > 1 && finding.kind != kLeakKind) {
    line += fmt::format(" ({})", counted(finding.count, "time"));
  }
  return line + '\n';
}

std::string TextRenderer::body(const ResolvedFinding& finding) const {
  std::string text = fmt::format("  {}\n", printable(finding.message));
  constexpr size_t kWidestLabel = 40;
  size_t width = kNarrowestLabel;
  for (const Detail& detail : finding.details) {
    width = std::clamp(detail.label.size(), width, kWidestLabel);
  }
  for (const Detail& detail : finding.details) {
    text += fmt::format("    {:{}}  {}\n", printable(detail.label), width, printable(detail.text));
  }
  text += stack(finding.stack);
  for (const RelatedStack& related : finding.related) text += place(related);
  return text;
}

const Frame* TextRenderer::main_frame(const Stack& stack) const {
  const auto best = std::ranges::max_element(stack, {}, [&](const Frame* frame) {
    const bool in_project = shorten(frame->file).size() < frame->file.size();
    return std::pair(frame->line > 0, in_project);
  });
  return best == stack.end() ? nullptr : *best;
}

const Frame* TextRenderer::main_frame(const ResolvedFinding& finding) const {
  const Frame* frame = main_frame(finding.stack);
  for (size_t i = 0; !frame && i < finding.related.size(); ++i) {
    frame = main_frame(finding.related[i].stack);
  }
  return frame;
}

std::string TextRenderer::brief(const ResolvedFinding& finding) const {
  const Frame* frame = main_frame(finding);
  return fmt::format("{}{}{}: {}", frame ? location(*frame) + ": " : "", printable(finding.rule),
                     finding.ranks.empty() ? "" : " on " + ranks_text(finding.ranks),
                     printable(finding.message));
}

std::string TextRenderer::summary(const Summary& summary, int32_t pid,
                                  bool list_suppressions) const {
  const Severity worst = summary.errors > 0     ? Severity::kError
                         : summary.warnings > 0 ? Severity::kWarning
                                                : Severity::kNote;
  std::string text = fmt::format("{} {} {}\n", prefix(pid), painted(color, worst, "SUMMARY:"),
                                 totals_text(summary));
  for (const auto& [remark, count] : summary.remarks) {
    text += fmt::format("  {}{}\n", printable(remark),
                        count > 1 ? fmt::format(" ({})", counted(count, "time")) : "");
  }
  if (!list_suppressions) return text;
  for (const auto& [line, hits] : summary.suppression_hits) {
    text += hits == 0 ? fmt::format("  unused suppression {}\n", printable(line))
                      : fmt::format("  suppression {} hid {}\n", printable(line),
                                    counted(hits, "finding"));
  }
  return text;
}

}  // namespace hipcheck
