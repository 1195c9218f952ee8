#include "tests/harness/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <system_error>

namespace hipcheck::test {
namespace {

std::string shell_word(const std::string& word) {
  std::string quoted = "'";
  for (char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

void redirect(int descriptor, const std::string& path, int flags) {
  const int opened = open(path.c_str(), flags, 0600);
  dup2(opened, descriptor);
  if (opened != descriptor) close(opened);
}

[[noreturn]] void become(const Command& command, const TempDir& output) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // its own group would outlive an interrupted test
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
  redirect(STDOUT_FILENO, output.file("out"), O_WRONLY | O_CREAT | O_APPEND);
  redirect(STDERR_FILENO, output.file("err"), O_WRONLY | O_CREAT | O_APPEND);
  for (const auto& [name, value] : command.env) setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> argv;
  argv.reserve(command.argv.size() + 1);
  for (const std::string& word : command.argv) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  if (command.directory.empty() || chdir(command.directory.c_str()) == 0)
    execvp(argv[0], argv.data());
  perror(argv[0]);
  _exit(127);
}

}  // namespace

std::string Command::shell_text() const {
  std::string text = "env";
  for (const auto& [name, value] : env) text += " " + name + "=" + shell_word(value);
  for (const std::string& word : argv) text += " " + shell_word(word);
  return text;
}

std::string Outcome::transcript() const {
  return "\n$ " + command + "\n" + out + err +
         (timed_out ? "[timed out]" : "[exit " + std::to_string(exit_code) + "]") + "\n";
}

Outcome run(const Command& command) {
  const TempDir output;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) become(command, output);

  Outcome outcome{.command = command.shell_text()};
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(command.timeout_seconds);
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (Clock::now() > deadline) {
      outcome.timed_out = true;
      kill(-child, SIGKILL);
    }
    usleep(1000);
  }
  outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  outcome.exit_code = outcome.signal ? 128 + outcome.signal : WEXITSTATUS(status);
  outcome.out = read_file(output.file("out"));
  outcome.err = read_file(output.file("err"));
  return outcome;
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "hipcheck-test-XXXXXX") {
  if (!mkdtemp(path_.data())) throw std::system_error(errno, std::generic_category(), path_);
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TempDir::write(const std::string& name, const std::string& text) const {
  std::ofstream(file(name)) << text;
  return file(name);
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw std::system_error(errno, std::generic_category(), path);
  return (std::ostringstream() << file.rdbuf()).str();
}

Strings files_in(const std::string& folder) {
  Strings paths;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    paths.push_back(entry.path());
  std::sort(paths.begin(), paths.end());
  return paths;
}

Strings split(const std::string& text, char separator) {
  Strings parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace hipcheck::test
