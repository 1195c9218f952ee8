// Memory that the program can still reach at exit is kept, not lost. Each bug drops the last
// reference that its twin keeps.
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <map>
#include <thread>
#include <vector>

#include "tests/harness/scenario.h"

namespace {

void* device_block(size_t bytes = 4096) {
  void* block = nullptr;
  FLAGGED(hipMalloc(&block, bytes));
  return block;
}

// Leaves stale copies of the pointer well below the caller's frame.
void* device_block_from_deep_frames() {
  [[maybe_unused]] volatile char padding[4096] = {};
  return device_block();
}

struct Context {
  std::vector<void*> buffers;
};
void* volatile root;

}  // namespace

BUG(kept_by_a_singleton, "still-reachable") {
  static Context& context = *new Context;
  context.buffers.push_back(device_block());
  if (!buggy) OK(hipFree(context.buffers.back()));
}

BUG(owner_is_lost_too, "memory-leak", both_layouts()) {
  auto* context = new Context{{device_block()}};
  if (!buggy) root = context;
}

BUG(owner_was_deleted, "memory-leak", both_layouts()) {
  auto* context = new Context{{nullptr, nullptr, nullptr, device_block()}};
  root = context;
  if (buggy) delete context;
}

BUG(used_and_then_lost, "memory-leak", both_layouts()) {
  void* block = device_block();
  const Stream stream;
  const HostBuffer<> host(4096);
  OK(hipMemsetAsync(block, 1, 4096, stream));
  OK(hipMemcpyAsync(host, block, 4096, hipMemcpyDeviceToHost, stream));
  OK(hipStreamSynchronize(stream));
  std::puts("done");
  if (!buggy) root = block;
}

BUG(pool_keeps_an_interior_pointer, "memory-leak", both_layouts()) {
  static auto& free_slices = *new std::map<size_t, char*>;
  char* slab = static_cast<char*>(device_block(1 << 16));
  free_slices[256] = buggy ? nullptr : slab + 4096;
}

BUG(kept_in_a_mapped_arena, "memory-leak", both_layouts()) {
  constexpr size_t kSparse = size_t{4} << 30;
  auto* arena = static_cast<void**>(mmap(nullptr, kSparse, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  arena[kSparse / 16] = device_block();
  if (buggy) munmap(static_cast<void*>(arena), kSparse);
}

BUG(kept_in_a_pinned_table, "memory-leak", both_layouts()) {
  void** table = PinnedBuffer<void*>(8).release();
  root = static_cast<void*>(table);
  void* block = device_block();
  table[3] = buggy ? nullptr : block;
}

BUG(kept_by_a_thread_local, "memory-leak") {
  static thread_local void* volatile scratch;
  const auto keep = [] { scratch = device_block(); };
  if (buggy) {
    std::thread(keep).join();
  } else {
    keep();
    ENSURE(scratch != nullptr);
  }
}

BUG(kept_by_a_pthread_key, "memory-leak") {
  pthread_key_t key{};
  for (int made = 0; made < 40; ++made) pthread_key_create(&key, nullptr);  // past the first 32
  void* block = device_block();
  pthread_setspecific(key, buggy ? nullptr : block);
}

BUG(kept_by_a_waiting_thread, "memory-leak", both_layouts()) {
  static std::atomic<bool> allocated;
  std::thread([buggy] {
    void* volatile block = device_block_from_deep_frames();
    if (buggy) block = nullptr;
    allocated = true;
    sem_t never;
    sem_init(&never, 0, 0);
    sem_wait(&never);
    OK(hipFree(block));
  }).detach();
  while (!allocated) std::this_thread::yield();
}

BUG(kept_by_the_caller_of_exit, "memory-leak") {
  void* volatile block = device_block();
  if (!buggy) std::exit(block ? 0 : 1);
}

BUG(array_handle_in_a_global, "memory-leak") {
  const hipChannelFormatDesc format{32, 0, 0, 0, hipChannelFormatKindFloat};
  hipArray_t array = nullptr;
  FLAGGED(hipMallocArray(&array, &format, 8, 8, 0));
  if (!buggy) root = array;
}
