#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "report/formats/formats.h"
#include "report/options/parse.h"
#include "report/postmortem/log_file.h"
#include "report/support/text.h"

int main(int argc, char** argv) {
  using namespace hipcheck;
  CLI::App app("Memory checker for HIP programs", "hipcheck");
  app.require_subcommand(1);
  CLI::App* rules = app.add_subcommand("rules", "List the rules");
  CLI::App* report = app.add_subcommand("report", "Print the findings in logs");
  std::string format = "text";
  std::vector<std::string> inputs;
  Presentation presentation;
  report->add_option("--format", format)->check(CLI::IsMember({"text", "json"}));
  report->add_flag("--show-notes", presentation.show_notes);
  report->add_option("logs", inputs)->required();
  try {
    app.parse(argc, argv);
    if (*rules) {
      for (const RuleInfo& rule : all_rules()) std::cout << rule.id << '\n';
      return 0;
    }
    ReportBuilder builder;
    for (const std::string& path : find_logs(inputs)) builder.add(LogFile(path).view(), path);
    builder.read_histories();
    const Report& merged = builder.finish();
    std::cout << (format == "json" ? as_json : as_text)(merged, presentation);
    return merged.summary.errors > 0 ? static_cast<int>(Options().exitcode) : 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadInputStatus;
  } catch (const InputError& error) {
    std::cerr << "hipcheck: " << printable(error.what()) << '\n';
    return kBadInputStatus;
  }
}
