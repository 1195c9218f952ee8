// The first process of a job resolves the options that name files, and its children inherit the
// result. A child may run in another folder, and the suppressions file may have moved or been a
// pipe.
#pragma once

#include <string>

#include "report/findings/suppressions.h"
#include "report/options/options.h"

namespace hipcheck {

class InheritedOptions {
 public:
  // Reads and validates the suppressions, unless a parent already has. The option then holds their
  // text. If that is too long for the environment, it holds the absolute path of the file, or of a
  // copy in `spare_folder` if one is given. Throws InputError.
  InheritedOptions(const Options& given, std::string_view program,
                   std::string_view spare_folder = {});
  InheritedOptions(const InheritedOptions&) = delete;
  InheritedOptions& operator=(const InheritedOptions&) = delete;

  const Options& options() const { return options_; }

 private:
  Options options_;
  std::string log_path_;
  std::string suppressions_;
};

// Parses the value that InheritedOptions gave the option. If the file is gone, prints a diagnostic
// and returns no suppressions.
Suppressions inherited_suppressions(std::string_view value);

}  // namespace hipcheck
