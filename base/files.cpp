#include "base/files.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/signal_mask.h"
#include "base/text.h"
#include "base/words.h"

namespace hipcheck {

MappedFile::MappedFile(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    problem_ = "it is not a regular file";  // checked first: open() can have side effects
    return;
  }
  const Descriptor file(path, O_RDONLY);
  if (file && status.st_size == 0) return;
  const void* pages =
      file ? mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.fd(), 0) : MAP_FAILED;
  if (pages == MAP_FAILED) {
    problem_ = std::strerror(errno);
  } else {
    bytes_ = {static_cast<const char*>(pages), static_cast<size_t>(status.st_size)};
  }
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string read_file(const std::string& path, size_t limit) {
  constexpr size_t kChunk = 16384;
  const Descriptor file(path, O_RDONLY);
  std::string text;
  while (text.size() <= limit) {
    const size_t had = text.size();
    text.resize(had + kChunk);
    const ssize_t got = file ? TEMP_FAILURE_RETRY(read(file.fd(), &text[had], kChunk)) : -1;
    if (got < 0) throw InputError(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
    text.resize(had + got);
    if (got == 0) return text;
  }
  throw InputError(fmt::format("{} is longer than the limit of {}", path, bytes_text(limit)));
}

void write_file(const std::string& path, std::string_view text) {
  std::FILE* file = std::fopen(path.c_str(), "we");
  const bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (!file || std::fclose(file) != 0 || !written) {
    throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(errno)));
  }
}

bool write_all(int fd, std::string_view text) noexcept {
  const SignalMask quiet(SIG_BLOCK, signal_set({SIGPIPE, SIGXFSZ}));
  sigset_t already_pending;
  sigpending(&already_pending);
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(fd, text.data(), text.size()));
    if (written > 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd writable{.fd = fd, .events = POLLOUT};
      poll(&writable, 1, -1);
    } else {
      const int raised = errno == EFBIG ? SIGXFSZ : SIGPIPE;
      const sigset_t only = signal_set({raised});
      const timespec at_once{};
      if (!sigismember(&already_pending, raised)) sigtimedwait(&only, nullptr, &at_once);
      return false;
    }
  }
  return true;
}

std::string temporary_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return absolute_path(chosen && is_directory(chosen) ? chosen : "/tmp");
}

std::string current_directory() {
  std::string path(PATH_MAX, '\0');
  return getcwd(path.data(), path.size()) ? path.substr(0, path.find('\0')) : ".";
}

std::string absolute_path(std::string_view path) {
  return path.starts_with('/') ? std::string(path)
                               : fmt::format("{}/{}", current_directory(), path);
}

std::string link_target(const char* path) {
  std::string target(PATH_MAX, '\0');
  return target.substr(0, std::max<ssize_t>(readlink(path, target.data(), target.size()), 0));
}

bool is_directory(const std::string& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

}  // namespace hipcheck
