#include "intercept/hooks/private_heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <new>

#include "base/pages.h"
#include "base/spin_lock.h"

namespace hipcheck {
namespace {

// Precedes each block. Blocks are powers of two, header included.
struct alignas(16) Header {
  Header* next_free;
  size_t size_class;
};

struct alignas(64) SizeClass {
  SpinLock lock;
  Header* free_list = nullptr;
  std::byte* unused = nullptr;
  size_t unused_bytes = 0;
  size_t mapped_bytes = 0;
};

constexpr size_t kClasses = 40;
constexpr size_t kSmallestChunk = size_t{64} << 10;
constexpr size_t kLargestChunk = size_t{64} << 20;
constexpr size_t kReturnPagesFrom = size_t{1} << 20;
constinit std::array<SizeClass, kClasses> classes{};

void* allocate(size_t bytes) {
  if (bytes >= size_t{1} << (kClasses - 2)) throw std::bad_alloc();
  const size_t size_class = std::bit_width(bytes + sizeof(Header) - 1);
  const size_t block_bytes = size_t{1} << size_class;
  SizeClass& from = classes[size_class];
  const std::lock_guard hold(from.lock);
  if (Header* block = from.free_list) {
    from.free_list = block->next_free;
    return block + 1;
  }
  if (from.unused_bytes == 0) {
    const size_t chunk =
        std::max(block_bytes, std::clamp(from.mapped_bytes, kSmallestChunk, kLargestChunk));
    from.unused = static_cast<std::byte*>(map_pages(chunk));
    from.unused_bytes = chunk;
    from.mapped_bytes += chunk;
  }
  from.unused_bytes -= block_bytes;
  return new (from.unused + from.unused_bytes) Header{nullptr, size_class} + 1;
}

void release(void* pointer) {
  if (!pointer) return;
  Header* block = static_cast<Header*>(pointer) - 1;
  if (const size_t bytes = size_t{1} << block->size_class; bytes >= kReturnPagesFrom) {
    madvise(reinterpret_cast<std::byte*>(block) + kPageSize, bytes - kPageSize, MADV_DONTNEED);
  }
  SizeClass& to = classes[block->size_class];
  const std::lock_guard hold(to.lock);
  block->next_free = to.free_list;
  to.free_list = block;
}

}  // namespace

void lock_private_heap() {
  for (SizeClass& size_class : classes) size_class.lock.lock();
}

void unlock_private_heap() {
  for (SizeClass& size_class : classes) size_class.lock.unlock();
}

}  // namespace hipcheck

void* operator new(size_t bytes) { return hipcheck::allocate(bytes); }
void operator delete(void* pointer) noexcept { hipcheck::release(pointer); }
void operator delete(void* pointer, size_t) noexcept { hipcheck::release(pointer); }

// The block's own address is kept just below the aligned one.
void* operator new(size_t bytes, std::align_val_t alignment) {
  const auto unit = static_cast<size_t>(alignment);
  void* block = hipcheck::allocate(bytes + unit);
  auto** aligned =
      reinterpret_cast<void**>(hipcheck::round_up(reinterpret_cast<uintptr_t>(block) + 1, unit));
  aligned[-1] = block;
  return static_cast<void*>(aligned);
}
void operator delete(void* pointer, std::align_val_t) noexcept {
  if (pointer) hipcheck::release(static_cast<void**>(pointer)[-1]);
}
void operator delete(void* pointer, size_t, std::align_val_t alignment) noexcept {
  operator delete(pointer, alignment);
}
