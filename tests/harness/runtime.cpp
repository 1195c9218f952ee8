#include "tests/harness/runtime.h"

#include <stdexcept>

namespace hipcheck::test {
namespace {

void prepend(std::string& list, const std::string& item) {
  if (!item.empty()) list = list.empty() ? item : item + ":" + list;
}

}  // namespace

std::string source_path(const std::string& relative) { return HIPCHECK_SOURCE_DIR "/" + relative; }
std::string build_path(const std::string& relative) { return HIPCHECK_BUILD_DIR "/" + relative; }

int line_of(const std::string& relative, const std::string& text) {
  int number = 0;
  for (const std::string& line : split(read_file(source_path(relative)), '\n')) {
    ++number;
    if (contains(line, text)) return number;
  }
  throw std::runtime_error(relative + " does not contain " + text);
}

Outcome run_hipcheck(Strings arguments, const Environment& env) {
  arguments.insert(arguments.begin(), build_path("hipcheck"));
  return run({arguments, env});
}

Report read_report(const std::string& logs) {
  const Outcome outcome = run_hipcheck({"report", "--format", "json", logs});
  if (outcome.exit_code != 0 && outcome.exit_code != kErrorExitCode)
    throw std::runtime_error(outcome.transcript());
  return parse_report(outcome.out);
}

CheckedRun run_checked(Command command, const std::string& options) {
  const TempDir logs;
  prepend(command.env["LD_PRELOAD"], preload_library());
  prepend(command.env["HIPCHECK_OPTIONS"], options);
  prepend(command.env["HIPCHECK_OPTIONS"], "log_path=" + logs.file("run.%p"));
  CheckedRun checked{run(command)};
  if (!files_in(logs.path()).empty()) checked.report = read_report(logs.path());
  return checked;
}

std::string Runtime::program(const std::string& file) const {
  return build_path("tests/" + name + "/" + file);
}

Command Runtime::command(Strings argv, Environment env) const {
  if (!contains(argv[0], "/")) argv[0] = program(argv[0]);
  if (!loader.empty() && argv[0].starts_with("/usr/bin/"))
    argv.insert(argv.begin(), {loader, "--library-path", library_dir});
  prepend(env["LD_PRELOAD"], comgr_cache);
  prepend(env["LD_PRELOAD"], device);
  return {argv, env};
}

void PrintTo(const Runtime& runtime, std::ostream* out) {
  for (const char letter : runtime.name) *out << (letter == '.' ? '_' : letter);
}

const std::vector<Runtime>& runtimes() {
  static const std::vector<Runtime> kAll{
#include "runtime_rows.inc"
  };
  return kAll;
}

}  // namespace hipcheck::test
