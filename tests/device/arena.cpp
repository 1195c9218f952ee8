// The device address space, and how much of each agent's capacity is in use.
#include <sys/mman.h>

#include <mutex>

#include "tests/device/free_ranges.h"
#include "tests/device/memory.h"

namespace softhsa {
namespace {

constexpr size_t kArenaBytes = size_t{256} << 30;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

struct Arena {
  size_t bytes = kArenaBytes;  // less under an address space limit
  uintptr_t base = reserve();
  std::mutex lock;  // also guards Agent::used
  FreeRanges unused{base, bytes};

  uintptr_t reserve() {
    for (; bytes >= kHugePage; bytes /= 2)
      if (void* start = mmap(nullptr, bytes, PROT_NONE, kAnonymous, -1, 0); start != MAP_FAILED)
        return uintptr_t(start);
    die("cannot reserve the device address space");
  }
};
Arena& arena() { return immortal<Arena>(); }

void give_back(std::byte* base, size_t bytes) {
  std::lock_guard hold(arena().lock);
  arena().unused.give_back(uintptr_t(base), bytes + settings().guard_bytes);
}

}  // namespace

std::byte* reserve_range(size_t bytes, std::byte* preferred) {
  if (bytes > kArenaBytes) return nullptr;
  bytes += settings().guard_bytes;
  uintptr_t start = uintptr_t(preferred) / kPage * kPage;
  std::lock_guard hold(arena().lock);
  if (!arena().unused.take_at(start, bytes))
    start = arena().unused.take(bytes, bytes >= kHugePage ? kHugePage : kPage);
  return reinterpret_cast<std::byte*>(start);
}

std::byte* map_range(size_t bytes) {
  std::byte* base = reserve_range(bytes);
  if (!base || mprotect(base, bytes, PROT_READ | PROT_WRITE) == 0) return base;
  // The kernel is out of mappings, so release_range would fail too. The range is untouched.
  give_back(base, bytes);
  return nullptr;
}

void make_inaccessible(void* base, size_t bytes) {
  if (mmap(base, bytes, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0) == MAP_FAILED)
    die("cannot unmap device memory");
}

void release_range(std::byte* base, size_t bytes) {
  make_inaccessible(base, bytes);
  give_back(base, bytes);
}

bool in_arena(const void* address) { return uintptr_t(address) - arena().base < arena().bytes; }

// msync fails if any page is unmapped, and otherwise does nothing.
bool is_mapped(const void* base, size_t bytes) {
  const size_t lead = uintptr_t(base) % kPage;
  return bytes <= cpu_agent().capacity && msync(as_bytes(base) - lead, lead + bytes, MS_ASYNC) == 0;
}

bool charge(Agent& agent, size_t bytes) {
  std::lock_guard hold(arena().lock);
  if (bytes > agent.capacity - agent.used) return false;
  agent.used += bytes;
  return true;
}

void refund(Agent& agent, size_t bytes) {
  std::lock_guard hold(arena().lock);
  agent.used -= bytes;
}

size_t available_bytes(const Agent& agent) {
  std::lock_guard hold(arena().lock);
  return agent.capacity - agent.used;
}

}  // namespace softhsa
