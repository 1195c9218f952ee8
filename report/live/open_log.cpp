#include "report/live/open_log.h"

#include <fmt/core.h>

#include <ctime>

#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "report/live/events.h"
#include "report/live/settings.h"
#include "report/log/log_path.h"
#include "report/log/mirror.h"
#include "report/log/store.h"
#include "report/options/options.h"

namespace hipcheck {
namespace {

void fill_header(const ProcessIdentity& process, std::span<const char* const> api_names) {
  std::vector<TextId> names;
  for (const char* name : api_names) names.push_back(intern_text(name ? name : ""));
  LogHeader& header = log_header();
  header.magic = kLogMagic;
  header.version = kLogVersion;
  header.pid = process.pid;
  header.rank = process.rank;
  header.host = intern_text(process.host);
  header.program = intern_text(link_target("/proc/self/exe"));
  header.api_names = intern_list(names);
  header.started = std::time(nullptr);
}

// Returns the file's name. Throws InputError.
std::string mirror_log_at(const std::string& path, const ProcessIdentity& process) {
  const std::string file = create_log_file(path, process);
  try {
    mirror_log_in(file);
  } catch (const InputError&) {
    unlink(file.c_str());
    throw;
  }
  return file;
}

// A hard link stays good when the job moves or deletes its logs.
void link_into(const std::string& folder, const std::string& file, int32_t pid) {
  for (unsigned taken = 0;; ++taken) {
    const std::string name = fmt::format("{}/{}.{}", folder, pid, taken);
    if (link(file.c_str(), name.c_str()) == 0 || symlink(file.c_str(), name.c_str()) == 0 ||
        errno != EEXIST) {
      return;
    }
  }
}

// Without log_path, the log goes in the folder of the outermost launcher, which lives longest.
void share_with_launchers(std::string file, const ProcessIdentity& process) {
  for (const LauncherAddress& launcher : launchers()) {
    if (!file.empty()) {
      link_into(launcher.folder, file, process.pid);
    } else if (is_directory(launcher.folder)) {
      try {
        file = mirror_log_at(launcher.folder, process);
      } catch (const InputError&) {
        continue;  // the launcher will report the missing log
      }
    }
  }
  tell_launchers_of_run();
}

}  // namespace

std::string open_log(std::span<const char* const> api_names) {
  const ProcessIdentity process = ProcessIdentity::of_this_process();
  fill_header(process, api_names);
  reserve_first_events();
  std::string file;
  if (!options().log_path.empty()) {
    const std::string path = absolute_path(expand_log_path(options().log_path, process));
    try {
      file = mirror_log_at(path, process);
    } catch (const InputError& error) {
      print_diagnostic(fmt::format("cannot write the log {}: {}. Checking goes on without it.",
                                   path, error.what()));
    }
  }
  share_with_launchers(file, process);
  return file;
}

}  // namespace hipcheck
