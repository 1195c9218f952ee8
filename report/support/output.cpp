// The only file that compiles spdlog, which stays private: the program may carry another.
#include "report/support/output.h"

#include <fcntl.h>
#include <poll.h>
#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>
#include <unistd.h>

#include <csignal>

#include "report/support/function_ref.h"
#include "report/support/text.h"
#include "report/support/undisturbed.h"

namespace hipcheck {
namespace {

constinit bool started_without_stderr = false;

// Returns false if nobody reads the pipe any more.
bool write_to_stderr(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDERR_FILENO, text.data(), text.size()));
    if (written > 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else {
      return errno != EPIPE;
    }
  }
  return true;
}

// Unlike spdlog's own, this sink avoids the program's FILE and never raises SIGPIPE.
class StderrSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 public:
  explicit StderrSink(const char* pattern)
      : base_sink(std::make_unique<spdlog::pattern_formatter>(
            pattern, spdlog::pattern_time_type::utc, "")) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t text;
    formatter_->format(message, text);

    sigset_t broken_pipe;
    sigset_t mask;
    sigset_t pending;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &mask);
    sigpending(&pending);
    if (!write_to_stderr({text.data(), text.size()}) && !sigismember(&pending, SIGPIPE)) {
      const timespec at_once{};
      sigtimedwait(&broken_pipe, nullptr, &at_once);
    }
    pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  }
  void flush_() override {}
};

// A logger for each message leaves no lock or state to mend after fork or at exit.
void print(const char* pattern, FunctionRef<std::string()> text) noexcept {
  if (started_without_stderr) return;
  const Undisturbed undisturbed;
  try {
    spdlog::logger("hipcheck", std::make_shared<StderrSink>(pattern))
        .log(spdlog::level::warn, spdlog::string_view_t(text()));
  } catch (const std::bad_alloc&) {
    write_to_stderr("hipcheck: out of memory; some of its output is missing\n");
  }
}

}  // namespace

void check_stderr_at_start() {
  const Undisturbed undisturbed;
  started_without_stderr = fcntl(STDERR_FILENO, F_GETFD) < 0;
}

void print_lines(std::string_view lines) noexcept {
  print("%v", [&] { return std::string(lines); });
}

void print_diagnostic(std::string_view message) noexcept {
  print("==%P== %n: %v\n", [&] { return printable(message); });
}

}  // namespace hipcheck
