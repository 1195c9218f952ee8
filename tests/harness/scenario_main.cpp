// The main function of every scenario program.
//   PROGRAM              lists the scenarios, one attribute a line
//   PROGRAM NAME [buggy] runs one
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "tests/harness/scenario_core.h"
#include "tests/harness/scenario_crash.h"

namespace hipcheck::scenario {

int device_count();

namespace {

struct Entry {
  const char* name;
  const char* rule;
  void (*body)(bool);
  std::vector<Attribute> attributes;
};

std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

void print(const Entry& entry) {
  std::printf("scenario\t0\t%s\nrule\t0\t%s\n", entry.name, entry.rule);
  for (const auto& [key, text, number] : entry.attributes)
    std::printf("%s\t%d\t%s\n", key, number, text);
}

void execute(const Entry& entry, bool buggy) {
  tell_of_crashes();
  for (const Attribute& attribute : entry.attributes)
    if (attribute.key == std::string_view("devices") && device_count() < attribute.number)
      skip("this machine has too few GPUs");
  entry.body(buggy);
}

}  // namespace

bool add(const char* name, const char* rule, void (*body)(bool),
         std::initializer_list<Attribute> attributes) {
  entries().push_back({name, rule, body, attributes});
  return true;
}

void tell(const char* what, const char* file, int line, const char* text) {
  char buffer[1024];
  const int length =
      std::snprintf(buffer, sizeof buffer, "@%s\t%.500s\t%d\t%.400s\n", what, file, line, text);
  if (write(STDOUT_FILENO, buffer, length) != length) std::abort();
}

void skip(const char* reason) {
  tell("skipped", "", 0, reason);
  _exit(0);
}

void check_status(int status, const char* file, int line, const char* call) {
  if (status == 0) return;
  char text[400];
  std::snprintf(text, sizeof text, "error %d from %s", status, call);
  tell("failed", file, line, text);
}

}  // namespace hipcheck::scenario

int main(int argc, char** argv) {
  using namespace hipcheck::scenario;
  for (const Entry& entry : entries()) {
    if (argc == 1) {
      print(entry);
    } else if (entry.name == std::string_view(argv[1])) {
      execute(entry, argc > 2 && argv[2] == std::string_view("buggy"));
      return 0;
    }
  }
  if (argc > 1) std::fprintf(stderr, "no scenario is named %s\n", argv[1]);
  return argc > 1 ? 2 : 0;
}
