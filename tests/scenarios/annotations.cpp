// What a program tells hipcheck through hipcheck/hipcheck.h.
#include "intercept/include/hipcheck/hipcheck.h"
#include "tests/harness/scenario.h"

namespace {

struct Pool : DeviceBuffer<char> {
  Pool() : DeviceBuffer(4096) { HIPCHECK_POOL_CREATE(get(), "scratch"); }
  ~Pool() { HIPCHECK_POOL_DESTROY(get()); }
};

// Not inlined, and followed by a call that clears the stack, so that no copy of the pointer stays.
[[gnu::noinline]] void lose_memory(bool ignored) {
  void* lost = nullptr;
  ignored ? hipMalloc(&lost, 64) : FLAGGED(hipMalloc(&lost, 64));
  if (ignored) HIPCHECK_IGNORE_LEAK(lost);
}

[[gnu::noinline]] void lose_pool_block(char* pool, bool given_back) {
  FLAGGED(HIPCHECK_POOL_ALLOC(pool + 256, 100));
  if (given_back) HIPCHECK_POOL_FREE(pool + 256);
}

[[gnu::noinline]] void clear_stack() {
  volatile char stack[1 << 14];
  for (volatile char& byte : stack) byte = 0;
}

}  // namespace

BUG(overrun_into_pool_neighbour, "fill-past-end", both_layouts(), says("100-byte")) {
  const Pool pool;
  RELATED("allocated", HIPCHECK_POOL_ALLOC(pool, 100));
  HIPCHECK_POOL_ALLOC(pool + 100, 100);
  FLAGGED(hipMemset(pool, 0, buggy ? 104 : 100));
}

BUG(pool_bytes_never_handed_out, "wild-pointer", says("scratch")) {
  const Pool pool;
  HIPCHECK_POOL_ALLOC(pool, 128);
  FLAGGED(hipMemset(pool + (buggy ? 1024 : 64), 0, 64));
}

BUG(pool_block_used_after_free, "access-after-free", both_layouts()) {
  const Pool pool;
  HIPCHECK_POOL_ALLOC(pool, 128);
  RELATED("freed", HIPCHECK_POOL_FREE(pool));
  if (!buggy) HIPCHECK_POOL_ALLOC(pool, 256);
  FLAGGED(hipMemset(pool, 0, 128));
}

BUG(pool_block_freed_twice, "freed-twice") {
  const Pool pool;
  HIPCHECK_POOL_ALLOC(pool + 256, 128);
  if (buggy) RELATED("freed", HIPCHECK_POOL_FREE(pool + 256));
  FLAGGED(HIPCHECK_POOL_FREE(pool + 256));
}

BUG(pool_block_freed_from_inside, "free-interior") {
  const Pool pool;
  HIPCHECK_POOL_ALLOC(pool, 128);
  FLAGGED(HIPCHECK_POOL_FREE(pool + (buggy ? 8 : 0)));
}

BUG(pool_hands_out_too_much, "range-past-end") {
  const Pool pool;
  FLAGGED(HIPCHECK_POOL_ALLOC(pool + 4000, buggy ? 100 : 96));
}

BUG(pool_hands_out_bytes_twice, "invalid-value", says("overlaps")) {
  const Pool pool;
  RELATED("allocated", HIPCHECK_POOL_ALLOC(pool + 128, 128));
  FLAGGED(HIPCHECK_POOL_ALLOC(pool, buggy ? 129 : 128));
}

BUG(pool_block_leaked, "memory-leak", says("100-byte")) {
  static char* const pool = DeviceBuffer<char>(4096).release();
  HIPCHECK_POOL_CREATE(pool, nullptr);
  lose_pool_block(pool, !buggy);
  clear_stack();
}

CORRECT(destroyed_pool_is_ordinary_memory) {
  const DeviceBuffer<char> memory(4096);
  HIPCHECK_POOL_CREATE(memory, nullptr);
  HIPCHECK_POOL_ALLOC(memory, 128);
  HIPCHECK_POOL_DESTROY(memory);
  OK(hipMemset(memory, 0, 4096));
}

CORRECT(freeing_a_pool_frees_its_blocks, packed()) {
  for (int round = 0; round < 2; ++round) {
    const DeviceBuffer<char> memory(4096);
    HIPCHECK_POOL_CREATE(memory, nullptr);
    HIPCHECK_POOL_ALLOC(memory + 256, 128);
  }
}

BUG(write_to_marked_range, "write-to-read-only", says("weights")) {
  const DeviceBuffer<char> weights(1024);
  const HostBuffer<char> host(1024);
  HIPCHECK_NAME_BUFFER(weights, "weights");
  RELATED("marked", HIPCHECK_MARK_READ_ONLY(weights + 256, 512));
  HIPCHECK_MARK_WRITABLE(weights + 384, 128);
  OK(hipMemcpy(host, weights, 1024, hipMemcpyDeviceToHost));
  OK(hipMemset(weights, 0, 256));
  FLAGGED(hipMemcpy(weights + 384, host, buggy ? 129 : 128, hipMemcpyHostToDevice));
}

CORRECT(marks_end_with_their_memory, packed()) {
  for (int round = 0; round < 2; ++round) {
    const DeviceBuffer<char> memory(1024);
    HIPCHECK_MARK_READ_ONLY(memory, 1024);
  }
  const Pool pool;
  for (int round = 0; round < 2; ++round) {
    HIPCHECK_POOL_ALLOC(pool, 128);
    OK(hipMemset(pool, 0, 128));
    HIPCHECK_MARK_READ_ONLY(pool, 128);
    HIPCHECK_POOL_FREE(pool);
  }
}

BUG(leak_found_on_request, "memory-leak") {
  ENSURE(HIPCHECK_IS_ACTIVE());
  const DeviceBuffer<char> in_use(64);
  lose_memory(!buggy);
  clear_stack();
  ENSURE(HIPCHECK_CHECK_LEAKS() == (buggy ? 1 : 0));
  ENSURE(HIPCHECK_CHECK_LEAKS() == 0);
}
