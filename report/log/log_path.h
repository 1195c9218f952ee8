// Where a process's log goes.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hipcheck {

struct ProcessIdentity {
  int32_t pid;
  int32_t rank;  // -1 outside MPI
  std::string host;

  static ProcessIdentity of_this_process();
};

// Replaces %p, %r, %h, %q{VAR} and %%. Throws InputError on any other %.
std::string expand_log_path(std::string_view pattern, const ProcessIdentity& process);

// Makes the pattern absolute, so that it survives a change of working directory.
std::string anchored_log_path(std::string_view pattern);

// Creates an empty file at `path` (in it, if it is a folder), or beside it if the name is taken.
// Returns the name used. Throws InputError.
std::string create_log_file(std::string path, const ProcessIdentity& process);

}  // namespace hipcheck
