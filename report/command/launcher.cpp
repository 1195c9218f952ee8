// Runs a program under the library, then judges it by the logs of all its processes.
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "report/command/child.h"
#include "report/command/commands.h"
#include "report/log/log_path.h"
#include "report/options/parse.h"
#include "report/postmortem/log_file.h"
#include "report/support/files.h"
#include "report/support/output.h"
#include "report/support/text.h"

namespace hipcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibraryName = "libhipcheck.so";

class TemporaryFolder {
 public:
  TemporaryFolder() {
    const char* parent = std::getenv("TMPDIR");
    path_ = absolute_path(parent && is_directory(parent) ? parent : "/tmp") + "/hipcheck-XXXXXX";
    if (!mkdtemp(path_.data())) {
      throw InputError(
          fmt::format("cannot make the folder {}: {}; set TMPDIR", path_, std::strerror(errno)));
    }
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Beside the command in a build tree, or where it is installed relative to the command.
std::string find_library() {
  const fs::path home = fs::path(link_target("/proc/self/exe")).parent_path();
  const fs::path installed = (home / HIPCHECK_LIBRARY_FOLDER).lexically_normal();
  for (const fs::path& folder : {home, installed}) {
    if (fs::exists(folder / kLibraryName)) return folder / kLibraryName;
  }
  throw InputError(
      fmt::format("{} is in neither {} nor {}", kLibraryName, home.string(), installed.string()));
}

void preload_library(const TemporaryFolder& folder) {
  std::string library = find_library();
  // LD_PRELOAD has no quoting.
  if (library.find_first_of(" :") != std::string::npos) {
    const std::string link = fmt::format("{}/{}", folder.path(), kLibraryName);
    fs::create_symlink(library, link);
    library = link;
  }
  for (const char* others = std::getenv("LD_PRELOAD");
       const std::string_view other : split(others ? others : "", ':')) {
    // A second copy, from another folder, would check every call again.
    if (other.find(' ') != other.npos || base_name(other) != kLibraryName)
      library.append(":").append(other);
  }
  setenv("LD_PRELOAD", library.c_str(), 1);
}

// Paths are made absolute, since children may run anywhere, and are tried before anything runs.
void pass_options(const LaunchRequest& request, const TemporaryFolder& folder) {
  Options options = request.options;
  const std::string log_path = anchored_log_path(options.log_path);
  options.log_path = log_path;
  std::string suppressions;
  if (!options.suppressions.empty()) {
    options.suppressions = suppressions =
        suppressions_path(options.suppressions, request.command[0]);
    read_suppressions(suppressions);
  }
  // A process cannot tell whether its findings are new.
  if (!request.baseline.empty()) options.exitcode = 0;
  setenv(kOptionsVariable, options_text(options).c_str(), 1);
  setenv(kLauncherFolderVariable, folder.path().c_str(), 1);
}

// The processes have printed these in full, but a script may have sent that elsewhere.
std::string errors_in_brief(const Report& report, const Presentation& presentation,
                            uint32_t limit) {
  std::string text;
  const size_t count = std::min<size_t>(report.summary.errors, limit == 0 ? SIZE_MAX : limit);
  for (const ResolvedFinding& finding : std::span(report.findings).first(count)) {
    const Frame* frame = presentation.main_frame(finding);
    text += fmt::format("  {}{}{}{}: {}\n", frame ? presentation.text.location(*frame) + ": " : "",
                        printable(finding.rule), finding.ranks.empty() ? "" : " on ",
                        finding.ranks.empty() ? "" : ranks_text(finding.ranks),
                        printable(finding.message));
  }
  return text;
}

// Returns whether the run failed.
bool judge(const LaunchRequest& request, const std::string& folder, Baseline baseline, int status) {
  const Options& options = request.options;
  ReportBuilder builder;
  for (const std::string& path : logs_in_folder(folder)) builder.add(LogFile(path).view(), path);
  builder.read_histories(ReportBuilder::Histories::kUnfinished);
  builder.hide_known(std::move(baseline));
  const Report& report = builder.finish();
  if (!request.ctest_log.empty()) {
    write_file(request.ctest_log, as_ctest_log(report, presentation_for(options, false)));
  }
  if (report.processes.empty()) {
    print_diagnostic(
        "no HIP call was checked: the program made none, or links HIP statically, or cleared "
        "LD_PRELOAD");
    return options.require_calls;
  }
  const bool failed = report.summary.errors > 0;
  const bool said_it_all = report.processes.size() == 1 && report.processes[0].finished &&
                           request.baseline.empty() && (!failed || status != 0);
  if (!said_it_all) {
    const Presentation presentation =
        presentation_for(options, use_color(options.color, STDERR_FILENO));
    print_lines(closing_text(report, presentation) +
                errors_in_brief(report, presentation, options.print_limit));
  }
  return failed;
}

ChildResult run_and_judge(const LaunchRequest& request) {
  Baseline baseline;
  if (!request.baseline.empty()) baseline = read_baseline(request.baseline, {});
  if (!request.ctest_log.empty()) write_file(request.ctest_log, "");
  const TemporaryFolder folder;
  pass_options(request, folder);
  preload_library(folder);
  ChildResult result = run_child(request.command);
  if (result.started && judge(request, folder.path(), std::move(baseline), result.status) &&
      result.status == 0) {
    result.status = static_cast<int>(request.options.exitcode);
  }
  return result;
}

}  // namespace

int launch(const LaunchRequest& request) {
  const ChildResult result = run_and_judge(request);
  if (result.signal != 0) die_of(result.signal);
  return result.status;
}

}  // namespace hipcheck
