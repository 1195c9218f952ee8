#include "base/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <new>

namespace hipcheck {
namespace {

struct OwnMapping {
  std::atomic<uintptr_t> base;
  std::atomic<size_t> bytes;
};

// A list of hipcheck's mappings, newest chunk first. Lock-free, because the hooks reach it.
struct Chunk {
  Chunk* older;
  std::atomic<size_t> used;
  std::array<OwnMapping, 1023> mappings;
};

constinit Chunk first_chunk{};
constinit std::atomic<Chunk*> newest_chunk{&first_chunk};

void* map_raw(size_t bytes) {
  const int saved_errno = errno;
  const long base = syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved_errno;
  return base == -1 ? nullptr : reinterpret_cast<void*>(base);
}

// Null if a new chunk is needed and there is no memory for it.
OwnMapping* take_entry() {
  while (true) {
    Chunk* chunk = newest_chunk;
    if (const size_t index = chunk->used++; index < chunk->mappings.size()) {
      return &chunk->mappings[index];
    }
    auto* fresh = static_cast<Chunk*>(map_raw(sizeof(Chunk)));
    if (!fresh) return nullptr;
    fresh->older = chunk;
    // A thread that loses this race leaks its chunk.
    newest_chunk.compare_exchange_strong(chunk, fresh);
  }
}

}  // namespace

void* try_map_pages(size_t bytes) noexcept {
  void* pages = map_raw(bytes);
  OwnMapping* entry = pages ? take_entry() : nullptr;
  if (!entry) return nullptr;
  entry->base = reinterpret_cast<uintptr_t>(pages);
  entry->bytes = round_up(bytes, kPageSize);
  return pages;
}

void* map_pages(size_t bytes) {
  void* pages = try_map_pages(bytes);
  if (!pages) throw std::bad_alloc();
  return pages;
}

void prefer_huge_pages(void* pages, size_t bytes) noexcept {
  constexpr size_t kLarge = size_t{8} << 20;
  const int saved_errno = errno;
  if (bytes >= kLarge) madvise(pages, bytes, MADV_HUGEPAGE);
  errno = saved_errno;
}

void for_each_hipcheck_mapping(FunctionRef<void(uintptr_t, size_t)> visit) {
  for (const Chunk* chunk = newest_chunk; chunk; chunk = chunk->older) {
    for (const OwnMapping& mapping : chunk->mappings) {
      if (const size_t bytes = mapping.bytes) visit(mapping.base, bytes);
    }
  }
}

}  // namespace hipcheck
