#include <map>
#include <string>

#include "tests/programs/hostile/hostile.h"

namespace {

std::map<std::string, void (*)()>& modes() {
  static std::map<std::string, void (*)()> all;
  return all;
}

}  // namespace

hostile::Mode::Mode(const char* name, void (*body)()) { modes()[name] = body; }

int main(int, char** argv) { modes().at(argv[1])(); }
