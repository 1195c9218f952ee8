// Memory shared with other processes and APIs.
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/harness/scenario.h"

namespace {

constexpr size_t kBytes = 8192;

// A child process that exports memory and keeps it until this is destroyed. It must be made before
// the first HIP call.
class Exporter {
 public:
  Exporter() {
    int ends[2];
    ENSURE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    const bool is_child = fork() == 0;
    socket_ = ends[is_child];
    close(ends[!is_child]);
    if (is_child) serve();
    ENSURE(read(socket_, &handle_, sizeof handle_) == sizeof handle_);
  }
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  ~Exporter() {
    close(socket_);
    wait(nullptr);
  }

  char* open() const {
    void* memory = nullptr;
    OK(hipIpcOpenMemHandle(&memory, handle_, hipIpcMemLazyEnablePeerAccess));
    return static_cast<char*>(memory);
  }

 private:
  [[noreturn]] void serve() {
    {
      const DeviceBuffer<char> memory(kBytes);
      OK(hipIpcGetMemHandle(&handle_, memory));
      ENSURE(write(socket_, &handle_, sizeof handle_) == sizeof handle_);
      ENSURE(read(socket_, &handle_, 1) == 0);
    }
    _exit(0);
  }

  int socket_;
  hipIpcMemHandle_t handle_{};
};

}  // namespace

BUG(past_the_end, "fill-past-end", says("8,192-byte IPC mapping")) {
  const Exporter other;
  char* const memory = RELATED("allocated", other.open());
  OK(FLAGGED(hipMemset(memory, 0, kBytes + buggy)));
  OK(hipIpcCloseMemHandle(memory));
}

BUG(used_after_the_last_close, "access-after-free", may_crash()) {
  const Exporter other;
  char *const first = other.open(), *const second = other.open();
  OK(hipIpcCloseMemHandle(first));
  if (buggy) RELATED("freed", hipIpcCloseMemHandle(second));
  OK(FLAGGED(hipMemset(second, 0, kBytes)));
  if (!buggy) OK(hipIpcCloseMemHandle(second));
}

BUG(freed_instead_of_closed, "free-not-owned", says("hipIpcCloseMemHandle"), may_crash()) {
  const Exporter other;
  char* const memory = other.open();
  OK(FLAGGED(buggy ? hipFree(memory) : hipIpcCloseMemHandle(memory)));
}

// On HIP 5 the block can no longer be freed afterwards.
BUG(closed_instead_of_freed, "free-not-owned", says("hipFree"), also("memory-leak"), may_crash()) {
  char* const memory = DeviceBuffer<char>(kBytes).release();
  OK(FLAGGED(buggy ? hipIpcCloseMemHandle(memory) : hipFree(memory)));
}

BUG(export_after_free, "access-after-free", may_crash()) {
  DeviceBuffer<char> buffer(kBytes);
  char* const memory = buffer;
  hipIpcMemHandle_t handle;
  if (buggy) OK(hipFree(buffer.release()));
  OK(FLAGGED(hipIpcGetMemHandle(&handle, memory)));
}

BUG(race_that_another_process_may_order, "unordered-access", severity("warning")) {
  const DeviceBuffer<char> memory(kBytes);
  const Stream first, second;
  hipIpcMemHandle_t handle;
  OK(hipIpcGetMemHandle(&handle, memory));
  OK(hipMemsetAsync(memory, 1, kBytes, first));
  OK(FLAGGED(hipMemsetAsync(memory, 2, kBytes, buggy ? second : first)));
  OK(hipDeviceSynchronize());
}

// The CPU device has no graphics interop. tests/stand_in has the calls that succeed.
BUG(garbage_interop_handles, "unknown-handle", options("on_error=refuse")) {
  const DeviceBuffer<char> memory(kBytes);
  auto resource = reinterpret_cast<hipGraphicsResource_t>(memory.get());
  const hipExternalMemoryBufferDesc part{0, kBytes};
  void* buffer;
  size_t size;
  hipArray_t array;
  if (!buggy) return;
  FLAGGED(hipExternalMemoryGetMappedBuffer(&buffer, memory, &part));
  FLAGGED(hipDestroyExternalMemory(memory));
  FLAGGED(hipGraphicsMapResources(1, &resource));
  FLAGGED(hipGraphicsResourceGetMappedPointer(&buffer, &size, resource));
  FLAGGED(hipGraphicsSubResourceGetMappedArray(&array, resource, 0, 0));
  FLAGGED(hipGraphicsUnmapResources(1, &resource));
  FLAGGED(hipGraphicsUnregisterResource(resource));
}

BUG(null_external_descriptor, "null-argument", may_crash()) {
  const DeviceBuffer<char> memory(kBytes);
  hipExternalMemory_t external;
  if (buggy) FLAGGED(hipImportExternalMemory(&external, nullptr));
}

#if HIP_VERSION_MAJOR >= 7
// The range is whole pages, so it may reach past its block.
BUG(exported_range_past_its_pages, "range-past-end") {
  const DeviceBuffer<char> memory(5000);
  int file = -1;
  const size_t bytes = buggy ? 3 * 4096 : 2 * 4096;
  OK(FLAGGED(
      hipMemGetHandleForAddressRange(&file, memory, bytes, hipMemRangeHandleTypeDmaBufFd, 0)));
  close(file);
}
#endif
