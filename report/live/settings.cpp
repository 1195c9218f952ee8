#include "report/live/settings.h"

#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <mutex>

#include "base/errno_and_cancel_guard.h"
#include "base/files.h"
#include "base/output.h"
#include "base/spin_lock.h"
#include "base/text.h"
#include "report/live/inherited_options.h"
#include "report/options/parse.h"

namespace hipcheck {
namespace {

// Copied, because programs change their environment and their folder.
struct Settings {
  std::string options_text;
  std::vector<LauncherAddress> launchers;
  std::optional<InheritedOptions> handed_down;
};

constinit const Settings* settings = nullptr;
constinit std::atomic<bool> loaded{false};
constinit SpinLock loading;

// Edits environ in place: shells and some language runtimes miss a setenv made this early.
void replace_options_variable(const std::string& text) {
  const std::string name = std::string(kOptionsVariable) + '=';
  for (char** entry = environ; *entry; ++entry) {
    if (std::string_view(*entry).starts_with(name)) *entry = (new std::string(name + text))->data();
  }
}

void read_settings(const char* text, const char* launcher_lines) {
  auto* read = new Settings{text, parse_launchers(launcher_lines)};
  settings = read;
  Options given;
  parse_options(read->options_text, given);
  current_options = read->handed_down.emplace(given, link_target("/proc/self/exe")).options();
  if (given.log_path != options().log_path || given.suppressions != options().suppressions) {
    replace_options_variable(options_text(options()));
  }
  if (given.help) print_lines(options_help());
}

}  // namespace

void load_options() {
  if (loaded.load(std::memory_order_acquire)) return;
  const std::lock_guard hold(loading);
  if (loaded) return;
  const ErrnoAndCancelGuard guard;
  remember_stderr();
  const char* text = std::getenv(kOptionsVariable);
  const char* launcher_lines = std::getenv(kLaunchersVariable);
  try {
    if (text || launcher_lines) {
      read_settings(text ? text : "", launcher_lines ? launcher_lines : "");
    }
  } catch (const InputError& error) {
    print_diagnostic(fmt::format("{}: {}", kOptionsVariable, error.what()));
    syscall(SYS_exit_group, kBadInputStatus);  // _exit is hooked, and would come back here
  }
  loaded = true;
}

const Suppressions& suppressions() {
  static constinit const Suppressions* parsed = nullptr;
  if (!parsed) parsed = new Suppressions(inherited_suppressions(options().suppressions));
  return *parsed;
}

std::span<const LauncherAddress> launchers() {
  return settings ? settings->launchers : std::span<const LauncherAddress>();
}

}  // namespace hipcheck
