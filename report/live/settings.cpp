#include "report/live/settings.h"

#include <fmt/core.h>
#include <sys/syscall.h>

#include "report/log/log_path.h"
#include "report/options/parse.h"
#include "report/support/files.h"
#include "report/support/output.h"
#include "report/support/spin_lock.h"
#include "report/support/text.h"
#include "report/support/undisturbed.h"

namespace hipcheck {
namespace {

// Copied, because programs change their environment and their folder.
struct Settings {
  std::string options_text;
  std::string log_path;
  std::string launcher_folder;
  Suppressions suppressions;
};

constinit const Settings* settings = nullptr;
constinit std::atomic<bool> loaded{false};
constinit SpinLock loading;

void read_settings(const char* text, const char* folder) {
  auto* read = new Settings{.options_text = text, .launcher_folder = folder};
  settings = read;
  Options parsed;
  parse_options(read->options_text, parsed);
  parsed.log_path = read->log_path = anchored_log_path(parsed.log_path);
  if (!parsed.suppressions.empty()) {
    read->suppressions =
        read_suppressions(suppressions_path(parsed.suppressions, link_target("/proc/self/exe")));
  }
  current_options = parsed;
  if (parsed.help) print_lines(options_help());
}

}  // namespace

void load_options() {
  if (loaded.load(std::memory_order_acquire)) return;
  const std::lock_guard hold(loading);
  if (loaded) return;
  const Undisturbed undisturbed;
  check_stderr_at_start();
  const char* text = std::getenv(kOptionsVariable);
  const char* folder = std::getenv(kLauncherFolderVariable);
  try {
    if (text || folder) read_settings(text ? text : "", folder ? folder : "");
  } catch (const InputError& error) {
    print_diagnostic(fmt::format("{}: {}", kOptionsVariable, error.what()));
    syscall(SYS_exit_group, kBadInputStatus);  // _exit is hooked, and would come back here
  }
  loaded = true;
}

const Suppressions& suppressions() {
  if (settings) return settings->suppressions;
  static const auto* const none = new Suppressions;
  return *none;
}

std::string_view launcher_folder() {
  return settings ? std::string_view(settings->launcher_folder) : "";
}

}  // namespace hipcheck
