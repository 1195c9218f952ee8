// The only file that compiles spdlog, which stays private: the program may carry another.
#include "base/output.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <sys/stat.h>

#include <climits>
#include <mutex>
#include <tuple>

#include "base/errno_and_cancel_guard.h"
#include "base/files.h"
#include "base/per_process.h"
#include "base/text.h"

namespace hipcheck {
namespace {

// Describes the named file, or else `fd`.
bool identify(int fd, const char* name, struct statx& file) {
  return statx(fd, name, AT_EMPTY_PATH, STATX_TYPE | STATX_INO | STATX_BTIME, &file) == 0;
}

// Identifies the original stderr. A dup() of it would keep a pipe open after the program closed it,
// and the reader would never see EOF.
struct OriginalStderr {
  bool exists;
  struct statx identity;
  std::array<char, PATH_MAX> path;

  // A deleted file's inode number is soon reused, so the time of birth is compared too.
  bool is(int fd, const char* name) const {
    struct statx file{};
    const auto key = [](const struct statx& of) {
      return std::tuple(of.stx_dev_major, of.stx_dev_minor, of.stx_ino, of.stx_btime.tv_sec,
                        of.stx_btime.tv_nsec);
    };
    return identify(fd, name, file) && key(file) == key(identity);
  }

  bool is_writable_as(int fd) const {
    return is(fd, "") && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
  }
};

constinit OriginalStderr given{};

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
  const ErrnoAndCancelGuard guard;
  given.exists = identify(STDERR_FILENO, "", given.identity);
  const bool has_name = S_ISREG(given.identity.stx_mode) || S_ISCHR(given.identity.stx_mode);
  if (!has_name || readlink("/proc/self/fd/2", given.path.data(), PATH_MAX - 1) < 0) {
    given.path[0] = '\0';
  }
}

bool print_lines(std::string_view lines) noexcept {
  if (!given.exists) return false;
  const ErrnoAndCancelGuard guard;
  if (given.is_writable_as(STDERR_FILENO)) return write_all(STDERR_FILENO, lines);

  // Look for another descriptor of the same file: often stdout, or a test runner's saved copy.
  constexpr int kDescriptorsSearched = 1024;
  for (int fd = 0; fd < kDescriptorsSearched; ++fd) {
    if (given.is_writable_as(fd)) return write_all(fd, lines);
  }
  if (!given.is(AT_FDCWD, given.path.data())) return false;
  const Descriptor reopened(given.path.data(), O_WRONLY | O_APPEND | O_NOCTTY);
  return write_all(reopened.fd(), lines);
}

void print_diagnostic(std::string_view message) noexcept {
  const ErrnoAndCancelGuard guard;
  try {
    per_process<Diagnostics>().warn(printable(message));
  } catch (const std::bad_alloc&) {
    print_lines("hipcheck: out of memory; some of its output is missing\n");
  }
}

}  // namespace hipcheck
