#pragma once
#include "validators/deep/guarded_block.h"

namespace hipcheck {

// `noticed` is the call in which hipcheck looked; none at exit. It is not at fault itself.
void report_guard_findings(const GuardFindings& found, Origin noticed);

}  // namespace hipcheck
