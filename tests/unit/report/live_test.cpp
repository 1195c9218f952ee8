// Reporting inside a running process.
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "base/files.h"
#include "base/output.h"
#include "tests/unit/report/made_run.h"

namespace hipcheck::test {
namespace {

void one_error() {
  begin();
  report_overrun(here());
}

TEST(Live, PrintsAFindingInFull) {
  const int line = __LINE__ + 3;
  const Outcome run = in_new_process("strip_path_prefix=/unit/", [] {
    begin();
    const StackId stack = here();
    add_thread_record().calls = 1200;
    report({Rule::kCopyPastEnd, Severity::kError, kMemcpy, stack}, [&](Finding& finding) {
      finding.message = "writes past\x1b the end";
      finding.details = {{"needs", "8 bytes"}, {"dst", "is short"}};
      finding.related = {{"allocated", kMalloc, stack, "dst"}};
    });
  });
  const Strings lines = split(run.err, '\n');
  ASSERT_GE(lines.size(), 8U) << run.err;
  EXPECT_TRUE(lines[0].ends_with("== ERROR out-of-bounds [copy-past-end] in hipMemcpy"));
  EXPECT_EQ(lines[1], "  writes past\\x1b the end");
  EXPECT_EQ(lines[2], "    needs  8 bytes");
  EXPECT_EQ(lines[3], "    dst    is short");
  EXPECT_TRUE(lines[4].starts_with("    #0 hipcheck::test::")) << lines[4];
  EXPECT_TRUE(lines[4].ends_with("  report/live_test.cpp:" + std::to_string(line))) << lines[4];
  EXPECT_EQ(lines[5], "  dst allocated by hipMalloc at");
  EXPECT_TRUE(lines[7].ends_with("SUMMARY: 1 error, 0 warnings, 0 notes; 1,200 HIP calls checked"));
  EXPECT_EQ(run.exit_code, 86);
}

TEST(Live, SaysNothingIfNoRunBegan) {
  const Outcome run = in_new_process("", [] { here(); });
  EXPECT_EQ(run.err, "");
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(in_new_process("require_calls=1", [] {}).exit_code, 86);
}

TEST(Live, DescribesARepeatOnceAndCountsItOnEveryThread) {
  const Outcome run = in_new_process("", [] {
    begin();
    const FindingKey key{Rule::kFreedTwice, Severity::kError, kFree, here()};
    require(report(key, [](Finding&) {}));
    std::vector<std::jthread> threads(4);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (int i = 0; i < 1000; ++i) require(report(key, [](Finding&) { require(false); }));
      });
    }
  });
  EXPECT_EQ(occurrences(run.err, "ERROR"), 1U);
  EXPECT_TRUE(contains(run.err, "repeated: freed-twice in hipFree (4,001 times)")) << run.err;
}

TEST(Live, FoldsCopiesOfOneSourceLine) {
#define TWICE(statement) statement, statement
  const Outcome run = in_new_process("", [] { begin(), TWICE(report_overrun(here())); });
  EXPECT_EQ(occurrences(run.err, "ERROR"), 1U) << run.err;
  EXPECT_TRUE(contains(run.err, "(2 times)")) << run.err;
}

TEST(Live, WarningsAndNotesDoNotUseUpTheErrorsPrintLimit) {
  const Outcome run = in_new_process("print_limit=2", [] {
    begin();
    for (int i = 0; i < 5; ++i) report_overrun(made_stack(i), Severity::kWarning);
    report_overrun(here(), Severity::kNote);
    report_overrun(here());
  });
  EXPECT_EQ(occurrences(run.err, "WARNING"), 2U);
  EXPECT_EQ(occurrences(run.err, "NOTE"), 0U);
  EXPECT_EQ(occurrences(run.err, "ERROR"), 1U);
  EXPECT_TRUE(contains(run.err, "1 error, 5 warnings, 1 note")) << run.err;
  EXPECT_TRUE(contains(run.err, "3 findings not printed")) << run.err;
}

TEST(Live, CountsTheHitsOfSuppressions) {
  const TempDir folder;
  const std::string file = folder.write("s", "out-of-bounds:one_error\nleak:nothing\n");
  const Outcome run =
      in_new_process("on_error=abort:print_suppressions=1:suppressions=" + file, one_error);
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_TRUE(contains(run.err, "0 errors, 0 warnings, 0 notes, 1 suppressed"));
  EXPECT_TRUE(contains(run.err, "suppression out-of-bounds:one_error hid 1 finding"));
  EXPECT_TRUE(contains(run.err, "unused suppression leak:nothing"));
}

TEST(Live, StopsOnAMissingSuppressionsFile) {
  const Outcome run = in_new_process("suppressions=/no/such", one_error);
  EXPECT_EQ(run.exit_code, 2);
  EXPECT_TRUE(contains(run.err, "cannot read /no/such: No such file")) << run.err;
}

TEST(Live, OnlyRankZeroSaysThatItIsClean) {
  const auto as_rank = [](const char* rank, void (*body)()) {
    return in_new_process("", [=] { setenv("OMPI_COMM_WORLD_RANK", rank, 1), body(); }).err;
  };
  EXPECT_TRUE(contains(as_rank("0", begin), "SUMMARY"));
  EXPECT_EQ(as_rank("1", begin), "");
  EXPECT_TRUE(contains(as_rank("1", one_error), "in hipMemcpy on rank 1"));
}

TEST(Live, SaysOnceThatItIsIncomplete) {
  const Outcome run = in_new_process("", [] {
    begin();
    mark_incomplete("first");
    mark_incomplete("second");
  });
  EXPECT_EQ(occurrences(run.err, "hipcheck: checking is incomplete: first"), 1U);
  EXPECT_FALSE(contains(run.err, "second"));
}

TEST(Live, KeepsErrnoAndRaisesNoSignalWhenNobodyReads) {
  const TempDir folder;
  const Outcome run = in_new_process("log_path=" + folder.path(), [] {
    int ends[2];
    require(pipe(ends) == 0);
    dup2(ends[1], STDERR_FILENO);
    remember_stderr();
    close(ends[0]);
    std::signal(SIGPIPE, SIG_DFL);
    errno = EDOM;
    one_error();
    require(errno == EDOM);
  });
  EXPECT_EQ(run.exit_code, 86);
}

TEST(Live, HoldsNoDescriptor) {
  const TempDir folder;
  const Outcome run = in_new_process("log_path=" + folder.path(), [] {
    const int before = dup(0);
    close(before);
    one_error();
    require(dup(0) == before);
  });
  EXPECT_EQ(run.exit_code, 86) << run.err;
}

TEST(Live, ReportsFromTheSmallestThreadStack) {
  const Outcome run = in_new_process("", [] {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_t thread{};
    const auto body = [](void*) -> void* { return one_error(), nullptr; };
    require(pthread_create(&thread, &attributes, body, nullptr) == 0);
    pthread_join(thread, nullptr);
  });
  EXPECT_EQ(run.exit_code, 86);
  EXPECT_TRUE(contains(run.err, "live_test.cpp:")) << run.err;
}

int status_of_fork(const std::function<void()>& child_body) {
  reporting_before_fork();
  const pid_t child = fork();
  reporting_after_fork(child == 0);
  if (child == 0) {
    child_body();
    _exit(end_run(0));
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

TEST(Live, AForkedChildKeepsIdsAndNothingElse) {
  const TempDir folder;
  const Outcome run = in_new_process("log_path=" + folder.file("log"), [] {
    one_error();
    const TextId text = intern_text("kept");
    const StackId stack = here();
    add_block(1, 0x1000, 64, stack);
    require(status_of_fork([] { require(!run_has_begun()); }) == 0);
    require(status_of_fork([&] {
              require(text_of(text) == "kept" && block_table[1].size == 0);
              intern_text("only in the child");
              add_block(1, 0x2000, 32, stack);
              begin();
              report_overrun(stack, Severity::kWarning);
            }) == 0);
    require(block_table[1].size == 64);
  });
  ASSERT_EQ(run.exit_code, 86) << run.err;
  const Strings logs = files_in(folder.path());
  ASSERT_EQ(logs.size(), 2U);
  EXPECT_FALSE(contains(read_file(logs[0]), "only in the child"));
  const Merged parent(logs[0]);
  const Merged child(logs[1]);
  EXPECT_EQ(parent.report->summary.warnings + child.report->summary.errors, 0U);
  ASSERT_EQ(child.report->findings.size(), 1U);
  EXPECT_TRUE(child.report->findings[0].stack.at(0)->file.ends_with("live_test.cpp"));
}

TEST(Live, ForksWhileOtherThreadsRecord) {
  const Outcome run = in_new_process("", [] {
    begin();
    const std::jthread busy([](const std::stop_token& stop) {
      for (uintptr_t i = 0; !stop.stop_requested(); ++i) {
        report_overrun(made_stack(i % 50'000), Severity::kNote);
      }
    });
    for (int i = 0; i < 20; ++i) {
      require(status_of_fork([] { begin(), report_overrun(here(), Severity::kNote); }) == 0);
    }
  });
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

}  // namespace
}  // namespace hipcheck::test
