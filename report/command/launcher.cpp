// Runs a program and its children under the library.
#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"
#include "report/command/child.h"
#include "report/command/commands.h"
#include "report/command/verdict.h"
#include "report/live/inherited_options.h"
#include "report/options/parse.h"

namespace hipcheck {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibraryName = "libhipcheck.so";

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(temporary_directory() + "/hipcheck-XXXXXX") {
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
    // Drop any other copy of hipcheck, which would check every call a second time.
    if (other.find(' ') != other.npos || base_name(other) != kLibraryName)
      library.append(":").append(other);
  }
  setenv("LD_PRELOAD", library.c_str(), 1);
}

// Adds this launcher to the environment's list. Returns its number; the outermost is 1.
uint8_t join_launchers(const LauncherAddress& own) {
  const char* outer = std::getenv(kLaunchersVariable);
  const std::string lines = (outer ? outer : "") + own.line();
  setenv(kLaunchersVariable, lines.c_str(), 1);
  return parse_launchers(lines).size();
}

ChildResult run_and_judge(const LaunchRequest& request) {
  Baseline baseline;
  if (!request.baseline.empty()) baseline = read_baseline(request.baseline, {});
  if (!request.ctest_log.empty()) write_file(request.ctest_log, "");
  const TemporaryFolder folder;
  const InheritedOptions for_children(request.options, request.command[0], folder.path());
  setenv(kOptionsVariable, options_text(for_children.options()).c_str(), 1);
  preload_library(folder);
  Inbox inbox(folder.path(), baseline);
  const uint8_t number = join_launchers(inbox.address());

  ChildResult result = run_child(request.command, inbox);
  inbox.close();
  if (result.started && judge_job(request, inbox, std::move(baseline), number, result.status) &&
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
