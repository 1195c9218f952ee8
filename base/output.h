// What hipcheck writes on stderr: the one that the process was started with. Descriptor 2 may since
// have become one of the program's own files.
#pragma once

#include <string_view>

namespace hipcheck {

// Before the program has run. Nothing is printed until then.
void remember_stderr();

// Whole lines, in one write, so that those of other threads and processes do not cut in. Returns
// false if stderr is gone or takes no more.
bool print_lines(std::string_view lines) noexcept;

// One line about hipcheck itself.
void print_diagnostic(std::string_view message) noexcept;

}  // namespace hipcheck
