// Finds log files and maps them for reading.
#pragma once
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "report/log/view.h"

namespace hipcheck {

// `bytes` must be aligned to 64 and outlive the view. Throws InputError if they are not a log of
// this version, or end within its header.
LogView parse_log(std::span<const std::byte> bytes, std::string_view name);

class LogFile {
 public:
  // Throws InputError.
  explicit LogFile(const std::string& path);

  const LogView& view() const { return view_; }

 private:
  MappedFile file_;
  LogView view_;
};

// Whether the file starts with the log's magic. Throws InputError if it cannot be opened.
bool is_log(const std::string& path);

// The logs in a folder and those below it, in order of name. Other files are passed over.
std::vector<std::string> logs_in_folder(const std::string& folder);

// Each log once. Throws InputError if an input is missing, or is a folder with no log.
std::vector<std::string> find_logs(std::span<const std::string> inputs);

}  // namespace hipcheck
