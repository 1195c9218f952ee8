// What load_options reads besides the options themselves.
#pragma once
#include <string>

#include "report/findings/suppressions.h"

namespace hipcheck {

const Suppressions& suppressions();

// Empty unless the process runs under the launcher.
std::string_view launcher_folder();

}  // namespace hipcheck
