#include "tests/unit/report/made_run.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

#include "report/live/settings.h"
#include "report/log/mirror.h"
#include "report/options/parse.h"
#include "report/postmortem/log_file.h"

namespace hipcheck::test {

Outcome in_new_process(const std::string& options, const std::function<void()>& body) {
  const TempDir folder;
  const std::string errors = folder.write("stderr", "");
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(60);
    dup2(open(errors.c_str(), O_WRONLY | O_APPEND), STDERR_FILENO);
    setenv(kOptionsVariable, options.c_str(), 1);
    load_options();
    body();
    _exit(end_run(0));
  }
  int status = 0;
  waitpid(child, &status, 0);
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  return {.exit_code = signal != 0 ? 128 + signal : WEXITSTATUS(status),
          .signal = signal,
          .err = read_file(errors)};
}

void require(bool condition, int line) {
  if (condition) return;
  std::fprintf(stderr, "the requirement on line %d failed\n", line);
  _exit(1);
}

void begin() {
  static constexpr const char* kNames[] = {"", "hipMemcpy", "hipMalloc", "hipFree"};
  begin_run(kNames);
}

[[gnu::noinline]] StackId here() {
  const auto caller = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  return intern_stack({&caller, 1});
}

StackId made_stack(uintptr_t number) {
  const uintptr_t frames[] = {number + 1, 2, 3};
  return intern_stack(frames);
}

bool report_overrun(StackId stack, Severity severity) {
  return report({Rule::kCopyPastEnd, severity, kMemcpy, stack},
                [](Finding& finding) { finding.message = "writes past the end"; });
}

BlockRecord& add_block(BlockId id, uint64_t base, uint64_t size, StackId stack) {
  BlockRecord& block = block_table.at(id);
  block.base = base;
  block.size = size;
  block.allocated_at = stack;
  block.allocated_by = kMalloc;
  block.state = BlockState::kLive;
  save_to_log(Table::kBlocks, block);
  return block;
}

Merged::Merged(const std::string& path) {
  for (const std::string& log : find_logs({&path, 1})) builder.add(LogFile(log).view(), log);
  builder.read_histories();
  report = &builder.finish();
}

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace hipcheck::test
