// Programs whose verdict or output depends on how HIP 7 differs, for the do-nothing runtime.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <string_view>
#include <vector>

namespace {

constexpr size_t kMiB = 1 << 20;

void fail_as_after_a_fault() {
  void* memory = nullptr;
  (void)hipExtMallocWithFlags(&memory, 64, hipDeviceMallocFinegrained);
}

// An unread error outlasts calls in which hipcheck asks the runtime something.
void print_errors() {
  fail_as_after_a_fault();
  char host[2][8] = {};
  (void)hipMemcpy(host[0], host[1], sizeof host[0], hipMemcpyHostToDevice);
  (void)hipCtxSetCurrent(nullptr);
  (void)hipDeviceSynchronize();
  const int result = hipExtGetLastError();
  const int error = hipGetLastError();
  std::printf("%d %d %d\n", result, error, hipGetLastError());
}

// Fills `to` on one stream, straight after a copy into it on another.
void copy_then_fill(void* to, const void* from, size_t bytes) {
  hipStream_t streams[2] = {};
  for (hipStream_t& stream : streams) (void)hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  (void)hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, streams[0]);
  (void)hipMemsetAsync(to, 0, bytes, streams[1]);
}

void upload(size_t bytes) {
  void* device = nullptr;
  (void)hipMalloc(&device, bytes);
  copy_then_fill(device, std::vector<char>(bytes).data(), bytes);
  (void)hipFree(device);
}

void copy_between_pinned_buffers() {
  void* buffers[2] = {};
  for (void*& buffer : buffers) (void)hipHostMalloc(&buffer, kMiB, 0);
  copy_then_fill(buffers[0], buffers[1], kMiB);
  for (void* buffer : buffers) (void)hipHostFree(buffer);
}

}  // namespace

int main(int, char** argv) {
  const std::string_view habit = argv[1];
  if (habit == "errors") print_errors();
  if (habit == "fault") fail_as_after_a_fault();
  if (habit == "small-upload") upload(kMiB);
  if (habit == "large-upload") upload(kMiB + 1);
  if (habit == "pinned-to-pinned") copy_between_pinned_buffers();
}
