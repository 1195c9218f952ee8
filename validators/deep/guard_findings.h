// Reports overwritten redzones and reads of poison.
#pragma once
#include "validators/deep/guarded_block.h"

namespace hipcheck {

// `noticed` is the call during which hipcheck found these, not the culprit. It is empty at exit.
void report_guard_findings(const GuardFindings& found, Origin noticed);

}  // namespace hipcheck
