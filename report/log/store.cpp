#include "report/log/store.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>

#include "base/errno_and_cancel_guard.h"
#include "base/output.h"
#include "base/process/modules.h"
#include "report/log/locks.h"
#include "report/log/log.h"
#include "report/log/mirror.h"

namespace hipcheck {

constinit SpinLock intern_lock;
constinit SpinLock usage_lock;
constinit BlockTable block_table;

namespace {

struct alignas(kPageSize) HeaderPages {
  LogHeader header;
};
static_assert(sizeof(HeaderPages) == kHeaderBytes);

constinit HeaderPages header_pages{};
constinit std::atomic<bool> had_shortage{false};
constinit LogTable<ThreadRecord, Table::kThreads> thread_table;
constinit std::atomic<uint32_t> thread_count{0};

void start_afresh_in_child() {
  const ErrnoAndCancelGuard guard;
  for (const Table table : {Table::kEvents, Table::kThreads, Table::kBlocks}) {
    for (const LogPart& segment : log_parts.segments[static_cast<size_t>(table)]) {
      if (!segment.memory) break;
      auto* memory = const_cast<std::byte*>(segment.memory.load());
      // madvise fails on pages that the program has locked with mlock.
      if (madvise(memory, segment.bytes, MADV_DONTNEED) != 0) std::memset(memory, 0, segment.bytes);
    }
  }
  if (log_header().version != 0) header_pages = {};
  had_shortage = false;
  thread_count = 0;
  thread_table.unlock_in_child();
  block_table.unlock_in_child();
}

}  // namespace

LogHeader& log_header() { return header_pages.header; }

void* map_segment(Table table, size_t bytes) {
  void* memory = map_pages(bytes);
  const size_t index = std::bit_width(bytes / shape_of(table).segment_bytes(0)) - 1;
  add_log_segment(table, index, static_cast<std::byte*>(memory), bytes);
  return memory;
}

void* map_block_segment(size_t bytes) { return map_segment(Table::kBlocks, bytes); }

ThreadRecord& add_thread_record() { return thread_table.at(thread_count++); }

LogView view_of_own_log() {
  LogView::Segments spans{};
  for (size_t table = 0; table < kTables; ++table) {
    for (size_t index = 0; index < kMaxSegments; ++index) {
      const LogPart& segment = log_parts.segments[table][index];
      if (const std::byte* memory = segment.memory) spans[table][index] = {memory, segment.bytes};
    }
  }
  return {log_header(), spans};
}

void record_shortage(std::string_view reason) noexcept {
  if (had_shortage.exchange(true)) return;
  auto& shortage = log_header().shortage;
  reason.copy(shortage.data(), shortage.size() - 1);
  save_to_log_header(log_header());
  std::array<char, sizeof(shortage) + 64> line{};
  fmt::format_to_n(line.data(), line.size() - 1, "checking is incomplete: {}", shortage.data());
  print_diagnostic(line.data());
}

void lock_log() {
  pause_module_walks();
  intern_lock.lock();
  usage_lock.lock();
  lock_mirror();
}

void unlock_log(bool in_child) {
  unlock_mirror(in_child);
  usage_lock.unlock();
  intern_lock.unlock();
  resume_module_walks(in_child);
  if (in_child) start_afresh_in_child();
}

}  // namespace hipcheck
