// Runs seeded random stream programs on two devices. Prints the pairs of steps that race by a
// plain model, as "program later earlier". The stack of each step names its program and number.
#include <hip/hip_runtime_api.h>

#include <array>
#include <bitset>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <utility>
#include <vector>

namespace {

constexpr size_t kPrograms = 100, kSteps = 40, kEvents = 2, kBuffers = 3;
// Sizes count cells, since HIP 5.2 mishandles small unaligned fills.
constexpr size_t kCell = 16, kCells = 24;

void must(hipError_t status) {
  if (status != hipSuccess) std::abort();
}

using Steps = std::bitset<kSteps>;
using Cells = std::bitset<kBuffers * kCells>;

struct Stream {
  hipStream_t handle;
  int device;
  bool is_null;
  bool blocks;
  Steps past;  // all work on it, and all that this follows
};

struct Range {
  char* pointer;
  size_t pitch;
  Cells cells;
};

class Program {
 public:
  explicit Program(size_t number) : number_(number), random_(number) {
    for (const int device : {1, 0}) {
      must(hipSetDevice(device));
      streams_.push_back({nullptr, device, true, false});
      streams_.push_back({hipStreamPerThread, device, false, true});
      for (const unsigned flags : {hipStreamDefault, hipStreamNonBlocking}) {
        streams_.push_back({nullptr, device, false, flags == hipStreamDefault});
        must(hipStreamCreateWithFlags(&streams_.back().handle, flags));
      }
    }
    for (hipEvent_t& event : events_) must(hipEventCreate(&event));
    must(hipMalloc(&buffers_[0], kCells * kCell));
    must(hipMalloc(&buffers_[1], kCells * kCell));
    must(hipHostMalloc(&buffers_[2], kCells * kCell, 0));
  }

  void finish() {
    for (const int device : {1, 0}) {
      must(hipSetDevice(device));
      must(hipDeviceSynchronize());
    }
    for (const Stream& stream : streams_) {
      if (!stream.is_null && stream.handle != hipStreamPerThread)
        must(hipStreamDestroy(stream.handle));
    }
    for (hipEvent_t event : events_) must(hipEventDestroy(event));
    must(hipFree(buffers_[0]));
    must(hipFree(buffers_[1]));
    must(hipHostFree(buffers_[2]));
  }

  void take_step(size_t number) {
    step_ = number;
    const size_t action = below(24), event = below(kEvents);
    // Events belong to device 0, whose streams are the last four.
    const bool records = action >= 12 && action < 15;
    Stream& stream = streams_[records || below(3) ? 4 + below(4) : below(4)];
    must(hipSetDevice(stream.device));
    if (action < 6) return fill(stream);
    if (action < 12) return copy(stream);
    if (records) {
      must(hipEventRecord(events_[event], stream.handle));
      recorded_[event] = enqueue(stream);
    } else if (action < 19) {
      must(hipStreamWaitEvent(stream.handle, events_[event], 0));
      stream.past = enqueue(stream) | recorded_[event];
    } else {
      wait_on_host(stream, event);
    }
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

  Range any_range(size_t buffer, size_t width, size_t rows) {
    const size_t pitch = width + below(3);
    const size_t first = below(kCells - (rows - 1) * pitch - width + 1);
    Range range{static_cast<char*>(buffers_[buffer]) + first * kCell, pitch * kCell, {}};
    for (size_t cell = 0; cell < rows * width; ++cell) {
      range.cells.set(buffer * kCells + first + cell / width * pitch + cell % width);
    }
    return range;
  }

  Steps enqueue(Stream& stream) {
    for (const Stream& other : streams_) {
      const bool joined = (stream.is_null && other.blocks) || (stream.blocks && other.is_null);
      if (other.device == stream.device && joined) stream.past |= other.past;
    }
    return stream.past.set(step_);
  }

  void touch(Stream& stream, const Cells& read, const Cells& written) {
    const Steps ordered = enqueue(stream) | finished_;
    for (size_t earlier = 0; earlier < step_; ++earlier) {
      const Cells clash =
          (written & (read_[earlier] | written_[earlier])) | (read & written_[earlier]);
      if (clash.any() && !ordered[earlier]) {
        std::printf("%zu %zu %zu %s\n", number_, step_, earlier,
                    is_repeated(earlier, read, written) ? "repeated" : "latest");
      }
    }
    read_[step_] = read;
    written_[step_] = written;
    stream_of_[step_] = &stream;
  }

  // Whether its stream has since touched the very same bytes in each way that clashes.
  bool is_repeated(size_t earlier, const Cells& read, const Cells& written) const {
    const auto again = [&](const std::array<Cells, kSteps>& use) {
      for (size_t later = earlier + 1; later < step_; ++later) {
        if (stream_of_[later] == stream_of_[earlier] && use[later] == use[earlier]) return true;
      }
      return false;
    };
    return ((read_[earlier] & written).none() || again(read_)) &&
           ((written_[earlier] & (read | written)).none() || again(written_));
  }

  void fill(Stream& stream) {
    const size_t width = 1 + below(3), rows = 1 + below(4);
    // Only pinned memory is in every device's reach.
    const Range to = any_range(stream.device == 0 ? below(kBuffers) : 2, width, rows);
    must(rows == 1 ? hipMemsetAsync(to.pointer, 1, width * kCell, stream.handle)
                   : hipMemset2DAsync(to.pointer, to.pitch, 1, width * kCell, rows, stream.handle));
    touch(stream, {}, to.cells);
  }

  void copy(Stream& stream) {
    const size_t width = 1 + below(3), rows = stream.device == 0 ? 1 + below(4) : 1;
    const size_t source = below(kBuffers), target = (source + 1 + below(2)) % kBuffers;
    const Range from = any_range(source, width, rows), to = any_range(target, width, rows);
    const bool blocks = stream.is_null && rows == 1 && (source == 2 || target == 2) && below(2);
    if (blocks) {
      must(hipMemcpy(to.pointer, from.pointer, width * kCell, hipMemcpyDefault));
    } else if (rows == 1) {
      must(
          hipMemcpyAsync(to.pointer, from.pointer, width * kCell, hipMemcpyDefault, stream.handle));
    } else {
      must(hipMemcpy2DAsync(to.pointer, to.pitch, from.pointer, from.pitch, width * kCell, rows,
                            hipMemcpyDeviceToDevice, stream.handle));
    }
    // The device memory is all device 0's, whose null stream runs the other device's copies.
    Stream& owner = streams_[4];
    if (stream.device != owner.device) stream.past |= enqueue(owner);
    touch(stream, from.cells, to.cells);
    if (stream.device != owner.device) owner.past |= stream.past;
    if (blocks) finished_ |= stream.past;
  }

  void wait_on_host(Stream& stream, size_t event) {
    const size_t how = below(9);
    if (how == 0) {
      must(hipDeviceSynchronize());
      for (const Stream& each : streams_) {
        if (each.device == stream.device) finished_ |= each.past;
      }
    } else if (how < 5) {
      if (how < 3) must(hipStreamSynchronize(stream.handle));
      while (hipStreamQuery(stream.handle) == hipErrorNotReady) {
      }
      finished_ |= stream.is_null ? enqueue(stream) : stream.past;
    } else {
      if (how < 7) must(hipEventSynchronize(events_[event]));
      while (hipEventQuery(events_[event]) == hipErrorNotReady) {
      }
      finished_ |= recorded_[event];
    }
  }

  size_t number_;
  size_t step_ = 0;
  std::mt19937 random_;
  std::vector<Stream> streams_;
  std::array<hipEvent_t, kEvents> events_{};
  std::array<void*, kBuffers> buffers_{};
  std::array<Steps, kEvents> recorded_;
  std::array<Cells, kSteps> read_, written_;
  std::array<const Stream*, kSteps> stream_of_{};
  Steps finished_;
};

template <size_t number>
void step(Program& program) {
  program.take_step(number);
}

template <size_t... numbers>
void take_steps(Program& program, std::index_sequence<numbers...>) {
  (step<numbers>(program), ...);
}

template <size_t number>
void program() {
  Program program(number);
  take_steps(program, std::make_index_sequence<kSteps>());
  program.finish();
}

template <size_t... numbers>
void run_programs(std::index_sequence<numbers...>) {
  (program<numbers>(), ...);
}

}  // namespace

int main() { run_programs(std::make_index_sequence<kPrograms>()); }
