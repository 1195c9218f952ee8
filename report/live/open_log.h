#pragma once
#include <span>
#include <string>

namespace hipcheck {

// Fills in the log's header and gives the log a file, if the options or the launcher ask for one.
// Returns the path of the user's log, if there is one.
std::string open_log(std::span<const char* const> api_names);

}  // namespace hipcheck
