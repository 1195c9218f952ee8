// What the hipcheck command does, once its arguments are parsed. Each returns the exit status and
// throws InputError.
#pragma once
#include <string>
#include <vector>

#include "report/formats/formats.h"
#include "report/options/options.h"

namespace hipcheck {

using Format = std::string (*)(const Report&, const Presentation&);

struct ReportRequest {
  Options options;
  std::vector<std::string> logs;
  std::vector<std::string> symbol_folders;
  std::string baseline;
  std::string output;  // stdout if empty
  Format format = as_text;
  uint64_t address = 0;  // to explain
};

struct LaunchRequest {
  Options options;
  std::vector<std::string> command;
  std::string baseline;
  std::string ctest_log;
};

int run_report(const ReportRequest& request);
int run_explain(const ReportRequest& request);
int launch(const LaunchRequest& request);

Presentation presentation_for(const Options& options, bool color);
void print_output(std::string_view text);

}  // namespace hipcheck
