// Calls other than copies and fills, each against every kind of held stream.
// A name is "CALL ARGUMENT while STREAM".
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <vector>

#include "tests/programs/waits/waits.h"

namespace waits {
namespace {

using enum Memory;

constexpr size_t kBytes = 4096;

std::vector<Stream> streams;

void for_each_held(const std::string& name, const std::function<void(const Stream&)>& body) {
  for (const Stream& held : streams) run_case(name + " while " + held.name, [&] { body(held); });
}

void try_call(const std::string& name, const std::function<hipError_t()>& call) {
  for_each_held(name, [&](const Stream& held) { attempt(held, call); });
}

// `make` runs before the stream is held.
template <class Make, class Destroy>
void try_release(const std::string& name, Make make, Destroy destroy) {
  for_each_held(name, [&](const Stream& held) {
    const auto object = make();
    attempt(held, [&] { return destroy(object); });
  });
}

hipEvent_t new_event() {
  hipEvent_t event = nullptr;
  need(hipEventCreate(&event));
  return event;
}

void try_calls_on(const Stream& stream) {
  hipStream_t on = stream.handle;
  const std::string name = std::string(" ") + stream.name;
  static char* const kDeviceMemory = allocate(kDevice, kBytes);
  static char* const kPinnedMemory = allocate(kPinned, kBytes);
  static hipEvent_t start = new_event(), event = new_event();
  const auto recorded = [&] {
    need(hipEventRecord(event, on));
    return event;
  };

  try_call("hipStreamSynchronize" + name, [&] { return hipStreamSynchronize(on); });
  try_call("hipStreamQuery" + name,
           [&] { return until_ready([&] { return hipStreamQuery(on); }); });
  try_call("hipEventRecord" + name, [&] { return hipEventRecord(event, on); });
  try_call("hipEventSynchronize" + name, [&] { return hipEventSynchronize(recorded()); });
  try_call("hipEventQuery" + name,
           [&] { return until_ready(std::bind_front(hipEventQuery, recorded())); });
  try_call("hipEventElapsedTime" + name, [&] {
    float time = 0;
    need(hipEventRecord(start, on));
    return until_ready(std::bind_front(hipEventElapsedTime, &time, start, recorded()));
  });
  try_call("hipLaunchKernel" + name, [&] {
    launch_idle_kernel(on);
    return hipGetLastError();
  });
  try_call("hipMemcpyWithStream" + name, [&] {
    return hipMemcpyWithStream(kPinnedMemory, kDeviceMemory, kBytes, hipMemcpyDeviceToHost, on);
  });
  // In the calls below, some runtimes take these handles for addresses.
  if (name == " per-thread" || name == " legacy") return;
  try_call("hipStreamWaitEvent" + name, [&] {
    static const Stream kWaiter = new_stream("waiter", hipStreamNonBlocking);
    return hipStreamWaitEvent(kWaiter.handle, recorded(), 0);
  });
  try_call("hipStreamWriteValue32" + name,
           [&] { return hipStreamWriteValue32(on, kDeviceMemory, 1, 0); });
  try_call("hipStreamWaitValue32" + name,
           [&] { return hipStreamWaitValue32(on, kDeviceMemory, 0, hipStreamWaitValueGte, ~0U); });
}

hipArray_t new_array() {
  hipArray_t array = nullptr;
  need(hipMallocArray(&array, &kByteFormat, 64, 64, 0));
  return array;
}

hipTextureObject_t new_texture() {
  static char* const kTexels = allocate(kDevice, kBytes);
  hipResourceDesc resource{hipResourceTypeLinear};
  resource.res.linear = {kTexels, kByteFormat, kBytes};
  const hipTextureDesc sampling{};
  hipTextureObject_t texture{};
  need(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void try_releases() {
  for (const Memory memory : {kDevice, kOtherGpu, kFine, kPinned, kManaged})
    try_release(
        std::string("hipFree ") + name_of(memory), [=] { return allocate(memory, kBytes); },
        hipFree);
  try_call("hipFree null", [] { return hipFree(nullptr); });
  try_release("hipHostFree pinned", [] { return allocate(kPinned, kBytes); }, hipHostFree);
  try_release(
      "hipHostUnregister registered", [] { return allocate(kRegistered, kBytes); },
      hipHostUnregister);
  try_release("hipFreeArray array", new_array, hipFreeArray);
  try_release("hipDestroyTextureObject texture", new_texture, hipDestroyTextureObject);
  try_release("hipEventDestroy event", new_event, hipEventDestroy);
  for (const unsigned flags : {hipStreamDefault, hipStreamNonBlocking}) {
    const char* name = flags == hipStreamDefault ? "blocking" : "non-blocking";
    run_case(std::string("hipStreamDestroy ") + name + " while itself", [&] {
      const Stream stream = new_stream(name, flags);
      attempt(stream, [&] { return hipStreamDestroy(stream.handle); });
    });
  }
}

// After try_releases, because HIP 5.2 cannot destroy a stream while a pool holds a freed block.
void try_pools(const Stream& stream) {
  void* block = nullptr;
  const auto allocate_async = [&] { return hipMallocAsync(&block, kBytes, stream.handle); };
  const auto free_async = [&](void* memory) { return hipFreeAsync(memory, stream.handle); };
  const auto new_pool_block = [&] {
    need(allocate_async());
    need(hipDeviceSynchronize());
    return block;
  };
  try_call("hipMallocAsync pool", allocate_async);
  try_release("hipFreeAsync pool", new_pool_block, free_async);
  try_release("hipFreeAsync device", [] { return allocate(kDevice, kBytes); }, free_async);
  try_release("hipFree pool", new_pool_block, hipFree);
}

void try_unmapping([[maybe_unused]] int device) {
#if HIP_VERSION >= 50700000
  constexpr size_t kGranule = 2 << 20;
  const auto map = [&] {
    hipMemAllocationProp properties{};
    properties.type = hipMemAllocationTypePinned;
    properties.location = {hipMemLocationTypeDevice, device};
    const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
    hipMemGenericAllocationHandle_t memory{};
    void* range = nullptr;
    need(hipMemCreate(&memory, kGranule, &properties, 0));
    need(hipMemAddressReserve(&range, kGranule, 0, nullptr, 0));
    need(hipMemMap(range, kGranule, 0, memory, 0));
    need(hipMemSetAccess(range, kGranule, &access, 1));
    return range;
  };
  int supported = 0;
  hipDeviceGetAttribute(&supported, hipDeviceAttributeVirtualMemoryManagementSupported, device);
  hipGetLastError();
  if (supported)
    try_release(device == 0 ? "hipMemUnmap device" : "hipMemUnmap other-gpu", map,
                [](void* range) { return hipMemUnmap(range, kGranule); });
#endif
}

// Only another process can export what this one opens.
void try_closing_shared_memory() {
  static hipIpcMemHandle_t handle;
  static FILE* exporter = nullptr;
  const auto open = [] {
    if (!exporter) {
      exporter = popen(("exec /proc/" + std::to_string(getpid()) + "/exe export").c_str(), "r");
      need(std::fread(&handle, sizeof handle, 1, exporter) == 1 ? hipSuccess : hipErrorUnknown);
    }
    void* block = nullptr;
    need(hipIpcOpenMemHandle(&block, handle, hipIpcMemLazyEnablePeerAccess));
    return block;
  };
  try_release("hipIpcCloseMemHandle device", open, hipIpcCloseMemHandle);
  if (exporter) pclose(exporter);
}

void try_reset() {
  for (const int device : {0, 1}) {
    run_case(std::string("hipDeviceReset other-gpu while ") + (device ? "other-gpu-" : "") +
                 "non-blocking",
             [&] {
               attempt(new_stream("", hipStreamNonBlocking, device), [] {
                 need(hipSetDevice(1));
                 const hipError_t status = hipDeviceReset();
                 need(hipSetDevice(0));
                 return status;
               });
               renew_after_reset(1);
             });
  }
}

}  // namespace

void export_memory() {
  hipIpcMemHandle_t handle;
  need(hipIpcGetMemHandle(&handle, allocate(kDevice, kBytes)));
  if (write(STDOUT_FILENO, &handle, sizeof handle) < 0) return;
  pollfd output{STDOUT_FILENO};
  poll(&output, 1, -1);  // until the importer closes the pipe
}

void run_other_calls() {
  streams = {{"null", nullptr},
             new_stream("blocking", hipStreamDefault),
             new_stream("non-blocking", hipStreamNonBlocking),
             {"per-thread", hipStreamPerThread},
             {"other-gpu-null", nullptr, 1},
             new_stream("other-gpu-non-blocking", hipStreamNonBlocking, 1)};
  try_call("nothing -", [] { return hipSuccess; });
  try_call("hipDeviceSynchronize -", hipDeviceSynchronize);
  for (const Stream& stream : streams)
    if (stream.device == 0) try_calls_on(stream);
#if HIP_VERSION_MAJOR >= 6
  try_calls_on({"legacy", hipStreamLegacy});
#endif
  for (const Memory memory : {kDevice, kPinned, kRegistered, kManaged}) {
    try_call(std::string("allocate ") + name_of(memory),
             [=] { return allocate(memory, kBytes) ? hipSuccess : hipErrorOutOfMemory; });
  }
  try_releases();
  try_pools(streams[2]);
  for (const int device : {0, 1}) try_unmapping(device);
  try_closing_shared_memory();
  try_reset();
}

}  // namespace waits
