#include "report/command/verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/output.h"
#include "base/text.h"
#include "base/words.h"
#include "report/postmortem/log_file.h"

namespace hipcheck {
namespace {

// Returns how many logs were complete. The job may have damaged or deleted any of them.
size_t add_readable_logs(ReportBuilder& builder, const std::string& folder) {
  std::error_code ignored;
  const std::set<std::filesystem::path> paths(std::filesystem::directory_iterator(folder, ignored),
                                              {});
  size_t whole = 0;
  for (const std::filesystem::path& path : paths) {
    try {
      const LogFile log(path);
      builder.add(log.view(), path);
      whole += !log.view().is_torn();
    } catch (const InputError&) {
      continue;
    }
  }
  return whole;
}

// One line per error. The processes printed them in full, but their stderr may be redirected.
std::string in_brief(std::span<const std::string> errors, uint32_t limit) {
  std::string text;
  for (const std::string& error :
       errors.first(std::min<size_t>(errors.size(), limit ? limit : -1))) {
    text += fmt::format("  {}\n", error);
  }
  return text;
}

}  // namespace

bool judge_job(const LaunchRequest& request, const Inbox& inbox, Baseline baseline,
               uint8_t launcher_number, int status) {
  const Options& options = request.options;
  ReportBuilder builder;
  builder.hide_other_launchers_baselines(launcher_number);
  const size_t logs = add_readable_logs(builder, inbox.address().folder);
  const bool lacks_logs = logs < inbox.runs();
  if (lacks_logs) {
    builder.add_remark(fmt::format("{} of {} could not be written or read back",
                                   counted(inbox.runs() - logs, "log"), grouped(inbox.runs())));
  }
  builder.read_histories(ReportBuilder::Histories::kUnfinished);
  builder.hide_known(std::move(baseline));
  Report report = builder.finish();

  const Presentation presentation =
      presentation_for(options, use_color(options.color, STDERR_FILENO));
  std::vector<std::string> errors = inbox.new_errors();
  if (errors.size() <= report.summary.errors) {
    errors.clear();
    for (const auto& finding : std::span(report.findings).first(report.summary.errors)) {
      errors.push_back(presentation.text.brief(finding));
    }
  }
  report.summary.errors = errors.size();

  if (!request.ctest_log.empty()) {
    write_file(request.ctest_log, as_ctest_log(report, presentation_for(options, false)));
  }
  if (report.processes.empty() && !lacks_logs && errors.empty()) {
    print_diagnostic(
        "no HIP call was checked: the program made none, or links HIP statically, or cleared "
        "LD_PRELOAD");
    return options.require_calls;
  }

  const bool process_printed_summary = report.processes.size() == 1 &&
                                       report.processes[0].finished && !lacks_logs &&
                                       request.baseline.empty() && (errors.empty() || status != 0);
  if (std::ranges::any_of(report.processes, &Process::lost_stderr)) {
    print_lines(as_text(report, presentation) + in_brief(errors, options.print_limit));
  } else if (!process_printed_summary) {
    print_lines(closing_text(report, presentation) + in_brief(errors, options.print_limit));
  }
  return !errors.empty();
}

}  // namespace hipcheck
