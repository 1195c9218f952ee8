// The commands that read logs: report and explain.
#include <fmt/core.h>

#include <cstring>

#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "base/words.h"
#include "report/command/commands.h"
#include "report/formats/explain.h"
#include "report/postmortem/log_file.h"

namespace hipcheck {
namespace {

// Drawn only on a terminal, and only when there are many logs.
class ProgressBar {
 public:
  explicit ProgressBar(size_t total)
      : total_(total), visible_(total >= kWidth && isatty(STDERR_FILENO)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (visible_) print_lines("\r\x1b[K");
  }

  void advance() {
    const size_t before = done_++ * kWidth / total_;
    const size_t filled = done_ * kWidth / total_;
    if (!visible_ || filled == before) return;
    print_lines(fmt::format("\r[{:{}}] {} of {} logs", std::string(filled, '#'), kWidth,
                            grouped(done_), grouped(total_)));
  }

 private:
  static constexpr size_t kWidth = 40;
  size_t total_;
  bool visible_;
  size_t done_ = 0;
};

void add_logs(ReportBuilder& builder, const std::vector<std::string>& logs) {
  ProgressBar progress(logs.size());
  for (const std::string& path : logs) {
    builder.add(LogFile(path).view(), path);
    progress.advance();
  }
}

}  // namespace

Presentation presentation_for(const Options& options, bool color) {
  return {{PathShortener(options.strip_path_prefix), color}, options.show_notes};
}

void print_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError(fmt::format("cannot write the output: {}", std::strerror(errno)));
  }
}

int run_report(const ReportRequest& request) {
  const Options& options = request.options;
  if (access(request.output.c_str(), R_OK) == 0 && is_log(request.output)) {
    throw InputError(fmt::format("--output would overwrite the log {}", request.output));
  }
  ReportBuilder builder(request.symbol_folders);
  add_logs(builder, find_logs(request.logs));
  builder.read_histories();
  if (options.warnings_as_errors) builder.promote_warnings();
  if (!options.suppressions.empty()) {
    builder.suppress(read_suppressions(std::string(options.suppressions)));
  }
  if (!request.baseline.empty()) {
    builder.hide_known(read_baseline(request.baseline, request.symbol_folders));
  }
  const Report& report = builder.finish();

  const bool color = request.format == as_text &&
                     use_color(options.color, request.output.empty() ? STDOUT_FILENO : -1);
  const std::string text = request.format(report, presentation_for(options, color));
  if (request.output.empty()) {
    print_output(text);
  } else {
    write_file(request.output, text);
  }
  return report.summary.errors > 0 ? static_cast<int>(options.exitcode) : 0;
}

int run_explain(const ReportRequest& request) {
  Symboliser symboliser(request.symbol_folders);
  std::string text = explain_address(request.address, find_logs(request.logs), symboliser,
                                     presentation_for(request.options, false).text);
  if (text.empty()) text = "no log holds any allocation\n";
  for (const std::string& problem : symboliser.problems()) text += printable(problem) + '\n';
  print_output(text);
  return 0;
}

}  // namespace hipcheck
