// The only file that compiles spdlog, which stays private: the program may carry another.
#include "base/output.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/stat.h>

#include <climits>
#include <mutex>

#include "base/files.h"
#include "base/per_process.h"
#include "base/text.h"
#include "base/undisturbed.h"

namespace hipcheck {
namespace {

// Identifies the original stderr. A dup() of it would keep a pipe open after the program closed it,
// and the reader would never see EOF.
struct GivenStderr {
  bool exists;
  dev_t device;
  ino_t inode;
  std::array<char, PATH_MAX> path;

  bool is(const struct stat& file) const { return file.st_dev == device && file.st_ino == inode; }

  bool is_writable_as(int fd) const {
    struct stat file{};
    return fstat(fd, &file) == 0 && is(file) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
  }
};

constinit GivenStderr given{};

// spdlog's stderr sink would go through the program's stdio stream.
class StderrSink : public spdlog::sinks::base_sink<std::recursive_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t text;
    formatter_->format(message, text);
    print_lines({text.data(), text.size()});
  }
  void flush_() override {}
};

struct Diagnostics : spdlog::logger {
  Diagnostics() : logger("hipcheck", std::make_shared<StderrSink>()) {
    // Local time would read the time zone's file.
    set_pattern("==%P== %n: %v", spdlog::pattern_time_type::utc);
  }
};

}  // namespace

void remember_stderr() {
  const Undisturbed undisturbed;
  struct stat file{};
  given.exists = fstat(STDERR_FILENO, &file) == 0;
  given.device = file.st_dev;
  given.inode = file.st_ino;
  const bool has_name = S_ISREG(file.st_mode) || S_ISCHR(file.st_mode);
  if (!has_name || readlink("/proc/self/fd/2", given.path.data(), PATH_MAX - 1) < 0) {
    given.path[0] = '\0';
  }
}

bool print_lines(std::string_view lines) noexcept {
  if (!given.exists) return false;
  const Undisturbed undisturbed;
  if (given.is_writable_as(STDERR_FILENO)) return write_all(STDERR_FILENO, lines);

  // Look for another descriptor of the same file: often stdout, or a test runner's saved copy.
  constexpr int kDescriptorsSearched = 1024;
  for (int fd = 0; fd < kDescriptorsSearched; ++fd) {
    if (given.is_writable_as(fd)) return write_all(fd, lines);
  }
  if (struct stat file{}; stat(given.path.data(), &file) != 0 || !given.is(file)) return false;
  const Descriptor reopened(given.path.data(), O_WRONLY | O_APPEND | O_NOCTTY);
  return write_all(reopened.fd(), lines);
}

void print_diagnostic(std::string_view message) noexcept {
  const Undisturbed undisturbed;
  try {
    per_process<Diagnostics>().warn(printable(message));
  } catch (const std::bad_alloc&) {
    print_lines("hipcheck: out of memory; some of its output is missing\n");
  }
}

}  // namespace hipcheck
