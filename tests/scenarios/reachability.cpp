// Memory that the program can still reach at exit is kept, not lost. Each bug drops the last
// reference that its twin keeps.
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <map>
#include <mutex>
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

// With no call of memset, whose lazy binding would leave registers on the stack.
void scrub_stack() {
  volatile char bytes[1 << 16];
  for (volatile char& byte : bytes) byte = 0;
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

// As a worker of a pool does. The wait puts all of its registers on its stack.
BUG(kept_by_a_waiting_thread, "memory-leak", both_layouts()) {
  static auto& lock = *new std::mutex;
  static auto& never = *new std::condition_variable;
  static std::atomic<bool> allocated;
  std::thread([buggy] {
    void* volatile block = device_block_from_deep_frames();
    if (buggy) block = nullptr;
    std::unique_lock hold(lock);
    allocated = true;
    never.wait(hold, [] { return false; });
    OK(hipFree(block));
  }).detach();
  while (!allocated) std::this_thread::yield();
  const std::lock_guard once_it_waits(lock);
  usleep(20'000);
}

BUG(lost_beside_a_running_thread, "memory-leak") {
  std::thread([] {
    while (root != &root) continue;
  }).detach();
  void* block = device_block();
  if (!buggy) root = block;
}

BUG(perhaps_in_a_register, "memory-leak", severity("warning"), says("in a register")) {
  static std::atomic<bool> allocated;
  std::thread([buggy] {
    auto hidden = ~reinterpret_cast<uintptr_t>(device_block_from_deep_frames());
    if (!buggy) OK(hipFree(reinterpret_cast<void*>(~hidden)));
    scrub_stack();
    asm volatile("not %0; movb $1, %1; 1: pause; jmp 1b" ::"b"(hidden), "m"(allocated));
  }).detach();
  while (!allocated) std::this_thread::yield();
}

BUG(kept_until_containers_are_destroyed, "memory-leak", both_layouts()) {
  static std::vector<void*> cache;
  static thread_local std::vector<void*> scratch;
  for (std::vector<void*>* container : {&cache, &scratch}) {
    void* block = device_block();
    container->push_back(buggy ? nullptr : block);
  }
}

BUG(kept_in_a_device_table, "memory-leak", both_layouts()) {
  void** table = DeviceBuffer<void*>(1 << 18).release();
  root = static_cast<void*>(table);
  void* block = device_block();
  if (!buggy) OK(hipMemcpy(table + 200'000, &block, sizeof block, hipMemcpyHostToDevice));
}

BUG(kept_in_disguise, "memory-leak", both_layouts()) {
  [[maybe_unused]] static volatile struct [[gnu::packed]] {
    uintptr_t tagged, one_based, end;
    char flag;
    uintptr_t unaligned;
  } kept;
  const auto address = [&] {
    const auto block = reinterpret_cast<uintptr_t>(device_block());
    return buggy ? 0 : block;
  };
  kept.tagged = address() | uintptr_t{5} << 60;
  kept.one_based = address() - sizeof(double);
  kept.unaligned = address();
  kept.end = address() + 4096;
}

BUG(kept_in_protected_mappings, "memory-leak") {
  for (const int protection : {PROT_READ, PROT_NONE}) {
    const int file = memfd_create("table", 0);
    ENSURE(ftruncate(file, 4096) == 0);
    void* table = mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    void* block = device_block();
    *static_cast<void**>(table) = buggy ? nullptr : block;
    mprotect(table, 4096, protection);
  }
}

BUG(kept_in_an_arena_at_the_break, "memory-leak") {
  void* block = device_block();
  static_cast<void**>(sbrk(1 << 16))[1000] = buggy ? nullptr : block;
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
