#include "intercept/thread/running.h"

namespace hipcheck {

constinit thread_local Running running = Running::kProgram;

}  // namespace hipcheck
