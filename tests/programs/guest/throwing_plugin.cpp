#include <pthread.h>
#include <spdlog/spdlog.h>

#include <stdexcept>

namespace {

struct Farewell {
  ~Farewell() { spdlog::info("unwound"); }
};

}  // namespace

extern "C" void* work(void* result) {
  spdlog::set_pattern("plugin: %v");
  try {
    throw std::runtime_error("thrown");
  } catch (const std::exception& error) {
    spdlog::info("caught {}", error.what());
  }
  const Farewell farewell;
  pthread_exit(result);
}
