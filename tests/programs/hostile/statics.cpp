// Uses HIP before and after main.
#include <cstring>

#include "tests/programs/hostile/hostile.h"

extern "C" void* library_allocate(size_t bytes);

namespace {

void overrun_if(const char* moment) {
  hostile::work();
  if (std::strcmp(std::getenv("OVERRUN_IN"), moment) == 0) hostile::overrun();
}

struct Statics {
  Statics() { overrun_if("constructor"); }
  ~Statics() {
    overrun_if("destructor");
    hipFree(block);
  }
  void* block = library_allocate(64);
} statics;

}  // namespace

int main() {
  std::atexit([] { overrun_if("exit_handler"); });
}
