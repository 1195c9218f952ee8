#include "report/log/store.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cstring>
#include <utility>

#include "report/log/locks.h"
#include "report/log/log.h"
#include "report/support/files.h"
#include "report/support/output.h"
#include "report/support/text.h"
#include "report/support/undisturbed.h"

namespace hipcheck {

constinit pthread_rwlock_t loader_walk_lock = PTHREAD_RWLOCK_INITIALIZER;
constinit SpinLock intern_lock;
constinit SpinLock usage_lock;
constinit BlockTable block_table;

namespace {

struct alignas(kPageSize) HeaderPages {
  LogHeader header;
};
static_assert(sizeof(HeaderPages) == kHeaderBytes);

struct LogFile {
  std::string path;
  ino_t inode = 0;
  uint64_t bytes = 0;
};

constinit HeaderPages header_pages{};
constinit SpinLock store_lock;
constinit std::array<std::array<std::byte*, kMaxSegments>, kTables> segments{};
constinit LogFile* file = nullptr;  // null unless new segments go to a file
constinit bool shares_pages = false;
constinit std::atomic<bool> had_shortage{false};
constinit LogTable<ThreadRecord, Table::kThreads> thread_table;
constinit std::atomic<uint32_t> thread_count{0};

struct Segment {
  size_t table;
  size_t index;

  std::byte*& address() const { return segments[table][index]; }
  size_t bytes() const { return shape_of(static_cast<Table>(table)).segment_bytes(index); }
  size_t mapped_bytes() const { return round_up(bytes(), kPageSize); }
};

void for_each_segment(FunctionRef<void(Segment)> visit) {
  for (size_t index = 0; index < kMaxSegments; ++index) {
    for (size_t table = 0; table < kTables; ++table) {
      if (segments[table][index]) visit({table, index});
    }
  }
}

enum class Contents : bool { kDrop, kKeep };

// Puts new pages under `address` in one step: the file's, or private ones if `fd` is -1.
// Raw system calls bypass the hooks on mmap.
bool replace_pages(void* address, size_t bytes, Contents contents, int fd = -1,
                   uint64_t offset = 0) {
  const long sharing = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE : MAP_SHARED;
  const bool keep = contents == Contents::kKeep;
  const long pages = syscall(SYS_mmap, keep ? nullptr : address, bytes, PROT_READ | PROT_WRITE,
                             sharing | (keep ? 0 : MAP_FIXED), fd, offset);
  if (pages == -1 || !keep) return pages != -1;
  std::memcpy(reinterpret_cast<void*>(pages), address, bytes);
  return syscall(SYS_mremap, pages, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, address) != -1;
}

// Space is reserved first, because a store to a page that the disk has no room for raises SIGBUS.
uint64_t append_to_file(void* address, size_t bytes, Contents contents) {
  const Descriptor opened(file->path, O_RDWR);
  struct stat status{};
  if (!opened || fstat(opened.fd(), &status) != 0) throw InputError(std::strerror(errno));
  if (file->bytes == 0) file->inode = status.st_ino;
  if (file->inode != status.st_ino) throw InputError("another file has taken its place");

  const uint64_t offset = file->bytes;
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);  // passing it would raise SIGXFSZ
  int error = offset + bytes > limit.rlim_cur ? EFBIG : EINTR;
  while (error == EINTR) {
    error = posix_fallocate(opened.fd(), static_cast<off_t>(offset), static_cast<off_t>(bytes));
  }
  if (error != 0) throw InputError(std::strerror(error));
  if (!replace_pages(address, bytes, contents, opened.fd(), offset)) {
    throw InputError(fmt::format("cannot map it ({}); try a local disk", std::strerror(errno)));
  }
  shares_pages = true;
  file->bytes += bytes;
  return offset;
}

void add_to_file(Segment segment, Contents contents) {
  if (!file) return;
  try {
    log_header().segment_offsets[segment.table][segment.index] =
        append_to_file(segment.address(), segment.mapped_bytes(), contents);
  } catch (const InputError& error) {
    log_header().cut_short = 1;
    const LogFile* full = std::exchange(file, nullptr);
    print_diagnostic(fmt::format("the log {} cannot grow: {}. Checking goes on without it.",
                                 full->path, error.what()));
  }
}

void make_private_in_child() {
  const Undisturbed undisturbed;
  for_each_segment([](Segment segment) {
    const bool interned = segment.table == static_cast<size_t>(Table::kInterned);
    if (interned && !shares_pages) return;
    if (!replace_pages(segment.address(), segment.mapped_bytes(),
                       interned ? Contents::kKeep : Contents::kDrop)) {
      throw std::bad_alloc();
    }
  });
  if (log_header().version != 0) replace_pages(&header_pages, kHeaderBytes, Contents::kDrop);
  file = nullptr;
  shares_pages = false;
  had_shortage = false;
  thread_count = 0;
  thread_table.unlock_in_child();
  block_table.unlock_in_child();
}

}  // namespace

LogHeader& log_header() { return header_pages.header; }

void* map_segment(Table table, size_t bytes) {
  const Undisturbed undisturbed;
  const Segment segment{static_cast<size_t>(table),
                        std::bit_width(bytes / shape_of(table).segment_bytes(0)) - size_t{1}};
  const std::lock_guard hold(store_lock);
  segment.address() = static_cast<std::byte*>(map_pages(segment.mapped_bytes()));
  add_to_file(segment, Contents::kDrop);
  return segment.address();
}

void* map_block_segment(size_t bytes) { return map_segment(Table::kBlocks, bytes); }

ThreadRecord& add_thread_record() { return thread_table.at(thread_count++); }

void move_log_to_file(const std::string& path) {
  const std::lock_guard hold_interned(intern_lock);
  const std::lock_guard hold_usage(usage_lock);
  const std::lock_guard hold(store_lock);
  file = new LogFile{path};
  try {
    append_to_file(&header_pages, kHeaderBytes, Contents::kKeep);
  } catch (...) {
    delete std::exchange(file, nullptr);
    throw;
  }
  for_each_segment([](Segment segment) { add_to_file(segment, Contents::kKeep); });
}

LogView view_of_own_log() {
  LogView::Segments spans{};
  const std::lock_guard hold(store_lock);
  for_each_segment([&](Segment segment) {
    spans[segment.table][segment.index] = {segment.address(), segment.bytes()};
  });
  return {log_header(), spans};
}

void record_shortage(std::string_view reason) noexcept {
  if (had_shortage.exchange(true)) return;
  auto& shortage = log_header().shortage;
  reason.copy(shortage.data(), shortage.size() - 1);
  std::array<char, sizeof(shortage) + 64> line{};
  fmt::format_to_n(line.data(), line.size() - 1, "checking is incomplete: {}", shortage.data());
  print_diagnostic(line.data());
}

void lock_log() {
  pthread_rwlock_wrlock(&loader_walk_lock);
  intern_lock.lock();
  usage_lock.lock();
  store_lock.lock();
}

void unlock_log(bool in_child) {
  store_lock.unlock();
  usage_lock.unlock();
  intern_lock.unlock();
  if (in_child) {
    pthread_rwlock_init(&loader_walk_lock, nullptr);
    make_private_in_child();
  } else {
    pthread_rwlock_unlock(&loader_walk_lock);
  }
}

}  // namespace hipcheck
