#include "intercept/thread/context.h"

namespace hipcheck {

constinit thread_local Running running = Running::kProgram;

}  // namespace hipcheck
