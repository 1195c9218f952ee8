// The pageable side of a copy: its bounds, its lifetime and its protection.
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <vector>

#include "tests/harness/scenario.h"

namespace {

constexpr size_t kPage = 4096;
constexpr size_t kOwnMapping = 40 << 20;  // glibc maps and unmaps a block this large by itself
constexpr auto kUp = hipMemcpyHostToDevice;
constexpr auto kDown = hipMemcpyDeviceToHost;

char* map(size_t bytes, int protection = PROT_READ | PROT_WRITE, void* hint = nullptr) {
  return static_cast<char*>(mmap(hint, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

// Hides from the compiler that a pointer is stale.
char* untraceable(void* pointer) {
  char* volatile copy = static_cast<char*>(pointer);
  return copy;
}

float weights[30];
const int kCoefficients[4] = {1, 2, 3, 4};

}  // namespace

BUG(heap_block_by_one_byte, "host-buffer-overrun", says("101-byte heap block")) {
  const DeviceBuffer<> device(200);
  const HostBuffer<> host(101);
  FLAGGED(hipMemcpy(device, host, buggy ? 102 : 101, kUp));
}

BUG(vector_from_its_middle, "host-buffer-overrun", says("4,000-byte heap block")) {
  const DeviceBuffer<float> device(1000);
  const auto host = RELATED("allocated", std::vector<float>(1000));
  FLAGGED(hipMemcpy(device, &host[500], (buggy ? 1000 : 500) * sizeof(float), kUp));
}

BUG(vector_from_its_end, "host-buffer-overrun") {
  const DeviceBuffer<int> device(5);
  const std::vector<int> host(5);
  FLAGGED(hipMemcpy(device, host.data() + (buggy ? 5 : 4), sizeof(int), kUp));
}

BUG(block_shrunk_by_realloc, "host-buffer-overrun", says("64-byte heap block")) {
  const DeviceBuffer<> device(4096);
  void* host = std::calloc(4096, 1);
  OK(hipMemcpy(device, host, 4096, kUp));
  host = reallocarray(host, buggy ? 8 : 512, 8);
  FLAGGED(hipMemcpy(device, host, 4096, kUp));
  std::free(host);
}

BUG(aligned_block, "host-buffer-overrun", says("1,000-byte heap block")) {
  const DeviceBuffer<> device(1024);
  void* host = nullptr;
  ENSURE(posix_memalign(&host, 256, buggy ? 1000 : 1024) == 0);
  FLAGGED(hipMemcpy(device, host, 1024, kUp));
  std::free(host);
}

BUG(pitched_rows_of_a_heap_image, "host-buffer-overrun") {
  const DeviceBuffer<> device(64 * 8);
  const HostBuffer<> host(buggy ? 48 * 8 : 64 * 7 + 48);
  FLAGGED(hipMemcpy2D(device, 64, host, 64, 48, 8, kUp));
}

CORRECT(usable_size_may_be_used) {
  const DeviceBuffer<> device(2000);
  for (const size_t asked : {1, 1020}) {
    const HostBuffer<> host(asked);
    OK(hipMemcpy(host, device, malloc_usable_size(host), kDown));
  }
}

CORRECT(failed_realloc_keeps_the_block) {
  const DeviceBuffer<> device(64);
  const HostBuffer<> host(64);
  const volatile size_t too_much = SIZE_MAX / 4;
  ENSURE(std::realloc(untraceable(host), too_much) == nullptr);
  OK(hipMemcpy(device, host, 64, kUp));
}

BUG(static_global, "host-buffer-overrun", says("120-byte global"), says("weights")) {
  const DeviceBuffer<float> device(32);
  FLAGGED(hipMemcpy(device, weights, (buggy ? 32 : 30) * sizeof(float), kUp));
}

BUG(stack_scalar, "host-buffer-overrun", says("4-byte stack variable 'count'")) {
  const DeviceBuffer<uint64_t> device(1);
  const uint32_t count = 0;
  FLAGGED(hipMemcpy(device, &count, buggy ? 8 : 4, kUp));
}

namespace {
void upload(void* device, const void* host, size_t bytes) {
  FLAGGED(hipMemcpy(device, host, bytes, kUp));
}
}  // namespace

BUG(stack_array_of_a_caller, "host-buffer-overrun", says("stack variable 'row'")) {
  const DeviceBuffer<float> device(64);
  const float row[48] = {};
  upload(device, row, sizeof row);
  upload(device, row + 8, (buggy ? 48 : 40) * sizeof(float));
}

BUG(past_the_top_of_the_stack, "host-buffer-overrun", says("'s stack"), may_crash()) {
  const DeviceBuffer<> device(16 << 20);
  void* scratch = __builtin_alloca(256);
  std::memset(scratch, 0, 256);
  FLAGGED(hipMemcpy(device, scratch, buggy ? 16 << 20 : 256, kUp));
}

BUG(past_a_mapping, "host-buffer-overrun", says("mapping"), may_crash()) {
  const DeviceBuffer<> device(3 * kPage);
  char* host = map(3 * kPage);
  OK(hipMemcpy(device, host, 3 * kPage, kUp));
  mprotect(host + 2 * kPage, kPage, buggy ? PROT_NONE : PROT_READ);
  FLAGGED(hipMemcpy(device, host, 3 * kPage, kUp));
}

CORRECT(mapping_grown_by_mremap) {
  const DeviceBuffer<> device(64 * kPage);
  void* host = mremap(map(kPage), kPage, 64 * kPage, MREMAP_MAYMOVE);
  OK(hipMemcpy(host, device, 64 * kPage, kDown));
}

BUG(vector_that_moved, "host-access-after-free") {
  const DeviceBuffer<float> device(500);
  auto host = RELATED("allocated", std::vector<float>(500));
  const float* saved = host.data();
  RELATED("freed", host.resize(2000));
  FLAGGED(hipMemcpy(device, buggy ? saved : host.data(), 500 * sizeof(float), kUp));
}

BUG(small_freed_block, "host-access-after-free") {
  const DeviceBuffer<> device(200);
  void* host = std::calloc(200, 1);
  const char* saved = untraceable(host);
  if (buggy) std::free(host);
  FLAGGED(hipMemcpy(device, saved + 100, 100, kUp));
  if (!buggy) std::free(host);
}

BUG(freed_block_that_was_unmapped, "host-access-after-free", may_crash()) {
  const DeviceBuffer<> device(kPage);
  void* host = std::calloc(kOwnMapping, 1);
  const char* saved = untraceable(host);
  if (buggy) RELATED("freed", std::free(host));
  FLAGGED(hipMemcpy(device, saved, kPage, kUp));
  if (!buggy) std::free(host);
}

CORRECT(freed_block_mapped_again) {
  const DeviceBuffer<> device(kPage);
  void* block = std::malloc(kOwnMapping);
  char* old = untraceable(block);
  std::free(block);
  ENSURE(map(kOwnMapping, PROT_READ, old - 16) == old - 16);
  OK(hipMemcpy(device, old, kPage, kUp));
}

CORRECT(freed_block_becomes_a_thread_stack) {
  static const DeviceBuffer<>* device;
  const DeviceBuffer<> memory(kPage);
  device = &memory;
  std::free(untraceable(std::malloc(kOwnMapping)));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kOwnMapping - 2 * kPage);
  pthread_t thread{};
  const auto copy = [](void*) -> void* {
    static thread_local char staged[kPage];
    OK(hipMemcpy(*device, staged, sizeof staged, kUp));
    return nullptr;
  };
  pthread_create(&thread, &attributes, copy, nullptr);
  pthread_join(thread, nullptr);
}

// As ctypes does, or a library loaded with RTLD_DEEPBIND.
extern "C" void* __libc_malloc(size_t);
extern "C" void __libc_free(void*);

CORRECT(freed_block_reused_behind_the_hooks) {
  const DeviceBuffer<> device(5000);
  for (const size_t size : {40, 600, 5000}) {
    std::free(untraceable(std::calloc(size, 1)));
    void* unseen = __libc_malloc(size);
    OK(hipMemcpy(unseen, device, size, kDown));
    __libc_free(unseen);
  }
}

BUG(download_into_a_constant, "write-to-read-only", says("kCoefficients"), may_crash()) {
  const DeviceBuffer<int> device(4);
  int writable[4];
  FLAGGED(hipMemcpy(buggy ? const_cast<int*>(kCoefficients) : writable, device, 16, kDown));
}

BUG(download_into_a_read_only_mapping, "write-to-read-only", may_crash()) {
  const DeviceBuffer<> device(kPage);
  char* host = map(kPage, PROT_READ);
  OK(hipMemcpy(device, host, kPage, kUp));
  if (!buggy) mprotect(host, kPage, PROT_READ | PROT_WRITE);
  FLAGGED(hipMemcpy(host, device, kPage, kDown));
}

BUG(upload_from_unmapped_memory, "wild-pointer", may_crash()) {
  const DeviceBuffer<> device(kPage);
  char* host = map(kPage);
  OK(hipMemcpy(device, host, kPage, kUp));
  if (buggy) munmap(host, kPage);
  FLAGGED(hipMemcpy(device, host, kPage, kUp));
}

CORRECT(freed_device_address_mapped_by_the_program, cpu_device()) {
  const DeviceBuffer<> device(kPage);
  void* old = nullptr;
  OK(hipMalloc(&old, 4 << 20));
  OK(hipFree(old));
  ENSURE(mmap(old, kPage, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == old);
  OK(hipMemcpy(device, old, kPage, kUp));
}

CORRECT(heap_checks_can_be_turned_off, options("host_heap=0")) {
  const DeviceBuffer<> device(104);
  const HostBuffer<> host(101);
  OK(hipMemcpy(device, host, 104, kUp));
}

CORRECT(arena_where_the_heap_once_was) {
  const DeviceBuffer device(4096);
  std::array<void*, 100> blocks{};
  for (void*& block : blocks) block = std::malloc(60'000);
  for (size_t i = blocks.size(); i-- > 0;) std::free(blocks[i]);
  const auto* arena = static_cast<char*>(sbrk(2 << 20));
  for (size_t at = 0; at < 2 << 20; at += 1 << 17) {
    OK(hipMemcpy(device, arena + at, 4096, hipMemcpyHostToDevice));
  }
}
