// Stacks of optimised code from the HIP compiler.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(SourceLines);

void expect_frame(const Frame& frame, const std::string& function, const std::string& code) {
  const std::string source = "tests/programs/source_lines/inlined_upload.hip";
  EXPECT_TRUE(contains(frame.function, function)) << frame.function;
  EXPECT_TRUE(frame.file.ends_with(source)) << frame.file;
  EXPECT_EQ(frame.line, line_of(source, code));
}

TEST_P(SourceLines, IncludeInlinedFrames) {
  const CheckedRun run = runtime().check({"inlined_upload"});
  SCOPED_TRACE(run.transcript());
  const Finding finding = run.report.with_rule("copy-past-end").at(0);
  expect_frame(finding.stack.at(0), "copy_in", "hipMemcpy(");
  expect_frame(finding.stack.at(1), "upload(void*, unsigned long)", "copy_in(device");
  expect_frame(finding.stack.at(2), "main", "upload(device, 200)");
  expect_frame(finding.related.at(0).stack.at(0), "main", "hipMalloc(");
  EXPECT_TRUE(contains(run.err, "inlined_upload.hip:" + std::to_string(finding.stack[0].line)));
}

TEST_P(SourceLines, GiveWayToModuleAndOffset) {
  const CheckedRun run = runtime().check({"inlined_upload_without_lines"});
  SCOPED_TRACE(run.transcript());
  const Frame frame = run.report.with_rule("copy-past-end").at(0).stack.at(0);
  EXPECT_EQ(frame.function, "upload(void*, unsigned long)");
  EXPECT_EQ(frame.line, 0);
  EXPECT_TRUE(contains(run.err, "inlined_upload_without_lines+0x"));
}

}  // namespace
}  // namespace hipcheck::test
