#include "report/postmortem/log_file.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "base/files.h"
#include "base/text.h"
#include "base/words.h"

namespace hipcheck {
namespace {

[[noreturn]] void cannot_read(std::string_view path, std::string_view why = std::strerror(errno)) {
  throw InputError(fmt::format("cannot read {}: {}", path, why));
}

std::span<const std::byte> bytes_of(const MappedFile& file, std::string_view path) {
  if (file.problem()) cannot_read(path, file.problem());
  return std::as_bytes(std::span(file.bytes()));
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

LogFile::LogFile(const std::string& path)
    : file_(path), view_(parse_log(bytes_of(file_, path), path)) {}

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
