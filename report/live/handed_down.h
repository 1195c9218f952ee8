// The first process of a job resolves the options that name files, and its children inherit the
// result. A child may run in another folder, and the suppressions file may have moved or been a
// pipe.
#pragma once

#include <string>

#include "report/findings/suppressions.h"
#include "report/options/options.h"

namespace hipcheck {

class HandedDownOptions {
 public:
  // Reads and validates the suppressions, unless a parent already has. The option then holds their
  // text. If that is too long for the environment, it holds the absolute path of the file, or of a
  // copy in `spare_folder` if one is given. Throws InputError.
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

// Parses the value that HandedDownOptions gave the option. If the file is gone, prints a diagnostic
// and returns no suppressions.
Suppressions handed_down_suppressions(std::string_view value);

}  // namespace hipcheck
