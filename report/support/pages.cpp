#include "report/support/pages.h"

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

struct Mapping {
  std::atomic<uintptr_t> base;
  std::atomic<size_t> bytes;
};

constexpr size_t kMaxMappings = 32768;
constinit std::array<Mapping, kMaxMappings> mappings{};
constinit std::atomic<size_t> mapping_count{0};

}  // namespace

void* try_map_pages(size_t bytes) noexcept {
  if (mapping_count.load() >= kMaxMappings) return nullptr;
  const int saved_errno = errno;
  const long base = syscall(SYS_mmap, nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved_errno;
  if (base == -1) return nullptr;
  if (const size_t slot = mapping_count++; slot < kMaxMappings) {
    mappings[slot].base = base;
    mappings[slot].bytes = round_up(bytes, kPageSize);
  }
  return reinterpret_cast<void*>(base);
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

void for_each_own_mapping(FunctionRef<void(uintptr_t, size_t)> visit) {
  for (size_t i = 0; i < std::min(mapping_count.load(), kMaxMappings); ++i) {
    if (const size_t bytes = mappings[i].bytes) visit(mappings[i].base, bytes);
  }
}

}  // namespace hipcheck
