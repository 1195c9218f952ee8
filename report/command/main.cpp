// The hipcheck command's arguments.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <list>
#if __has_include(<CLI/ExtraValidators.hpp>)  // newer versions keep IsMember here
#include <CLI/ExtraValidators.hpp>
#endif

#include "base/output.h"
#include "base/text.h"
#include "report/command/commands.h"
#include "report/formats/explain.h"
#include "report/manual/rule_pages.h"
#include "report/options/parse.h"

namespace hipcheck {
namespace {

constexpr const char* kUsage = R"(Finds memory errors in HIP programs.

  hipcheck [options] PROGRAM [ARGUMENTS]   check a program and its children
  hipcheck report LOG_OR_FOLDER...         print logs as text, json, sarif, junit or html
  hipcheck explain ADDRESS LOG_OR_FOLDER   say what lay at an address
  hipcheck rules [RULE]                    explain the rules

Each takes --help. The options below may also be set as HIPCHECK_OPTIONS=name=value:name=value.
)";

// Thrown when parsing the arguments has done all that was asked, as for --help.
struct Done {};

class Arguments : public CLI::App {
 public:
  Arguments(const std::string& description, const std::string& name) : App(description, name) {
    option_defaults()->take_last();
    get_formatter()->column_width(4);
  }

  // Adds a command-line flag for one row of the option table.
  void add_table_option(const OptionInfo& option, Options& options) {
    const bool is_flag = option.values.type == AcceptedValues::Type::kFlag;
    const std::string name = "--" + replaced(option.name, "_", "-");
    const std::string help = fmt::format("{} Default: {}.", option.help, option.default_text());
    const CLI::callback_t set = [this, &option, &options](const CLI::results_t& values) {
      option.set(option, options, values_.emplace_back(values.back()));
      return true;
    };
    CLI::Option* flag = add_option(name, set, help);
    if (is_flag) {
      flag->expected(0);
    } else {
      flag->type_name(option.values.text());
    }
  }

  void add_symbols_option(ReportRequest& request) {
    add_option("--symbols", request.symbol_folders,
               "Also look in this folder for programs, libraries and their debug files.")
        ->check(CLI::ExistingDirectory.description(""))
        ->type_name("FOLDER")
        ->allow_extra_args(false)
        ->take_all();
    add_table_option(find_option("strip_path_prefix"), request.options);
  }

  void add_baseline_option(std::string& baseline) {
    add_option("--baseline", baseline,
               "Fail only on findings that are not in this earlier JSON report.")
        ->type_name("PATH");
  }

  void read(std::span<char*> words) {
    try {
      parse(std::vector<std::string>(words.rbegin(), words.rend()));
    } catch (const CLI::Success& request) {
      exit(request);
      throw Done();
    } catch (const CLI::ExtrasError&) {
      refuse(remaining().at(0));
    } catch (const CLI::ParseError& error) {
      throw InputError(fmt::format("{}; see {} --help", error.what(), get_name()));
    }
  }

  [[noreturn]] void refuse(const std::string& word) const {
    if (!word.starts_with('-')) throw InputError(fmt::format("unexpected argument '{}'", word));
    std::vector<std::string_view> names;
    for (const CLI::Option* option : get_options()) {
      names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
    }
    const std::string name = word.substr(0, word.find('='));
    throw InputError(fmt::format("unknown option '{}'; did you mean '--{}'?", name,
                                 nearest_name(name.substr(name.starts_with("--") ? 2 : 1), names)));
  }

 private:
  std::list<std::string> values_;  // owns the strings that text options point to
};

int report_command(std::span<char*> words) {
  const std::map<std::string, Format> formats = {{"text", as_text},
                                                 {"json", as_json},
                                                 {"sarif", as_sarif},
                                                 {"junit", as_junit},
                                                 {"html", as_html}};
  ReportRequest request;
  std::string format = "text";
  Arguments arguments(
      "Merges logs and prints their findings. Exits 86 if there is an error among them, and 2 if "
      "it cannot read them.",
      "hipcheck report");
  arguments.add_option("LOG_OR_FOLDER", request.logs, "Written by log_path.")
      ->required()
      ->take_all();
  CLI::Option* format_option = arguments.add_option("--format", format, "Default: text.")
                                   ->transform(CLI::IsMember(formats, CLI::ignore_case));
  arguments.add_option("-o,--output", request.output, "Write here, not to stdout.")
      ->type_name("PATH");
  const CLI::Option* generate =
      arguments.add_flag("--gen-suppressions")
          ->description("Print a suppressions file that hides the findings.")
          ->excludes(format_option);
  arguments.add_baseline_option(request.baseline);
  arguments.add_symbols_option(request);
  for (const char* name :
       {"suppressions", "show_notes", "warnings_as_errors", "exitcode", "color"}) {
    arguments.add_table_option(find_option(name), request.options);
  }
  arguments.read(words);
  request.format = *generate ? as_suppressions : formats.at(format);
  return run_report(request);
}

int explain_command(std::span<char*> words) {
  ReportRequest request;
  std::string address;
  Arguments arguments("Says what lay at an address, and who allocated and freed it.",
                      "hipcheck explain");
  arguments.add_option("ADDRESS", address, "In hexadecimal, or the whole message of a GPU fault.")
      ->required();
  arguments.add_option("LOG_OR_FOLDER", request.logs, "Written by log_path.")
      ->required()
      ->take_all();
  arguments.add_symbols_option(request);
  arguments.read(words);
  request.address = parse_address(address);
  return run_explain(request);
}

int rules_command(std::span<char*> words) {
  std::string name;
  Arguments arguments("Lists the rules, or explains one.", "hipcheck rules");
  arguments.add_option("RULE", name, "A rule, or a kind of finding.");
  arguments.read(words);
  print_output(name.empty() ? rule_list_text() : rule_pages_text(name));
  return 0;
}

// CTest treats hipcheck as NVIDIA's compute-sanitizer, and passes it these flags.
void add_ctest_options(Arguments& arguments, LaunchRequest& request) {
  arguments
      .add_option("--log-file", request.ctest_log,
                  "Write the findings of all processes as ctest -T memcheck reads them.")
      ->type_name("PATH");
  arguments.add_option("--tool")->check(CLI::IsMember({"memcheck"}))->group("");
  arguments
      .add_option_function<std::string>("--leak-check",
                                        [&](const std::string& value) {
                                          if (value == "no") request.options.detect_leaks = false;
                                        })
      ->check(CLI::IsMember({"full", "yes", "no"}))
      ->group("");
}

int launch_command(std::span<char*> words) {
  LaunchRequest request;
  const char* variable = std::getenv(kOptionsVariable);
  const std::string inherited = variable ? variable : "";
  parse_options(inherited, request.options);

  Arguments arguments(kUsage, "hipcheck");
  arguments.prefix_command();
  arguments.set_version_flag("--version", "hipcheck " HIPCHECK_VERSION);
  for (const OptionInfo& option : all_options()) {
    if (option.name != "help") arguments.add_table_option(option, request.options);
  }
  arguments.add_baseline_option(request.baseline);
  add_ctest_options(arguments, request);
  arguments.read(words);

  request.command = arguments.remaining();
  if (!request.command.empty() && request.command[0] == "--") {
    request.command.erase(request.command.begin());
  } else if (!request.command.empty() && request.command[0].starts_with('-')) {
    arguments.refuse(request.command[0]);
  }
  if (request.command.empty()) throw InputError("there is no program to run; see hipcheck --help");
  return launch(request);
}

int run_command(std::span<char*> words) {
  const std::string_view first = words.empty() ? "" : words[0];
  if (first == "report") return report_command(words.subspan(1));
  if (first == "explain") return explain_command(words.subspan(1));
  if (first == "rules") return rules_command(words.subspan(1));
  return launch_command(words);
}

}  // namespace
}  // namespace hipcheck

int main(int argc, char** argv) {
  using namespace hipcheck;
  remember_stderr();
  try {
    return run_command({argv + 1, argv + argc});
  } catch (const Done&) {
    return 0;
  } catch (const std::exception& error) {
    print_lines(fmt::format("hipcheck: {}\n", printable(error.what())));
    return kBadInputStatus;
  }
}
