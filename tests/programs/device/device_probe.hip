// Shows what the CPU device does, without hipcheck.
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/scenario.h"

SOFTHSA_KERNEL(count_up, int* data) { data[threadIdx.x] = static_cast<int>(threadIdx.x); }
SOFTHSA_KERNEL(poke, char* data, size_t offset) { data[offset] = 1; }

static char read_byte(const char* device) {
  char byte = 0;
  OK(hipMemcpy(&byte, device, 1, hipMemcpyDeviceToHost));
  return byte;
}

CORRECT(twin_runs) {
  const DeviceBuffer<int> data(64);
  count_up<<<1, 64>>>(data);
  int last = 0;
  OK(hipMemcpy(&last, data + 63, sizeof last, hipMemcpyDeviceToHost));
  ENSURE(last == 63);
}

CORRECT(write_to_freed_block) {
  DeviceBuffer data(4096);
  poke<<<1, 1>>>(data, 0);  // loads the code object now, so it cannot move into the freed block
  char* stale = data.release();
  OK(hipFree(stale));
  poke<<<1, 1>>>(stale, 0);
  OK(hipDeviceSynchronize());
}

CORRECT(overrun_reaches_neighbour) {
  const DeviceBuffer first(100);
  const DeviceBuffer second(100);
  ENSURE(second - first == 256);
  poke<<<1, 1>>>(first, 256);
  ENSURE(read_byte(second) == 1);
}

CORRECT(freed_block_comes_back_unchanged) {
  char* first = DeviceBuffer(100).release();
  poke<<<1, 1>>>(first, 7);
  OK(hipFree(first));
  char* second = nullptr;
  OK(hipMalloc(&second, 64));
  ENSURE(second == first && read_byte(second + 7) == 1);
}

CORRECT(export_second_block) {
  const DeviceBuffer first(100);
  const DeviceBuffer second(100);
  hipIpcMemHandle_t handle;
  OK(hipIpcGetMemHandle(&handle, second));
  int channel[2];
  ENSURE(pipe(channel) == 0 && write(channel[1], &handle, sizeof handle) == sizeof handle);
  if (fork() == 0) {
    dup2(channel[0], STDIN_FILENO);
    execl("/proc/self/exe", "importer", "import_block", nullptr);
    _exit(1);
  }
  wait(nullptr);
  ENSURE(read_byte(first) == 0 && read_byte(second) == 1);
}

CORRECT(import_block) {
  hipIpcMemHandle_t handle;
  ENSURE(read(STDIN_FILENO, &handle, sizeof handle) == sizeof handle);
  void* block = nullptr;
  OK(hipIpcOpenMemHandle(&block, handle, hipIpcMemLazyEnablePeerAccess));
  poke<<<1, 1>>>(static_cast<char*>(block), 0);
  OK(hipDeviceSynchronize());
  OK(hipIpcCloseMemHandle(block));
}
