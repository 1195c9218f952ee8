// Does what its arguments say, in order.
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

char host[8192];

void overrun(bool then_die) {
  void* scratch = nullptr;
  void* device = nullptr;
  hipMalloc(&scratch, 512);
  hipMalloc(&device, 4000);  // the allocation
  hipFree(scratch);
  std::printf("%p\n", device);
  std::fflush(stdout);
  hipMemcpy(device, host, 4004, hipMemcpyHostToDevice);  // the overrun
  if (then_die) raise(SIGKILL);
  hipFree(device);
}

void leak() {
  void* device = nullptr;
  for (int i = 0; i < 3; ++i) hipMalloc(&device, 1 << 20);
  hipFree(device);
}

bool is_rank(const std::string& ranks) {
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  return rank && ranks.find(rank) != std::string::npos;
}

}  // namespace

void hostile_name() asm("\"</script><b>\"");

int main(int argc, char** argv) {
  hipFree(nullptr);
  for (int i = 1; i < argc; ++i) {
    const std::string step = argv[i];
    if (step == "overrun" || (step.starts_with("ranks=") && is_rank(step))) overrun(false);
    if (step == "die") overrun(true);
    if (step == "leak") leak();
    if (step == "hostile") hostile_name();
  }
}

#line 1 "it's \"quoted\".cpp"
void hostile_name() { hipMemset(nullptr, 0, 1); }
