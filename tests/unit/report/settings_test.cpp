// What users write: options, log paths and suppressions.
#include <fnmatch.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "base/files.h"
#include "base/text.h"
#include "intercept/abi/basics.h"
#include "report/findings/suppressions.h"
#include "report/formats/explain.h"
#include "report/log/log_path.h"
#include "report/manual/reference.h"
#include "report/manual/rule_pages.h"
#include "report/options/parse.h"

namespace hipcheck {
namespace {

Options parsed(std::string_view text) {
  Options options;
  parse_options(text, options);
  return options;
}

template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string text_of_letters(const std::string& letters) {
  return *rc::gen::resize(8, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
}

TEST(Options, TakeEveryType) {
  const Options options = parsed("deep=1:races=0:exitcode=3:on_error=abort:log_path=a b,c/%p");
  EXPECT_TRUE(options.deep);
  EXPECT_FALSE(options.races);
  EXPECT_EQ(options.exitcode, 3U);
  EXPECT_EQ(options.on_error, OnError::kAbort);
  EXPECT_EQ(options.log_path, "a b,c/%p");
  for (const char* text : {"log_path=a b exitcode=3 deep", "log_path=a b,exitcode=3,deep",
                           "log_path=a b, deep; exitcode = 3", "log_path='a b' deep\texitcode=3"}) {
    EXPECT_EQ(options_text(parsed(text)), "log_path=a b:exitcode=3:deep=1") << text;
  }
}

TEST(Options, AllowOtherSpellings) {
  for (const char* text : {" Detect-Leaks = No : deep ", "detect_leaks=false,deep=on\r\n",
                           "::detect_leaks=0 deep=TRUE:", "detect_leaks='0':deep=\"1\""}) {
    EXPECT_EQ(options_text(parsed(text)), "detect_leaks=0:deep=1") << text;
  }
}

TEST(Options, NameTheMistakeAndTheNearestChoice) {
  const std::pair<const char*, const char*> cases[] = {
      {"log_pth=x", "unknown option 'log_pth'; did you mean 'log_path'?"},
      {"leaks=0", "unknown option 'leaks'; did you mean 'detect_leaks'?"},
      {"on_error=abrot",
       "bad value 'abrot' for on_error: expected continue|refuse|abort; did you mean 'abort'?"},
      {"exitcode=256", "bad value '256' for exitcode: expected 0..255"},
      {"exitcode=-1", "bad value '-1' for exitcode: expected 0..255"},
      {"num_callers=8x", "bad value '8x' for num_callers: expected 1..128"},
      {"guard_alignment=24", "bad value '24' for guard_alignment: expected 1|2|4|..|4096"},
      {"log_path=x exitcod=3", "unknown option 'exitcod'; did you mean 'exitcode'?"},
      {"log_path", "log_path needs a value: log_path=PATH"},
      {"log_path='x", "the value of log_path has no closing quote"}};
  for (const auto& each : cases) EXPECT_EQ(refusal([&] { parsed(each.first); }), each.second);
}

TEST(Options, SurviveBeingPassedToAChild) {
  EXPECT_TRUE(rc::check([] {
    const std::string path = text_of_letters("a :,'=\n");
    Options options;
    options.log_path = path;
    options.deep = true;
    const std::string text = options_text(options);
    RC_ASSERT(std::string(parsed(text).log_path) == path);
    RC_ASSERT(parsed(text).deep);
  }));
}

TEST(LogPath, ExpandsEachPlaceholder) {
  setenv("HIPCHECK_TEST_JOB", "j7", 1);
  EXPECT_EQ(expand_log_path("%h/%q{HIPCHECK_TEST_JOB}.%r.%p.%%p", {41, 3, "n1"}), "n1/j7.3.41.%p");
  EXPECT_EQ(expand_log_path("%r", {41, -1, ""}), "0");
  for (const char* bad : {"%x", "a%", "%q{A", "%q"}) {
    EXPECT_THROW(expand_log_path(bad, {}), InputError) << bad;
  }
}

TEST(Suppressions, AreReadAsPeopleSaveThem) {
  const Suppressions read = parse_suppressions(
      "\xef\xbb\xbf# known\r\n\r\n  Leak : ns::make  # why\r\nCOPY_PAST_END:{lambda()#1}\r\n*:a",
      "f");
  ASSERT_EQ(read.size(), 3U);
  EXPECT_EQ(read[0].text(), "leak:ns::make");
  EXPECT_EQ(read[1].text(), "copy-past-end:{lambda()#1}");
  EXPECT_EQ(read[2].text(), "*:a");
}

TEST(Suppressions, NameABadLine) {
  const auto refused = [](std::string_view text) {
    return refusal([&] { parse_suppressions(text, "f"); });
  };
  EXPECT_EQ(refused("\nlaek:x"),
            "f:2: 'laek' is no rule or kind; did you mean 'leak'? (the line is 'laek:x')");
  EXPECT_EQ(refused("make"), "f:1: expected rule-or-kind:pattern (the line is 'make')");
  EXPECT_EQ(refused("leak:"),
            "f:1: the pattern is missing; * matches everything (the line is 'leak:')");
  EXPECT_EQ(refused({"\xff\xfel\0e\0", 6}), "f is binary or UTF-16; save it as UTF-8 text");
}

TEST(Suppressions, MatchAsFnmatchDoes) {
  EXPECT_TRUE(rc::check([] {
    const std::string middle = text_of_letters("ab*");
    const std::string text = text_of_letters("ab");
    const bool start = *rc::gen::arbitrary<bool>();
    const bool end = *rc::gen::arbitrary<bool>();
    const std::string glob = (start ? "" : "*") + middle + (end ? "" : "*");
    RC_ASSERT(matches_pattern((start ? "^" : "") + middle + (end ? "$" : ""), text) ==
              (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
  }));
}

TEST(Suppressions, MatchByScopeAndByAnyPlace) {
  const Frame call{"upload(int)", "/src/image.cpp", 88, 0, "/bin/app"};
  const Frame allocation{"make()", "/src/pool.cpp", 4, 0, "/lib/libpool.so"};
  const ResolvedFinding finding{.rule = "copy-past-end",
                                .kind = "out-of-bounds",
                                .api = "hipMemcpy",
                                .stack = {&call},
                                .related = {{.stack = {&allocation}}}};
  const auto is_guard_zone = [&](const char* line) {
    return find_suppression(parse_suppressions(line, ""), finding) != nullptr;
  };
  for (const char* line : {"copy-past-end:upload", "out-of-bounds:image.cpp", "*:libpool.so$",
                           "*:^hipMemcpy$", "*:image.cpp:88$"}) {
    EXPECT_TRUE(is_guard_zone(line)) << line;
  }
  for (const char* line :
       {"leak:upload", "fill-past-end:*", "*:^pload", "*:image.cpp:8$", "*:88"}) {
    EXPECT_FALSE(is_guard_zone(line)) << line;
  }
}

TEST(Suppressions, ThatAreGeneratedMatchTheirFinding) {
  EXPECT_TRUE(rc::check([] {
    const Frame frame{text_of_letters("a:# *^$\"\n"), "", 0, 0, "/bin/" + text_of_letters("a# ")};
    const ResolvedFinding finding{.rule = "memory-leak", .stack = {&frame}};
    const Suppressions generated = parse_suppressions(suppression_for(finding), "");
    RC_ASSERT(find_suppression(generated, finding) == generated.data());
  }));
}

TEST(Address, IsReadAloneOrFromAFaultMessage) {
  for (const char* text : {"0x7f00c0de0000", "7F00C0DE0000", " 0X7f00c0de0000. ",
                           "Memory access fault by GPU node-1 (Agent handle: 0x55d0) on address "
                           "0x7f00c0de0000. Reason: Page not present or supervisor privilege."}) {
    EXPECT_EQ(parse_address(text), 0x7f00c0de0000U) << text;
  }
  for (const char* text : {"", "0x", "logs/", "0x10000000000000000"}) {
    EXPECT_THROW(parse_address(text), InputError) << text;
  }
}

TEST(Manual, ExplainsEveryRule) {
  for (const RuleInfo& rule : all_rules()) {
    const auto& [explanation, example, fix] = rule_page(rule);
    EXPECT_FALSE(explanation.empty() || example.empty() || fix.empty()) << rule.id;
    EXPECT_EQ(find_rule(rule.id), &rule) << rule.id << " is in the table twice";
    EXPECT_TRUE(rule_pages_text(rule.id).starts_with(rule.id));
  }
}

TEST(Manual, IsCurrent) {
  for (const auto& [path, text] : reference_pages()) {
    EXPECT_TRUE(read_file(HIPCHECK_SOURCE_DIR "/" + path, 1 << 20) == text)
        << path << " is out of date; run scripts/update-docs";
  }
}

}  // namespace
}  // namespace hipcheck
