// hipcheck's output goes to the stderr that the process was started with. The program may since
// have reused descriptor 2 for a file of its own.
#pragma once

#include <string_view>

namespace hipcheck {

// Call before the program starts. Nothing is printed until this has run.
void remember_stderr();

// Prints whole lines in one write, so that other threads and processes cannot interleave. Returns
// false if stderr is gone or the write fails.
bool print_lines(std::string_view lines) noexcept;

// Prints one line about hipcheck itself, as opposed to a finding.
void print_diagnostic(std::string_view message) noexcept;

}  // namespace hipcheck
