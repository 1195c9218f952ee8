#pragma once
#include <fcntl.h>
#include <unistd.h>

#include <string>

namespace hipcheck {

// Owns a file descriptor. Keep it briefly: programs close descriptors that they did not open.
class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(const char* path, int flags) : fd_(open(path, flags | O_CLOEXEC, 0666)) {}
  Descriptor(const std::string& path, int flags) : Descriptor(path.c_str(), flags) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  explicit operator bool() const { return fd_ >= 0; }
  int fd() const { return fd_; }

 private:
  int fd_;
};

// A whole regular file, mapped for reading. It holds no descriptor.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  // Why it could not be mapped, or null.
  const char* problem() const { return problem_; }
  std::string_view bytes() const { return bytes_; }

 private:
  const char* problem_ = nullptr;
  std::string_view bytes_;
};

// Throws InputError if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const std::string& path, size_t limit);

// Throws InputError.
void write_file(const std::string& path, std::string_view text);

// Returns whether everything was written. Never raises SIGPIPE or SIGXFSZ.
bool write_all(int fd, std::string_view text) noexcept;

// $TMPDIR, or /tmp.
std::string temporary_directory();

std::string current_directory();
std::string absolute_path(std::string_view path);
// Empty if `path` is not a symbolic link.
std::string link_target(const char* path);
bool is_directory(const std::string& path);

}  // namespace hipcheck
