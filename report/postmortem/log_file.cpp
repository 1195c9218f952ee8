#include "report/postmortem/log_file.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "report/support/files.h"
#include "report/support/text.h"
#include "report/support/words.h"

namespace hipcheck {
namespace {

[[noreturn]] void cannot_read(std::string_view path, std::string_view why = std::strerror(errno)) {
  throw InputError(fmt::format("cannot read {}: {}", path, why));
}

}  // namespace

LogView parse_log(std::span<const std::byte> bytes, std::string_view name) {
  if (bytes.empty()) throw InputError(fmt::format("{} is empty", name));
  if (std::memcmp(bytes.data(), kLogMagic.data(), std::min(bytes.size(), kLogMagic.size())) != 0) {
    throw InputError(fmt::format("{} is not a hipcheck log; those are written by log_path", name));
  }
  uint32_t version = kLogVersion;
  if (bytes.size() >= offsetof(LogHeader, pid)) {
    std::memcpy(&version, &bytes[offsetof(LogHeader, version)], sizeof(version));
  }
  if (version != kLogVersion) {
    throw InputError(fmt::format("{} has log format {}, and this hipcheck reads format {}{}", name,
                                 version, kLogVersion,
                                 version > kLogVersion ? "; use a newer hipcheck" : ""));
  }
  if (bytes.size() < sizeof(LogHeader)) {
    throw InputError(
        fmt::format("{} ends within its header, after {}", name, bytes_text(bytes.size())));
  }

  const auto& header = *reinterpret_cast<const LogHeader*>(bytes.data());
  LogView::Segments segments{};
  bool torn = header.cut_short != 0;
  for (size_t table = 0; table < kTables; ++table) {
    for (size_t index = 0; index < kMaxSegments; ++index) {
      const uint64_t offset = header.segment_offsets[table][index];
      const uint64_t wanted = shape_of(static_cast<Table>(table)).segment_bytes(index);
      if (offset == 0) continue;
      if (offset < bytes.size() && offset % alignof(BlockRecord) == 0) {
        segments[table][index] = bytes.subspan(offset, std::min(wanted, bytes.size() - offset));
      }
      torn |= segments[table][index].size() < wanted;
    }
  }
  return {header, segments, torn};
}

LogFile::Mapping::Mapping(const std::string& path) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || fstat(file.fd(), &status) != 0) cannot_read(path);
  if (!S_ISREG(status.st_mode)) cannot_read(path, "it is not a regular file");
  if (status.st_size == 0) return;
  const void* pages = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.fd(), 0);
  if (pages == MAP_FAILED) cannot_read(path);
  bytes = {static_cast<const std::byte*>(pages), static_cast<size_t>(status.st_size)};
}

LogFile::Mapping::~Mapping() {
  if (!bytes.empty()) munmap(const_cast<std::byte*>(bytes.data()), bytes.size());
}

LogFile::LogFile(const std::string& path)
    : mapping_(path), view_(parse_log(mapping_.bytes, path)) {}

bool is_log(const std::string& path) {
  const Descriptor file(path, O_RDONLY | O_NONBLOCK);
  if (!file) cannot_read(path);
  std::array<char, kLogMagic.size()> magic{};
  return pread(file.fd(), magic.data(), magic.size(), 0) > 0 && magic == kLogMagic;
}

std::vector<std::string> logs_in_folder(const std::string& folder) {
  std::vector<std::string> logs;
  try {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_regular_file() && is_log(entry.path())) logs.push_back(entry.path());
    }
  } catch (const std::filesystem::filesystem_error& error) {
    cannot_read(folder, error.code().message());
  }
  std::ranges::sort(logs);
  return logs;
}

std::vector<std::string> find_logs(std::span<const std::string> inputs) {
  std::vector<std::string> logs;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const std::string& input : inputs) {
    const auto paths = is_directory(input) ? logs_in_folder(input) : std::vector{input};
    if (paths.empty()) {
      throw InputError(fmt::format(
          "there is no hipcheck log in {}; a process writes one at its first HIP call", input));
    }
    for (const std::string& path : paths) {
      struct stat status{};
      if (stat(path.c_str(), &status) != 0) cannot_read(path);
      if (seen.emplace(status.st_dev, status.st_ino).second) logs.push_back(path);
    }
  }
  return logs;
}

}  // namespace hipcheck
