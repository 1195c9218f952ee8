#include "report/log/mirror.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstring>
#include <mutex>
#include <utility>

#include "base/errno_and_cancel_guard.h"
#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "report/log/store.h"

namespace hipcheck {

constinit LogParts log_parts{};
constinit std::atomic<bool> log_has_faulted{false};

namespace {

[[noreturn]] void fail(int error) { throw InputError(std::strerror(error)); }

// Space is reserved first, because a store to a page that the disk has no room for raises SIGBUS.
void reserve(int fd, uint64_t offset, uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);  // exceeding it would raise SIGXFSZ
  int error = offset + bytes > limit.rlim_cur ? EFBIG : EINTR;
  while (error == EINTR) {
    error = posix_fallocate(fd, static_cast<off_t>(offset), static_cast<off_t>(bytes));
  }
  if (error != 0) fail(error);
}

// Puts the file's pages at `address`, or private ones if `fd` is -1. The raw system call bypasses
// the hook on mmap.
bool map_over(void* address, size_t bytes, int fd, uint64_t offset = 0) {
  const long sharing = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  return syscall(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE, sharing | MAP_FIXED, fd,
                 offset) != -1;
}

// Visits each part, with the header field that holds the part's offset in the file.
void for_each_part(FunctionRef<void(LogPart&, uint64_t& offset)> visit) {
  uint64_t start = 0;
  visit(log_parts.header, start);
  for (size_t index = 0; index < kMaxSegments; ++index) {
    for (size_t table = 0; table < kTables; ++table) {
      LogPart& segment = log_parts.segments[table][index];
      if (segment.memory) visit(segment, log_header().segment_offsets[table][index]);
    }
  }
}

// Holds no descriptor: the file is reopened for each update.
class MirrorFile {
 public:
  explicit MirrorFile(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }

  // Maps the parts that the file lacks, after restoring it if need be. `zeroed` needs no copying.
  void update(const LogPart* zeroed = nullptr) {
    const Descriptor file(path_, O_RDWR);
    struct stat status{};
    if (!file || fstat(file.fd(), &status) != 0) fail(errno);
    if (bytes_ == 0) inode_ = status.st_ino;
    if (inode_ != status.st_ino) throw InputError("another file has taken its place");
    const bool is_damaged = log_has_faulted.exchange(false) || !is_intact(file.fd(), status);
    for_each_part([&](LogPart& part, uint64_t& offset) {
      if (part.in_file && !is_damaged) return;
      const uint64_t at = part.in_file ? offset : bytes_;
      map(file.fd(), part, at);
      if (&part != zeroed) copy_words(part.in_file, part.memory, part.bytes);
      if (at != 0) save_to_log_header(offset = at);
    });
    if (log_has_faulted) throw InputError("its pages cannot be written");
  }

 private:
  bool is_intact(int fd, const struct stat& status) const {
    std::array<char, kLogMagic.size()> magic{};
    return static_cast<uint64_t>(status.st_size) >= bytes_ &&
           pread(fd, magic.data(), magic.size(), 0) > 0 && magic == kLogMagic;
  }

  void map(int fd, LogPart& part, uint64_t offset) {
    const size_t bytes = round_up(part.bytes, kPageSize);
    reserve(fd, offset, bytes);
    void* address = part.in_file ? part.in_file.load() : map_pages(bytes);
    if (!map_over(address, bytes, fd, offset)) {
      throw InputError(fmt::format("cannot map it ({}); try a local disk", std::strerror(errno)));
    }
    part.in_file = static_cast<std::byte*>(address);
    bytes_ = std::max(bytes_, offset + bytes);
  }

  std::string path_;
  ino_t inode_ = 0;
  uint64_t bytes_ = 0;
};

constinit SpinLock mirror_lock;
constinit MirrorFile* mirror = nullptr;  // null if there is no file, or it cannot grow

// Call with mirror_lock held. Parts that are already mapped are still mirrored.
void give_up(const InputError& error) {
  log_header().cut_short = 1;
  save_to_log_header(log_header());
  print_diagnostic(fmt::format("the log {} cannot grow: {}. Checking goes on without it.",
                               std::exchange(mirror, nullptr)->path(), error.what()));
}

}  // namespace

void mirror_log_in(const std::string& path) {
  const std::lock_guard hold(mirror_lock);
  log_parts.header.memory = reinterpret_cast<const std::byte*>(&log_header());
  log_parts.header.bytes = kHeaderBytes;
  mirror = new MirrorFile(path);
  try {
    mirror->update();
  } catch (const InputError& error) {
    if (log_parts.header.in_file) return give_up(error);
    delete std::exchange(mirror, nullptr);
    throw;
  }
}

bool log_is_mirrored() {
  const std::lock_guard hold(mirror_lock);
  return mirror != nullptr;
}

void add_log_segment(Table table, size_t index, const std::byte* memory, size_t bytes) {
  const ErrnoAndCancelGuard guard;
  const std::lock_guard hold(mirror_lock);
  LogPart& segment = log_parts.segments[static_cast<size_t>(table)][index];
  segment.bytes = bytes;
  segment.memory = memory;
  try {
    if (mirror) mirror->update(&segment);
  } catch (const InputError& error) {
    give_up(error);
  }
}

bool absorb_log_fault(uintptr_t address) noexcept {
  bool absorbed = false;
  for_each_part([&](LogPart& part, uint64_t&) {
    std::byte* in_file = part.in_file;
    if (in_file && address - reinterpret_cast<uintptr_t>(in_file) < part.bytes) {
      absorbed = map_over(in_file, part.bytes, -1);
    }
  });
  if (absorbed) log_has_faulted = true;
  return absorbed;
}

void restore_log_file() {
  const ErrnoAndCancelGuard guard;
  const std::lock_guard hold(mirror_lock);
  try {
    if (mirror) mirror->update();
  } catch (const InputError& error) {
    // If the file was only moved or cannot be opened, its existing mappings still work.
    if (log_has_faulted) give_up(error);
  }
  log_has_faulted = false;
}

void lock_mirror() { mirror_lock.lock(); }

void unlock_mirror(bool in_child) {
  if (in_child) {
    for_each_part([](LogPart& part, uint64_t&) {
      if (std::byte* in_file = part.in_file.exchange(nullptr)) map_over(in_file, part.bytes, -1);
    });
    mirror = nullptr;
  }
  mirror_lock.unlock();
}

}  // namespace hipcheck
