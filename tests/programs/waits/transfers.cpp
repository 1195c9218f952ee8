// Copies and fills. Each is made on the stream that is held: the null stream, or the one it is
// given. A copy's name is "CALL DESTINATION SOURCE KIND SIZE", and a fill's "CALL MEMORY PLACE -
// SIZE".
#include <vector>

#include "tests/programs/waits/waits.h"

namespace waits {
namespace {

using enum Memory;

// In 1D, the width times the rows. In 3D, two slices of half the rows.
struct Size {
  const char* name;
  size_t width, rows, pitch;
  size_t bytes() const { return width * rows; }
};
constexpr Size kSmall{"small", 64, 4, 256};
constexpr Size kDense{"dense", 256, 4, 256};
constexpr Size kOneMiB{"1MiB", 1024, 1024, 2048};
constexpr Size kLarge{"large", 1024, 1026, 2048};

// What a copy's kind says about one side.
enum class Label { kHost, kDevice, kNone };

struct Side {
  Memory memory;
  Label label;
  char* pointer;
  hipArray_t plane, volume;  // for kArray

  int device() const { return memory == kOtherGpu ? 1 : 0; }
  hipMemoryType type() const {
    if (memory == kArray) return hipMemoryTypeArray;
    if (label == Label::kNone) return hipMemoryTypeUnified;
    return label == Label::kHost ? hipMemoryTypeHost : hipMemoryTypeDevice;
  }
};

struct Copy {
  const Side &dst, &src;
  Size size;
  hipStream_t stream;

  hipMemcpyKind kind() const {
    if (dst.label == Label::kNone) return hipMemcpyDefault;
    if (src.label == Label::kHost)
      return dst.label == Label::kHost ? hipMemcpyHostToHost : hipMemcpyHostToDevice;
    return dst.label == Label::kHost ? hipMemcpyDeviceToHost : hipMemcpyDeviceToDevice;
  }
  hipExtent extent() const { return {size.width, size.rows / 2, 2}; }
  hipPitchedPtr pitched(const Side& side) const {
    return {side.pointer, size.pitch, size.width, size.rows / 2};
  }

  template <class Parameters>
  Parameters runtime_style() const {
    Parameters p{};
    p.dstArray = dst.volume;
    p.srcArray = src.volume;
    if (!dst.volume) p.dstPtr = pitched(dst);
    if (!src.volume) p.srcPtr = pitched(src);
    p.extent = extent();
    if constexpr (requires { p.kind; }) {
      p.kind = kind();
    } else {
      p.dstDevice = dst.device();
      p.srcDevice = src.device();
    }
    return p;
  }

  template <class Parameters>
  Parameters driver_style() const {
    constexpr bool kIs3D = requires(Parameters p) { p.Depth; };
    Parameters p{};
    p.dstMemoryType = dst.type();
    p.srcMemoryType = src.type();
    p.dstArray = kIs3D ? dst.volume : dst.plane;
    p.srcArray = kIs3D ? src.volume : src.plane;
    if (dst.label == Label::kHost)
      p.dstHost = dst.pointer;
    else
      p.dstDevice = dst.pointer;
    if (src.label == Label::kHost)
      p.srcHost = src.pointer;
    else
      p.srcDevice = src.pointer;
    p.dstPitch = p.srcPitch = size.pitch;
    p.WidthInBytes = size.width;
    p.Height = size.rows;
    if constexpr (kIs3D) {
      p.dstHeight = p.srcHeight = p.Height = size.rows / 2;
      p.Depth = 2;
    }
    return p;
  }
};

// The address of a temporary, which lasts until the call that takes it has returned.
template <class T>
T* address(T&& value) {
  return &value;
}

// Every kind of memory, under each label that fits it.
std::vector<Side> make_sides() {
  std::vector<Side> sides;
  for (const Memory memory :
       {kDevice, kOtherGpu, kFine, kPinned, kRegistered, kManaged, kPageable, kArray}) {
    Side side{memory};
    if (memory == kArray) {
      need(hipMallocArray(&side.plane, &kByteFormat, kLarge.width, kLarge.rows, 0));
      need(hipMalloc3DArray(&side.volume, &kByteFormat, {kLarge.width, kLarge.rows / 2, 2}, 0));
    } else {
      side.pointer = allocate(memory, kBufferBytes);
    }
    for (const Label label : {Label::kHost, Label::kDevice, Label::kNone}) {
      if (label == Label::kHost && (memory < kPinned || memory == kArray)) continue;
      if (label == Label::kDevice && memory == kPageable) continue;
      side.label = label;
      sides.push_back(side);
    }
  }
  return sides;
}

// Which sides a call can take.
using Accepts = bool (*)(const Side&);
bool any(const Side&) { return true; }
bool linear(const Side& side) { return side.memory != kArray; }
bool array(const Side& side) { return side.memory == kArray; }
bool host(const Side& side) { return side.label == Label::kHost; }
bool device(const Side& side) { return linear(side) && side.label == Label::kDevice; }
bool variable(const Side& side) { return side.memory == kDevice; }  // stands for the symbol
bool unlabelled(const Side& side) { return linear(side) && side.label == Label::kNone; }
// HIP 7.2 crashes in a peer copy with memory that it does not know.
bool known(const Side& side) { return unlabelled(side) && side.memory != kPageable; }
[[maybe_unused]] bool any_unlabelled(const Side& side) { return side.label == Label::kNone; }

struct CopyCall {
  std::string name;
  Accepts dst, src;
  std::vector<Size> sizes;
  hipError_t (*call)(const Copy&);
};

#define CALL(name, takes_dst, takes_src, sizes, ...)                                \
  CopyCall {                                                                        \
    #name, takes_dst, takes_src, sizes, [](const Copy& c) {                         \
      [[maybe_unused]] char *const dst = c.dst.pointer, *const src = c.src.pointer; \
      [[maybe_unused]] const auto [label, width, rows, pitch] = c.size;             \
      [[maybe_unused]] const size_t bytes = c.size.bytes();                         \
      return name(__VA_ARGS__);                                                     \
    }                                                                               \
  }
#define BOTH(name, ...) CALL(name, __VA_ARGS__), CALL(name##Async, __VA_ARGS__, c.stream)

#if HIP_VERSION >= 70100000
hipMemcpy3DBatchOp batch_item(const Copy& copy) {
  const auto operand = [&](const Side& side) {
    return hipMemcpy3DOperand{hipMemcpyOperandTypePointer,
                              {{side.pointer, copy.size.pitch, copy.size.rows / 2}}};
  };
  return {operand(copy.src), operand(copy.dst), copy.extent(), hipMemcpySrcAccessOrderStream};
}
#endif

std::vector<CopyCall> copy_calls() {
  const std::vector<Size> small{kSmall}, both{kSmall, kLarge};
  const std::vector<Size> lines{kSmall, kOneMiB, kLarge}, planes{kSmall, kDense, kLarge};
  return {
      BOTH(hipMemcpy, linear, linear, lines, dst, src, bytes, c.kind()),
      CALL(hipMemcpyWithStream, linear, linear, small, dst, src, bytes, c.kind(), c.stream),
      BOTH(hipMemcpyHtoD, device, host, small, dst, src, bytes),
      BOTH(hipMemcpyDtoH, host, device, small, dst, src, bytes),
      BOTH(hipMemcpyDtoD, device, device, small, dst, src, bytes),
      BOTH(hipMemcpyPeer, known, known, both, dst, c.dst.device(), src, c.src.device(), bytes),
      BOTH(hipMemcpyToSymbol, variable, linear, both, symbol(), src, bytes, 0, c.kind()),
      BOTH(hipMemcpyFromSymbol, linear, variable, both, dst, symbol(), bytes, 0, c.kind()),
      BOTH(hipMemcpy2D, linear, linear, planes, dst, pitch, src, pitch, width, rows, c.kind()),
      BOTH(hipMemcpy3D, any, any, both, address(c.runtime_style<hipMemcpy3DParms>())),
      BOTH(hipMemcpyParam2D, any, any, small, address(c.driver_style<hip_Memcpy2D>())),
      BOTH(hipDrvMemcpy3D, any, any, small, address(c.driver_style<HIP_MEMCPY3D>())),
      BOTH(hipMemcpy2DToArray, array, linear, both, c.dst.plane, 0, 0, src, pitch, width, rows,
           c.kind()),
      BOTH(hipMemcpy2DFromArray, linear, array, both, dst, pitch, c.src.plane, 0, 0, width, rows,
           c.kind()),
      CALL(hipMemcpyToArray, array, linear, {kLarge}, c.dst.plane, 0, 0, src, bytes, c.kind()),
      CALL(hipMemcpyFromArray, linear, array, {kLarge}, dst, c.src.plane, 0, 0, bytes, c.kind()),
      CALL(hipMemcpyHtoA, array, host, small, c.dst.plane, 0, src, width),
      CALL(hipMemcpyAtoH, host, array, small, dst, c.src.plane, 0, width),
#if HIP_VERSION_MAJOR >= 6
      CALL(hipMemcpyHtoAAsync, array, host, small, c.dst.plane, 0, src, width, c.stream),
      CALL(hipMemcpyAtoHAsync, host, array, small, dst, c.src.plane, 0, width, c.stream),
      CALL(hipMemcpyDtoA, array, device, small, c.dst.plane, 0, src, width),
      CALL(hipMemcpyAtoD, device, array, small, dst, c.src.plane, 0, width),
      CALL(hipMemcpyAtoA, array, array, small, c.dst.plane, 0, c.src.plane, 0, width),
      CALL(hipMemcpy2DArrayToArray, array, array, small, c.dst.plane, 0, 0, c.src.plane, 0, 0,
           width, rows, c.kind()),
#endif
#if HIP_VERSION >= 70100000
      BOTH(hipMemcpy3DPeer, any_unlabelled, any_unlabelled, both,
           address(c.runtime_style<hipMemcpy3DPeerParms>())),
      CALL(hipMemcpyBatchAsync, unlabelled, unlabelled, both, address<void*>(dst),
           address<void*>(src), address(+bytes), 1, nullptr, nullptr, 0, address(size_t{}),
           c.stream),
      CALL(hipMemcpy3DBatchAsync, unlabelled, unlabelled, both, 1, address(batch_item(c)),
           address(size_t{}), 0, c.stream),
#endif
  };
}

struct FillCall {
  std::string name;
  hipError_t (*call)(char*, const Size&, hipStream_t);
};

#define ONE_FILL(name, ...)                                                            \
  (FillCall{#name, [](char* dst, const Size& s, [[maybe_unused]] hipStream_t stream) { \
              return name(__VA_ARGS__);                                                \
            }})
#define FILL(name, ...) ONE_FILL(name, __VA_ARGS__), ONE_FILL(name##Async, __VA_ARGS__, stream)

std::vector<FillCall> fill_calls() {
  return {
      FILL(hipMemset, dst, 0, s.bytes()),
      FILL(hipMemsetD8, dst, 0, s.bytes()),
      FILL(hipMemsetD16, dst, 0, s.bytes() / 2),
      FILL(hipMemsetD32, dst, 0, s.bytes() / 4),
      FILL(hipMemset2D, dst, s.pitch, 0, s.width, s.rows),
      FILL(hipMemset3D, {dst, s.pitch, s.width, s.rows / 2}, 0, {s.width, s.rows / 2, 2}),
#if HIP_VERSION >= 70100000
      FILL(hipMemsetD2D32, dst, s.pitch, 0, s.width, s.rows),
#endif
  };
}

const Stream& stream_for(const std::string& call) {
  static const Stream kNull{"null", nullptr};
  static const Stream kGiven = new_stream("given", hipStreamNonBlocking);
  return call.ends_with("Async") || call.ends_with("WithStream") ? kGiven : kNull;
}

void run_copy(const CopyCall& call, const Side& dst, const Side& src) {
  constexpr const char* kKinds[] = {"HtoH", "HtoD", "DtoH", "DtoD", "default"};
  const Stream& stream = stream_for(call.name);
  for (const Size& size : call.sizes) {
    const Copy copy{dst, src, size, stream.handle};
    run_case(call.name + " " + name_of(dst.memory) + " " + name_of(src.memory) + " " +
                 kKinds[copy.kind()] + " " + size.name,
             [&] { attempt(stream, [&] { return call.call(copy); }); });
  }
}

void run_fill(const FillCall& call, const Side& dst) {
  const Stream& stream = stream_for(call.name);
  for (const size_t offset : {0, 256}) {
    for (const Size& size : {kSmall, kDense, kLarge}) {
      run_case(call.name + " " + name_of(dst.memory) + (offset ? " interior - " : " base - ") +
                   size.name,
               [&] {
                 attempt(stream,
                         [&] { return call.call(dst.pointer + offset, size, stream.handle); });
               });
    }
  }
}

}  // namespace

void run_transfers() {
  const std::vector<Side> destinations = make_sides(), sources = make_sides();
  for (const CopyCall& call : copy_calls())
    for (const Side& dst : destinations)
      for (const Side& src : sources)
        if (call.dst(dst) && call.src(src) &&
            (dst.label == Label::kNone) == (src.label == Label::kNone))
          run_copy(call, dst, src);
  for (const FillCall& call : fill_calls())
    for (const Side& dst : destinations)
      if (unlabelled(dst)) run_fill(call, dst);
}

}  // namespace waits
