#include "report/manual/reference.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/manual/rule_pages.h"
#include "report/options/parse.h"

namespace hipcheck {
namespace {

constexpr std::string_view kRulesHead = R"(# Rules

<!-- Made from report/rules/rule_table.h by scripts/update-docs. -->

Each finding has a permanent rule id, a kind and a severity. `hipcheck rules RULE` prints its entry here.

| Severity | Meaning |
|---|---|
| error | Certainly wrong. Fails the run. |
| warning | Probably wrong, or works only by this runtime's leniency. Fails the run with `warnings_as_errors`. |
| note | Information. Counted in the summary, and listed with `show_notes`. |

The severity given below is the usual one. Where hipcheck cannot be sure, a finding gets a lower one.
)";

constexpr std::string_view kOptionsHead = R"(# Options

<!-- Made from report/options/option_table.h by scripts/update-docs. -->

Set options in the environment, or as flags of the launcher, which take precedence:

    HIPCHECK_OPTIONS=log_path=logs/:deep=1 LD_PRELOAD=libhipcheck.so ./app
    hipcheck --log-path logs/ --deep ./app

Commas, semicolons and spaces also separate options. Quote a path that holds a colon, or `name=` after one of those: `log_path="a:b"`. An unknown name or a bad value stops the run with
status 2 and names the nearest valid one. Only `deep`, `guard_pages`, `serialize_launches` and `on_error`
change what the program does.

| Option | Values | Default | Meaning |
|---|---|---|---|
)";

constexpr std::string_view kManHead = R"(.\" Made by scripts/update-docs.
.TH HIPCHECK 1
.SH NAME
hipcheck \- memory checker for HIP programs
.SH SYNOPSIS
.nf
\fBhipcheck\fR [\fIoptions\fR] \fIprogram\fR [\fIarguments\fR]
\fBhipcheck report\fR [\fB\-\-format\fR text|json|sarif|junit|html] [\fB\-\-output\fR \fIfile\fR] \fIlog\fR...
\fBhipcheck explain\fR \fIaddress\fR \fIlog\fR...
\fBhipcheck rules\fR [\fIrule\fR]
\fBLD_PRELOAD=libhipcheck.so\fR \fIprogram\fR [\fIarguments\fR]
.fi
.SH DESCRIPTION
.B hipcheck
runs a program and its children, checks their calls to the HIP runtime, and reports
memory errors, races between streams and leaks on standard error, with files and lines.
.TP
.B report
Merges logs, or folders of them, and prints their findings. It also reads the log of a
process that crashed. \fBhipcheck report \-\-help\fR lists its options.
.TP
.B explain
Says what lay at an address, such as that of a GPU fault, and who allocated and freed it.
.TP
.B rules
Lists the rules, or explains one with an example and the fix.
.SH OPTIONS
.TP
\fB\-\-baseline\fR \fIreport\fR
Fail only on findings that are not in this earlier JSON report.
.TP
\fB\-\-log\-file\fR \fIfile\fR
Write the findings of all processes as \fBctest \-T memcheck\fR reads them.
)";

constexpr std::string_view kManTail = R"(.SH ENVIRONMENT
.TP
.B HIPCHECK_OPTIONS
Options as \fIname\fB=\fIvalue\fB:\fIname\fB=\fIvalue\fR, such as \fBlog_path=logs/:deep=1\fR.
Flags take precedence.
.SH EXIT STATUS
The program's own if it failed. Otherwise 86 if there was an error, 2 if hipcheck could not use
what it was given, and 0.
)";

std::string rules_page() {
  std::string page(kRulesHead);
  std::string_view kind;
  for (const RuleInfo& rule : all_rules()) {
    if (rule.kind != kind) page += fmt::format("\n## Kind: {}\n", kind = rule.kind);
    const auto& [explanation, example, fix] = rule_page(rule);
    const std::string prose =
        fmt::format("*{}.* {} {}", severity_name(rule.severity), rule.summary, explanation);
    page += fmt::format("\n### {}\n\n{}\n\n```cpp\n{}\n```\n\nFix: {}\n", rule.id,
                        replaced(replaced(prose, "<", "\\<"), "__", "\\_\\_"), example,
                        replaced(fix, "<", "\\<"));
  }
  return page;
}

std::string options_page() {
  std::string page(kOptionsHead);
  for (const OptionInfo& option : all_options()) {
    page +=
        fmt::format("| `{}` | {} | {} | {} |\n", option.name,
                    replaced(option.values.text(), "|", ", "), option.default_text(), option.help);
  }
  return page;
}

std::string man_page() {
  std::string page(kManHead);
  for (const OptionInfo& option : all_options()) {
    const bool is_flag = option.values.type == AcceptedValues::Type::kFlag;
    page += fmt::format(
        ".TP\n\\fB\\-\\-{}\\fR{}\n\\&{} Default: {}.\n", replaced(option.name, "_", "\\-"),
        is_flag ? "[=0|1]" : " " + option.values.text(), option.help, option.default_text());
  }
  return page.append(kManTail);
}

}  // namespace

std::vector<ReferencePage> reference_pages() {
  return {{"docs/reference/rules.md", rules_page()},
          {"docs/reference/options.md", options_page()},
          {"docs/reference/hipcheck.1", man_page()}};
}

}  // namespace hipcheck
