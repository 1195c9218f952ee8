// Writing logs and reading them back.
#include <gtest/gtest.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

#include "base/text.h"
#include "report/formats/explain.h"
#include "report/formats/formats.h"
#include "report/log/mirror.h"
#include "report/log/store.h"
#include "report/postmortem/log_file.h"
#include "tests/unit/report/made_run.h"

namespace hipcheck::test {
namespace {

constexpr const char* kFixture = HIPCHECK_SOURCE_DIR "/tests/fixtures/killed-format-1.log";

class Log : public testing::Test {
 protected:
  Outcome record(const std::function<void()>& body) {
    return in_new_process("log_path=" + path, body);
  }

  std::string explained(uint64_t address) const {
    Symboliser symboliser;
    return explain_address(address, {&path, 1}, symboliser, {});
  }

  std::string refusal(const std::string& contents) const {
    try {
      const LogFile log(folder.write("other", contents));
    } catch (const InputError& error) {
      return error.what();
    }
    return "accepted";
  }

  TempDir folder;
  std::string path = folder.file("log");
};

TEST_F(Log, InternsEachStackOnceOnAnyThread) {
  const Outcome run = record([] {
    begin();
    constexpr size_t kStacks = 20'000;
    std::array<std::vector<StackId>, 3> ids;
    std::vector<std::jthread> threads;
    threads.reserve(ids.size());
    for (std::vector<StackId>& own : ids) {
      threads.emplace_back([&] {
        while (own.size() < kStacks) own.push_back(made_stack(own.size()));
      });
    }
    threads.clear();
    require(ids[0] == ids[1] && ids[1] == ids[2]);
    record_library_unloaded();
    for (size_t i = 0; i < kStacks; ++i) {
      require(frames_of(ids[0][i])[0] == i + 1 && made_stack(i) == ids[0][i]);
    }
    const std::string long_text(300'000, 'x');
    require(text_of(intern_text(long_text)) == long_text && intern_text("") == 0);
    require(module_of(here(), 0).ends_with("/unit_report"));
  });
  EXPECT_EQ(run.exit_code, 0) << run.err;
}

TEST_F(Log, HoldsWhatCameBeforeTheRunAndSurvivesSigkill) {
  const Outcome run = record([] {
    const BlockRecord& early = add_block(1, 0x1000, 100, here());
    begin();
    require(early.size == 100);
    add_block(5000, 0x2000, 20, here());
    report_overrun(here());
    raise(SIGKILL);
  });
  ASSERT_EQ(run.signal, SIGKILL);
  const Merged merged(path);
  EXPECT_EQ(merged.report->summary.errors, 1U);
  EXPECT_FALSE(merged.report->summary.complete);
  const LoggedHistory& history = *merged.report->processes.at(0).history;
  EXPECT_EQ(history.live_bytes, 120U);
  EXPECT_TRUE(history.sites.at(0).place.stack.at(0)->file.ends_with("log_test.cpp"));
}

TEST_F(Log, IsSmallAndDoesNotGrowWithRepeats) {
  record([] {
    begin();
    for (int i = 0; i < 10'000; ++i) report_overrun(made_stack(1)), add_remark("again");
  });
  EXPECT_LE(std::filesystem::file_size(path), 64U << 10);
  EXPECT_EQ(Merged(path).report->summary.remarks.at("again"), 10'000U);
}

TEST_F(Log, NeverOverwritesAFile) {
  folder.write("log", "precious");
  record(begin);
  record(begin);
  EXPECT_EQ(read_file(path), "precious");
  EXPECT_EQ(Merged(folder.path()).report->processes.size(), 2U);
}

TEST_F(Log, MakesItsFolders) {
  path = folder.file("a/b/");
  record(begin);
  EXPECT_TRUE(Merged(path).report->summary.complete);
}

TEST_F(Log, ThatCannotBeWrittenGetsOneMessage) {
  path = folder.write("file", "") + "/log";
  const Outcome run = record([] { begin(), report_overrun(here()); });
  EXPECT_EQ(occurrences(run.err, "cannot write the log " + path + ": Not a directory"), 1U);
  EXPECT_EQ(run.exit_code, 86);
}

TEST_F(Log, ThatCannotGrowGetsOneMessageAndKeepsWhatItHas) {
  const Outcome run = record([] {
    const rlimit limit{100'000, 100'000};
    setrlimit(RLIMIT_FSIZE, &limit);
    begin();
    report_overrun(here());
    require(add_block(100'000, 0x1000, 8, here()).size == 8);
  });
  EXPECT_EQ(occurrences(run.err, "cannot grow"), 1U) << run.err;
  EXPECT_EQ(run.exit_code, 86);
  const Merged merged(path);
  EXPECT_EQ(merged.report->summary.errors, 1U);
  EXPECT_FALSE(merged.report->summary.complete);
}

TEST_F(Log, KeepsRoomForTheStacksOfHipCalls) {
  const Outcome run = record([] {
    begin();
    std::array<uintptr_t, 64> frames{};
    for (frames.back() = 1; frames.back() < 20'000; ++frames.back()) {
      require(intern_stack(frames, StackUse::kHostHeap) != 0);
    }
    require(frames_of(intern_stack(frames, StackUse::kHostHeap)).size() < frames.size());
    require(frames_of(intern_stack(frames)).size() == frames.size());
  });
  EXPECT_EQ(run.exit_code, 0) << run.err;
  EXPECT_TRUE(Merged(path).report->summary.complete);
}

TEST_F(Log, HasTheExactPeakOfOneThread) {
  const Outcome run = record([] {
    begin();
    std::mt19937 random(1);
    UsageMeter meter;
    int64_t level = 0;
    int64_t peak = 0;
    for (int i = 0; i < 100'000; ++i) {
      const int64_t change = std::max(static_cast<int64_t>(random() % 200'001) - 100'000, -level);
      meter.add(change);
      peak = std::max(peak, level += change);
      if (i % 30'000 == 0) usleep(100'000);  // so that intervals are joined
    }
    meter.flush();
    require(log_header().usage.peak == peak && log_header().usage.current == level);
  });
  ASSERT_EQ(run.exit_code, 0) << run.err;
  const Merged merged(path);
  const Process& process = merged.report->processes.at(0);
  const std::vector<MemoryInterval>& memory = process.history->memory;
  EXPECT_GT(process.history->interval_ms, 1U);
  EXPECT_EQ(std::ranges::max(memory, {}, &MemoryInterval::highest).highest, process.peak_bytes);
  EXPECT_EQ(memory.back().at_end, LogFile(path).view().header().usage.current);
}

TEST_F(Log, ExplainsAddressesAndPages) {
  record([] {
    begin();
    add_block(1, 0x10000, 0x1000, here());
    BlockRecord& freed = add_block(2, 0x20100, 64, here());
    freed.freed_by = kFree;
    freed.state = BlockState::kFreed;
    save_to_log(Table::kBlocks, freed);
    BlockRecord& array = add_block(3, 0x30000, 64, 0);
    array.kind = BlockKind::kArray;
    save_to_log(Table::kBlocks, array);
  });
  const std::pair<uint64_t, const char*> cases[] = {
      {0x10010, "is 16 bytes into a 4,096-byte device allocation on GPU 0 at 0x10000, still live"},
      {0x11000, "is the end of a 4,096-byte"},
      {0x20000, "is 256 bytes before a 64-byte"},
      {0x20100, "freed by hipFree"},
      {0x30001, "is in no allocation"},
      {0x8, "null"}};
  for (const auto& [address, part] : cases) {
    EXPECT_TRUE(contains(explained(address), part)) << explained(address);
  }
}

TEST_F(Log, MergesRanks) {
  for (const int rank : {7, 0, 2, 1, 3, 5}) {
    record([&] {
      setenv("SLURM_PROCID", std::to_string(rank).c_str(), 1);
      begin();
      if (rank != 5) report_overrun(here());
    });
  }
  const std::string text = as_text(*Merged(folder.path()).report, {});
  EXPECT_TRUE(contains(text, "in hipMemcpy on ranks 0-3, 7 (5 times)")) << text;
  EXPECT_TRUE(contains(text, "SUMMARY: 1 error,")) << text;
}

TEST_F(Log, AddsUpTheLeaksOfProcesses) {
  for (int i = 0; i < 3; ++i) {
    record([] {
      begin();
      report({Rule::kMemoryLeak, Severity::kError, kMalloc, here()}, [](Finding& leak) {
        leak.count = 2;
        leak.bytes = 500;
      });
    });
  }
  const std::string text = as_text(*Merged(folder.path()).report, {});
  EXPECT_EQ(occurrences(text, "total  1,500 bytes in 6 blocks, over all processes"), 1U) << text;
}

TEST_F(Log, OfAnotherKindIsRefusedWithTheCause) {
  std::string newer = read_file(kFixture);
  newer[offsetof(LogHeader, version)] = 9;
  EXPECT_TRUE(contains(refusal(newer), "has log format 9, and this hipcheck reads format 1"));
  EXPECT_TRUE(contains(refusal("==1== ERROR"), "is not a hipcheck log"));
  EXPECT_TRUE(contains(refusal(""), "is empty"));
  EXPECT_TRUE(contains(refusal(read_file(kFixture).substr(0, 99)), "ends within its header"));
}

TEST_F(Log, OfFormatOneStaysReadable) {
  const Merged merged(kFixture);
  const Report& report = *merged.report;
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].rule, "copy-past-end");
  EXPECT_EQ(report.findings[0].api, "hipMemcpy");
  EXPECT_EQ(report.findings[0].related.at(0).api, "hipMalloc");
  EXPECT_FALSE(report.summary.complete);
  const LoggedHistory& history = *report.processes.at(0).history;
  EXPECT_EQ(history.live_bytes, 4000U);
  EXPECT_EQ(history.recently_freed.at(0).size, 512U);
  EXPECT_TRUE(history.threads.at(0).calls.back().text.starts_with("hipMemcpy of 4,004 bytes"));
}

TEST_F(Log, ThatIsDamagedIsStillReported) {
  const std::string whole = read_file(kFixture);
  std::vector<size_t> used;
  for (size_t at = offsetof(LogHeader, pid); at < whole.size(); ++at) {
    if (whole[at] != 0 &&
        (at < kHeaderBytes || !std::islower(static_cast<unsigned char>(whole[at]))))
      used.push_back(at);
  }
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string damaged = whole;
    for (int i = 0; i < 200; ++i) {
      damaged[std::min(used[random() % used.size()] + random() % 4, whole.size() - 1)] =
          static_cast<char>(random());
    }
    const Merged merged(folder.write("log", damaged));
    EXPECT_TRUE(contains(as_text(*merged.report, {}), "SUMMARY")) << round;
    EXPECT_TRUE(as_json(*merged.report, {}).ends_with("}\n")) << round;
    EXPECT_NO_THROW(explained(0x7f0000001000)) << round;
  }
}

TEST_F(Log, ThatIsTornYieldsWhatItHolds) {
  const std::string whole = read_file(kFixture);
  uint64_t errors = 0;
  for (size_t bytes = sizeof(LogHeader); bytes < whole.size(); bytes += 997) {
    const Merged merged(folder.write("torn", whole.substr(0, bytes)));
    EXPECT_GE(merged.report->summary.errors, errors);
    errors = merged.report->summary.errors;
    EXPECT_TRUE(contains(as_text(*merged.report, {}), "did not finish"));
  }
  EXPECT_EQ(errors, 1U);
}

}  // namespace
}  // namespace hipcheck::test
