// Runs of the reporting code, each in a process of its own because its state is global.
#pragma once
#include <functional>
#include <string>

#include "intercept/runtime/hsa.h"
#include "report/live/run.h"
#include "report/log/log.h"
#include "report/postmortem/report.h"
#include "tests/harness/process.h"

namespace hipcheck::test {

enum Api : ApiId { kNoApi, kMemcpy, kMalloc, kFree };

// Forks, loads `options`, runs `body` and exits with end_run(0). Stdout is not captured.
Outcome in_new_process(const std::string& options, const std::function<void()>& body);

// In such a process: ends it with a message unless `condition` holds.
void require(bool condition, int line = __builtin_LINE());

void begin();

// A stack of the caller's line alone.
StackId here();
// A stack in no module; different numbers give different stacks.
StackId made_stack(uintptr_t number);

bool report_overrun(StackId stack, Severity severity = Severity::kError);

BlockRecord& add_block(BlockId id, uint64_t base, uint64_t size, StackId stack);

// The logs at a path, merged.
struct Merged {
  explicit Merged(const std::string& path);
  ReportBuilder builder;
  const Report* report;
};

size_t occurrences(const std::string& text, const std::string& part);

}  // namespace hipcheck::test
