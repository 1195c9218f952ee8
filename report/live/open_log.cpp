#include "report/live/open_log.h"

#include <fmt/core.h>

#include <ctime>

#include "report/live/events.h"
#include "report/live/settings.h"
#include "report/log/log_path.h"
#include "report/log/store.h"
#include "report/options/options.h"
#include "report/support/files.h"
#include "report/support/output.h"
#include "report/support/text.h"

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

// Returns the file's name, or nothing.
std::string move_log_to(const std::string& path, const ProcessIdentity& process) {
  std::string file;
  try {
    file = create_log_file(path, process);
    move_log_to_file(file);
    return file;
  } catch (const InputError& error) {
    if (!file.empty()) unlink(file.c_str());
    print_diagnostic(fmt::format("cannot write the log {}: {}. Checking goes on without it.", path,
                                 error.what()));
    return "";
  }
}

void tell_launcher(const std::string& file, const ProcessIdentity& process) {
  const std::string folder(launcher_folder());
  if (!is_directory(folder)) return;  // no launcher, or it is on another host or has ended
  if (file.empty()) {
    move_log_to(folder, process);
    return;
  }
  for (unsigned taken = 0;; ++taken) {
    const std::string link = fmt::format("{}/{}.{}", folder, process.pid, taken);
    if (symlink(file.c_str(), link.c_str()) == 0 || errno != EEXIST) return;
  }
}

}  // namespace

std::string open_log(std::span<const char* const> api_names) {
  const ProcessIdentity process = ProcessIdentity::of_this_process();
  fill_header(process, api_names);
  reserve_first_events();
  std::string file;
  if (!options().log_path.empty()) {
    file = move_log_to(absolute_path(expand_log_path(options().log_path, process)), process);
  }
  tell_launcher(file, process);
  return file;
}

}  // namespace hipcheck
