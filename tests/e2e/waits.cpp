// Which calls make the host wait: what each runtime does, against what hipcheck believes of it.
// tests/programs/waits lists the cases.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Waits);

constexpr size_t kMostShown = 100;
constexpr const char* kNoWait = "no wait";

using Answers = std::map<std::string, std::string>;  // by case

Command waits(const Runtime& runtime, const std::string& mode) {
  Command command = runtime.command({"waits", mode}, {{"SOFTHSA_DEVICES", "2"}});
  command.timeout_seconds = 120;
  return command;
}

// All of a transcript would be thousands of lines.
std::string ending(const Outcome& outcome) {
  const auto last = [](const std::string& text) {
    return text.substr(text.size() - std::min<size_t>(text.size(), 2000));
  };
  return outcome.command + "\n" + last(outcome.out) + last(outcome.err);
}

Answers measurements_in(const std::string& output) {
  Answers measured;
  for (const std::string& line : split(output, '\n'))
    if (const Strings fields = split(line, '\t'); fields.size() == 2)
      measured[fields[0]] = fields[1];
  return measured;
}

// What hipcheck says to work that conflicts with work from before the call shows what it believes.
Answers beliefs_in(const std::string& output) {
  const std::string begin = "@begin ";
  Answers believed;
  std::string* belief = nullptr;
  for (const std::string& line : split(output, '\n')) {
    if (line.starts_with(begin))
      belief = &(believed[line.substr(begin.size())] = "a promised wait");
    else if (line == "@end")
      belief = nullptr;
    else if (belief && contains(line, "[incidental-wait]"))
      *belief = "an incidental wait";
    else if (belief && contains(line, "[unordered-access]"))
      *belief = kNoWait;
  }
  return believed;
}

TEST_P(Waits, AreAsHipcheckBelieves) {
  if (runtime().device.empty()) GTEST_SKIP() << "only the CPU device can be held back";
  const Outcome bare = run(waits(runtime(), "measure"));
  ASSERT_EQ(bare.exit_code, 0) << ending(bare);
  const Answers measured = measurements_in(bare.out);
  ASSERT_EQ(measured.at("nothing - while null"), "returns");
  ASSERT_EQ(measured.at("hipDeviceSynchronize - while null"), "waits");

  Command command = waits(runtime(), "provoke");
  command.env["LD_PRELOAD"] = preload_library() + ":" + command.env["LD_PRELOAD"];
  command.env["HIPCHECK_OPTIONS"] = "print_limit=0:show_notes=1:detect_leaks=0:exitcode=0";
  const Outcome checked = run(command);
  ASSERT_EQ(checked.exit_code, 0) << ending(checked);
  const Answers believed = beliefs_in(checked.err);
  ASSERT_EQ(believed.size(), measured.size());

  size_t wrong = 0;
  std::string shown;
  for (const auto& [name, answer] : measured) {
    const std::string& belief = believed.at(name);
    if (answer == "refused" || (answer == "returns") == (belief == kNoWait)) continue;
    if (++wrong <= kMostShown)
      shown += name + ": it " + answer + ", but hipcheck believes in " + belief + "\n";
  }
  EXPECT_EQ(wrong, 0U) << "of " << measured.size() << " cases, among them:\n"
                       << shown << "To see all that was measured:\n"
                       << bare.command;
}

}  // namespace
}  // namespace hipcheck::test
