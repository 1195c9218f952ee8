#include "base/process/memory_map.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <string>

#include "base/pages.h"
#include "base/process/threads.h"

namespace hipcheck {
namespace {

std::string_view take_field(std::string_view& line) {
  const std::string_view field = line.substr(0, line.find(' '));
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ', field.size())));
  return field;
}

// "begin-end rwxp offset device inode name"
MemoryMapping parse_mapping(std::string_view line) {
  const std::string_view range = take_field(line);
  const std::string_view access = take_field(line);
  for (int skipped = 0; skipped < 3; ++skipped) take_field(line);
  uintptr_t begin = 0;
  uintptr_t end = 0;
  const char* dash = std::from_chars(range.begin(), range.end(), begin, 16).ptr;
  std::from_chars(dash + 1, range.end(), end, 16);
  const bool writable = access[1] == 'w';
  if (line.starts_with("[anon:")) line = {};
  return {AddressRange::between(begin, end), access[0] == 'r' || writable, writable, line};
}

}  // namespace

size_t InputFile::read(uint64_t offset, void* into, size_t bytes) const {
  return std::max(0L, pread(file_.fd(), into, bytes, static_cast<off_t>(offset)));
}

bool for_each_mapping(FunctionRef<bool(const MemoryMapping&)> go_on) {
  // /proc/self is empty once the main thread has ended.
  const InputFile maps("/proc/thread-self/maps");
  std::string text;
  for (uint64_t offset = 0;;) {
    const size_t kept = text.size();
    text.resize(kept + kPageSize);
    const size_t added = maps.read(offset, &text[kept], kPageSize);
    if (added == 0) return offset != 0;
    offset += added;
    std::string_view rest(text.data(), kept + added);
    for (size_t end; (end = rest.find('\n')) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      if (!go_on(parse_mapping(rest.substr(0, end)))) return true;
    }
    text = std::string(rest);
  }
}

// A seccomp filter may forbid process_vm_readv or kill its caller, so /proc's mem file is preferred
// under one. That file needs a free descriptor, and cannot be opened after a change of user.
size_t read_memory(uintptr_t address, void* into, size_t bytes, Protection protection) {
  const auto by_system_call = [&] {
    const iovec local{into, bytes};
    const iovec remote{reinterpret_cast<void*>(address), bytes};
    // A raw system call, because sanitizers intercept the libc wrapper and check its buffers.
    return std::max(0L,
                    syscall(SYS_process_vm_readv, this_thread_id(), &local, 1L, &remote, 1L, 0L));
  };
  const bool is_filtered = prctl(PR_GET_SECCOMP) > 0;
  if (const size_t read = is_filtered ? 0 : by_system_call();
      read != 0 || (!is_filtered && errno == EFAULT && protection == Protection::kRespected)) {
    return read;
  }
  const InputFile memory("/proc/thread-self/mem");
  return memory ? memory.read(address, into, bytes) : by_system_call();
}

std::optional<uint64_t> read_word(uintptr_t address) {
  uint64_t word = 0;
  if (read_memory(address, &word, sizeof word) != sizeof word) return std::nullopt;
  return word;
}

bool can_read_memory() {
  const uint64_t probe = 1;
  return read_word(reinterpret_cast<uintptr_t>(&probe)) == probe;
}

bool is_hipcheck_memory(uintptr_t address) {
  bool own = false;
  for_each_hipcheck_mapping([&](uintptr_t base, size_t bytes) { own |= address - base < bytes; });
  return own;
}

}  // namespace hipcheck
