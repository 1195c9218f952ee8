// Running commands, and files for them to work on.
#pragma once
#include <map>
#include <string>
#include <vector>

namespace hipcheck::test {

using Strings = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

struct Command {
  Strings argv;
  Environment env;  // added to the test's own
  std::string directory;
  int timeout_seconds = 60;

  std::string shell_text() const;  // for pasting into a terminal
};

struct Outcome {
  int exit_code = 0;  // 128 + signal if it was killed
  int signal = 0;
  bool timed_out = false;
  std::string out;
  std::string err;
  std::string command;

  std::string transcript() const;  // all of the above, for a failure message
};

// Runs without input or core dumps. At the timeout, kills the command and its children.
Outcome run(const Command& command);

// A new folder that is removed with its contents.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string file(const std::string& name) const { return path_ + "/" + name; }
  std::string write(const std::string& name, const std::string& text) const;  // returns the path

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
Strings files_in(const std::string& folder);  // full paths, sorted
Strings split(const std::string& text, char separator);

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace hipcheck::test
