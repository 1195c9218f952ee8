// How runtimes for SYCL and OpenCL, and small owning wrappers, use HIP.
#include "tests/harness/arrays.h"

namespace {

// Such layers fill in only the fields that they believe to matter.
HIP_MEMCPY3D half_filled_upload(const void* host, void* device, unsigned pitch, unsigned rows) {
  HIP_MEMCPY3D copy;
  std::memset(&copy, 0xa5, sizeof copy);
  copy.srcMemoryType = hipMemoryTypeHost;
  copy.dstMemoryType = hipMemoryTypeDevice;
  copy.srcHost = host;
  copy.dstDevice = device;
  copy.srcDevice = copy.dstHost = nullptr;
  copy.srcXInBytes = copy.srcY = copy.srcZ = copy.dstXInBytes = copy.dstY = copy.dstZ = 0;
  copy.srcPitch = copy.dstPitch = copy.WidthInBytes = pitch;
  copy.srcHeight = copy.dstHeight = copy.Height = rows;
  copy.Depth = 1;
  return copy;
}

hip_Memcpy2D image_copy(size_t row_bytes, size_t rows) {
  hip_Memcpy2D copy{};
  copy.srcMemoryType = copy.dstMemoryType = hipMemoryTypeArray;
  copy.WidthInBytes = row_bytes;
  copy.Height = rows;
  return copy;
}

// Owns `count` items, and trusts its caller's buffers to hold as many.
class Tensor {
 public:
  Tensor(size_t count, size_t item_bytes) : bytes_(count * item_bytes) {
    hipMalloc(&data_, bytes_);
  }
  Tensor(const Tensor&) = delete;
  Tensor& operator=(const Tensor&) = delete;
  ~Tensor() { hipFree(data_); }
  void upload(const void* host) { hipMemcpy(data_, host, bytes_, hipMemcpyHostToDevice); }
  void download(void* host) { hipMemcpy(host, data_, bytes_, hipMemcpyDeviceToHost); }
  void* data() const { return data_; }

 private:
  void* data_ = nullptr;
  size_t bytes_;
};

}  // namespace

BUG(rectangle_write, "copy-past-end", may_crash()) {
  const HostBuffer<char> host(32 * 4 * 2);
  const DeviceBuffer<char> device(64 * 8 * 3);
  HIP_MEMCPY3D copy = half_filled_upload(host, device, 32, 4);
  copy.Depth = 2;
  copy.dstPitch = 64;
  copy.dstHeight = 8;
  copy.dstXInBytes = 32;
  copy.dstY = 4;
  copy.dstZ = buggy ? 2 : 1;
  OK(FLAGGED(hipDrvMemcpy3DAsync(&copy, nullptr)));
  OK(hipDeviceSynchronize());
}

// A pattern wider than a word: its first word everywhere, then each other byte as a column.
CORRECT(wide_pattern_fill, min_hip(6)) {
  constexpr size_t kPattern = 16, kRepeats = 10;
  const DeviceBuffer<char> device(kPattern * kRepeats);
  const HostBuffer<char> host(kPattern * kRepeats);
  const Stream stream;
  OK(hipMemsetD32Async(device, 0x03020100, kPattern * kRepeats / 4, stream));
  for (int byte = 4; byte < int{kPattern}; ++byte) {
    OK(hipMemset2DAsync(device + byte, kPattern, byte, 1, kRepeats, stream));
  }
  OK(hipMemcpyAsync(host, device, kPattern * kRepeats, hipMemcpyDeviceToHost, stream));
  OK(hipStreamSynchronize(stream));
  for (size_t i = 0; i < kPattern * kRepeats; ++i)
    ENSURE(host[i] == static_cast<char>(i % kPattern));
}

CORRECT(wide_pattern_fill_of_pinned_memory) {
  const PinnedBuffer<char> pinned(16 * 10);
  const char pattern[16] = {};
  OK(hipMemsetD32Async(pinned, 0, 4 * 10, nullptr));
  for (int i = 0; i < 10; ++i) {
    OK(hipMemcpyAsync(pinned + 16 * i + 4, pattern + 4, 12, hipMemcpyHostToHost, nullptr));
  }
  OK(hipDeviceSynchronize());
}

// With the pitch left at 0 the rows are packed, so a buffer that holds only a crop is too short.
BUG(image_write_and_read, "host-buffer-overrun", may_crash()) {
  const Array image({16, 8, 0});
  const HostBuffer<float> whole(16 * 8), crop(buggy ? 8 * 8 : 16 * 8);
  hip_Memcpy2D write = image_copy(64, 8), read = write;
  write.srcMemoryType = read.dstMemoryType = hipMemoryTypeHost;
  write.dstArray = read.srcArray = image;
  write.srcHost = whole;
  read.dstHost = crop;
  OK(hipMemcpyParam2DAsync(&write, nullptr));
  OK(FLAGGED(hipMemcpyParam2DAsync(&read, nullptr)));
  OK(hipDeviceSynchronize());
}

BUG(image_migration_names_a_device_source, "contradictory-descriptor", may_crash()) {
  const Array from({16, 8, 0}), to({16, 8, 0});
  hip_Memcpy2D copy = image_copy(64, 8);
  copy.srcArray = from;
  copy.dstArray = to;
  if (buggy) copy.srcMemoryType = hipMemoryTypeDevice;
  OK(FLAGGED(hipMemcpyParam2DAsync(&copy, nullptr)));
  OK(hipDeviceSynchronize());
}

BUG(image_migration_without_a_host_copy, "null-pointer", may_crash()) {
  const Array from({16, 0, 0});
  const HostBuffer<float> staging(16);
  OK(FLAGGED(hipMemcpyAtoH(buggy ? nullptr : staging.get(), from, 0, 64)));
}

BUG(array_still_recorded_after_a_failed_surface, "freed-twice", may_crash()) {
  hipArray_t array = Array({16, 8, 0}).release();
  OK(hipFreeArray(array));  // on the path of the failure
  if (!buggy) array = nullptr;
  if (array) FLAGGED(hipFreeArray(array));  // in the destructor
}

BUG(initial_contents_from_the_new_buffer, "copy-onto-itself") {
  const HostBuffer<char> initial(256);
  const PinnedBuffer<char> mapped(256);
  void* device;
  OK(hipHostGetDevicePointer(&device, mapped, 0));
  OK(FLAGGED(hipMemcpyHtoD(device, buggy ? mapped.get() : initial.get(), 256)));
}

// The layer's own check, offset + size <= 1024, wraps around.
BUG(sub_buffer_bound_wraps, "size-overflow", may_crash()) {
  const DeviceBuffer<char> parent(1024);
  const HostBuffer<char> host(1024);
  const size_t offset = 512, size = buggy ? SIZE_MAX - 255 : 512;
  ENSURE(offset + size <= 1024);
  OK(FLAGGED(hipMemcpyDtoH(host, parent + offset, size)));
}

// A part of a buffer is mapped by reading it into new host memory, and unmapped by writing it back.
BUG(map_and_unmap, "host-access-after-free", may_crash()) {
  const DeviceBuffer<char> parent(1024);
  const Stream stream;
  HostBuffer<char> mapping(256);
  char* const view = mapping;
  OK(hipMemcpyDtoHAsync(view, parent + 512, 256, stream));
  OK(hipStreamSynchronize(stream));
  if (buggy) std::free(mapping.release());
  OK(FLAGGED(hipMemcpyHtoDAsync(parent + 512, view, 256, stream)));
  OK(hipStreamSynchronize(stream));
}

BUG(prefetch_bound_ignores_the_offset, "range-past-end") {
  char* managed;
  OK(hipMallocManaged(&managed, 8192));
  unsigned size = 0;
  OK(hipPointerGetAttribute(&size, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, managed + 4096));
  ENSURE(size == 8192);
  OK(FLAGGED(hipMemPrefetchAsync(managed + 4096, buggy ? size : size - 4096, 0, nullptr)));
  OK(hipFree(managed));
}

BUG(wrapper_trusts_the_host_buffer, "host-buffer-overrun", may_crash()) {
  Tensor tensor(100, sizeof(float));
  const HostBuffer<float> input(buggy ? 50 : 100), output(100);
  FLAGGED(tensor.upload(input));
  tensor.download(output);
}

BUG(wrapper_size_wraps, "fill-past-end") {
  const Tensor tensor(buggy ? SIZE_MAX / 4 + 65 : 1024, 4);
  OK(FLAGGED(hipMemsetD32(tensor.data(), 0, 1024)));
}

BUG(wrapper_ignores_a_failed_allocation, "null-pointer") {
  const Tensor tensor(buggy ? size_t{1} << 44 : 100, 4);
  OK(FLAGGED(hipMemset(tensor.data(), 0, 400)));
}

CORRECT(wrapper_of_nothing) {
  Tensor empty(0, 4);
  empty.upload(nullptr);
  empty.download(nullptr);
}
