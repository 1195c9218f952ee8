// The first process of a job, launcher or not, settles the options that name files and hands them
// down to its children. By the time that those run, the folder may be another, and the suppressions
// may have moved or have been a pipe.
#pragma once

#include <string>

#include "report/findings/suppressions.h"
#include "report/options/options.h"

namespace hipcheck {

class HandedDownOptions {
 public:
  // Reads and checks the suppressions, unless a parent has. The option then holds their lines, or
  // if those are too long for the environment their absolute path, or that of a copy in
  // `spare_folder`. Throws InputError.
  HandedDownOptions(const Options& given, std::string_view program,
                    std::string_view spare_folder = {});
  HandedDownOptions(const HandedDownOptions&) = delete;
  HandedDownOptions& operator=(const HandedDownOptions&) = delete;

  const Options& options() const { return options_; }

 private:
  Options options_;
  std::string log_path_;
  std::string suppressions_;
};

// From such an option's value. A file that has gone hides nothing, which is said.
Suppressions handed_down_suppressions(std::string_view value);

}  // namespace hipcheck
