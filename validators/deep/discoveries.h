#pragma once
#include "validators/deep/guard.h"

namespace hipcheck {

// `noticed` is the call in which hipcheck looked; none at exit. It is not at fault itself.
void report_discoveries(const Discoveries& found, Origin noticed);

}  // namespace hipcheck
