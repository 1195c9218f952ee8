// The log file mirrors hipcheck's in-memory tables through a shared mapping, so it survives any
// crash. The run never reads its state from the file, so damage to the file cannot affect checking.
#pragma once

#include <array>
#include <atomic>
#include <string>

#include "report/log/format.h"

namespace hipcheck {

// The header, or one segment of a table.
struct LogPart {
  std::atomic<const std::byte*> memory;
  std::atomic<size_t> bytes;
  std::atomic<std::byte*> in_file;  // null if it is not mirrored
};

struct LogParts {
  LogPart header;
  std::array<std::array<LogPart, kMaxSegments>, kTables> segments;
};

extern constinit LogParts log_parts;

// Word by word and in order, so that a record's last field is the last to reach the file.
[[gnu::no_sanitize_thread]] inline void copy_words(void* to, const void* from, size_t bytes) {
  using Word [[gnu::may_alias]] = volatile uint64_t;
#pragma GCC unroll 8
  for (size_t i = 0; i < bytes / sizeof(Word); ++i) {
    static_cast<Word*>(to)[i] = static_cast<const Word*>(from)[i];
  }
}

// Copies the words to the file if they lie in `part`. Returns false if the caller should try the
// next part.
inline bool save_if_in(const LogPart& part, const void* words, size_t bytes) {
  std::byte* in_file = part.in_file.load(std::memory_order_acquire);
  const size_t offset =
      static_cast<const std::byte*>(words) - part.memory.load(std::memory_order_relaxed);
  if (!in_file) return true;  // later segments are not mirrored either
  if (offset >= part.bytes.load(std::memory_order_relaxed)) return false;
  copy_words(in_file + offset, words, bytes);
  return true;
}

// Call one of these after each change that a reader of the log should see.
inline void save_to_log(Table table, const void* words, size_t bytes) {
  for (const LogPart& segment : log_parts.segments[static_cast<size_t>(table)]) {
    if (save_if_in(segment, words, bytes)) return;
  }
}
template <class Record>
void save_to_log(Table table, const Record& record) {
  static_assert(alignof(Record) >= sizeof(uint64_t));
  save_to_log(table, &record, sizeof record);
}
template <class Field>
void save_to_log_header(const Field& field) {
  static_assert(alignof(Field) >= sizeof(uint64_t));
  save_if_in(log_parts.header, &field, sizeof field);
}

// From now on the log is mirrored in the empty file at the absolute `path`. Throws InputError.
void mirror_log_in(const std::string& path);

// Whether all of the log is reaching a file.
bool log_is_mirrored();

// Registers a new, zeroed segment.
void add_log_segment(Table table, size_t index, const std::byte* memory, size_t bytes);

// A store to a truncated file raises SIGBUS. If `address` is in the log's mapping, this maps
// anonymous pages over it so that the store can be retried, and returns true. Async-signal-safe.
bool absorb_log_fault(uintptr_t address) noexcept;

// Set by absorb_log_fault, until the file is restored.
extern constinit std::atomic<bool> log_has_faulted;

// Writes the file afresh if it has been truncated or overwritten. Makes system calls.
void restore_log_file();

// Around fork. The child's log has no file.
void lock_mirror();
void unlock_mirror(bool in_child);

}  // namespace hipcheck
