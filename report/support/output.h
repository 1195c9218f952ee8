// What hipcheck writes on stderr.
#pragma once
#include <string_view>

namespace hipcheck {

// If the process started without a stderr, descriptor 2 will become one of the program's own
// files, so nothing is ever written to it.
void check_stderr_at_start();

// Whole lines, in one write, so that those of other threads and processes do not cut in.
void print_lines(std::string_view lines) noexcept;

// One line about hipcheck itself.
void print_diagnostic(std::string_view message) noexcept;

}  // namespace hipcheck
