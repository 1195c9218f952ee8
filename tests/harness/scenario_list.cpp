#include "tests/harness/scenario_list.h"

#include <cctype>
#include <stdexcept>

namespace hipcheck::test {
namespace {

void set_attribute(Scenario& scenario, const std::string& key, int number,
                   const std::string& text) {
  if (key == "rule") {
    scenario.rule = text;
  } else if (key == "severity") {
    scenario.severity = text;
  } else if (key == "options") {
    scenario.options += (scenario.options.empty() ? "" : ":") + text;
  } else if (key == "env") {
    scenario.env[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  } else if (key == "devices") {
    scenario.env["SOFTHSA_DEVICES"] = std::to_string(number);
  } else if (key == "says") {
    scenario.says.push_back(text);
  } else if (key == "also") {
    scenario.also.insert(text);
  } else if (key == "min_hip") {
    scenario.min_hip = number;
  } else if (key == "max_hip") {
    scenario.max_hip = number;
  } else {
    scenario.flags.insert(key);
  }
}

std::string version_text(int version) {
  return std::to_string(version / 100) + "." +
         (version % 100 == 99 ? "x" : std::to_string(version % 100));
}

}  // namespace

std::string Scenario::reason_to_skip(const Runtime& runtime) const {
  const int version = runtime.major_version * 100 + runtime.minor_version;
  if (version < min_hip) return "needs HIP " + version_text(min_hip) + " or newer";
  if (version > max_hip) return "needs HIP " + version_text(max_hip) + " or older";
  if (flags.contains("cpu_device") && runtime.device.empty()) return "needs the CPU device";
  return "";
}

std::vector<Scenario> list_scenarios(const Runtime& runtime, const std::string& program) {
  const Outcome listing = run(runtime.command({program}));
  if (listing.exit_code != 0) throw std::runtime_error(listing.transcript());
  std::vector<Scenario> scenarios;
  for (const std::string& line : split(listing.out, '\n')) {
    const Strings fields = split(line + "\t", '\t');
    if (fields.at(0) == "scenario")
      scenarios.push_back({fields.at(2)});
    else
      set_attribute(scenarios.back(), fields.at(0), std::stoi(fields.at(1)), fields.at(2));
  }
  return scenarios;
}

std::map<std::string, std::string> rule_severities() {
  std::map<std::string, std::string> severities{
#define RULE(name, id, kind, severity, ...) {id, #severity},
#include "report/rules/rule_table.h"
#undef RULE
  };
  for (auto& [id, severity] : severities)
    severity[0] = static_cast<char>(std::tolower(severity[0]));
  return severities;
}

}  // namespace hipcheck::test
