// Runs seeded random stream programs on two devices, and prints the pairs of steps that race by
// the model. Some steps are taken by other threads, which stay inside their call while the program
// goes on; libslow_return.so holds them there. The stack of each step names its program and number.
#include <dlfcn.h>

#include <cstdlib>
#include <functional>
#include <list>
#include <random>
#include <semaphore>
#include <thread>
#include <utility>

#include "tests/programs/random_streams/model.h"

namespace {

constexpr size_t kPrograms = 200, kEvents = 2, kPinned = 2;
// Sizes count cells, since HIP 5.2 mishandles small unaligned fills.
constexpr size_t kCell = 16, kCacheLine = 64;

using Action = std::function<void()>;

void must(hipError_t status) {
  if (status != hipSuccess) std::abort();
}

template <size_t number>
void step(const Action& action) {
  action();
}

template <size_t number>
void program(const Action& action) {
  action();
}

template <size_t... programs, size_t... steps>
void as_step(size_t program_number, size_t step_number, const Action& action,
             std::index_sequence<programs...>, std::index_sequence<steps...>) {
  std::array{program<programs>...}[program_number](
      [&] { std::array{step<steps>...}[step_number](action); });
}

// A call on a thread of its own, which returns only when this is destroyed.
class HeldCall {
 public:
  HeldCall(const Action& call, Action on_return) : on_return_(std::move(on_return)) {
    static const auto kHold =
        reinterpret_cast<void (*)(Action*)>(dlsym(RTLD_DEFAULT, "run_before_next_return"));
    thread_ = std::thread([this, call] {
      Action pause = [&] {
        inside_.release();
        go_on_.acquire();
      };
      kHold(&pause);
      call();
    });
    inside_.acquire();
  }
  HeldCall(const HeldCall&) = delete;
  HeldCall& operator=(const HeldCall&) = delete;
  ~HeldCall() {
    go_on_.release();
    thread_.join();
    on_return_();
  }

 private:
  std::binary_semaphore inside_{0}, go_on_{0};
  Action on_return_;
  std::thread thread_;
};

struct Range {
  char* pointer;
  size_t pitch;
  Cells cells;
};

class Program {
 public:
  explicit Program(size_t number) : random_(number) {
    model_.program = number;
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
    must(hipHostMalloc(&buffers_[kPinned], kCells * kCell, 0));
    // All bytes stay zero, so that no copy is ever seen to arrive.
    for (void* buffer : buffers_) must(hipMemset(buffer, 0, kCells * kCell));
    must(hipDeviceSynchronize());
  }

  void run() {
    for (; model_.step < kSteps; ++model_.step) {
      if (!held_.empty() && below(4) == 0)
        held_.erase(std::next(held_.begin(), static_cast<long>(below(held_.size()))));
      take_step();
    }
    held_.clear();
    finish();
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }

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
    must(hipHostFree(buffers_[kPinned]));
  }

  void call_now(const Stream& stream, const std::function<hipError_t()>& call) const {
    as_step(
        model_.program, model_.step,
        [&] {
          must(hipSetDevice(stream.device));
          must(call());
        },
        std::make_index_sequence<kPrograms>(), std::make_index_sequence<kSteps>());
  }

  // On this thread or another.
  void call_anywhere(const Stream& stream, const std::function<hipError_t()>& call,
                     const Action& on_return) {
    if (stream.handle != hipStreamPerThread && below(2) == 0) {
      held_.emplace_back([this, &stream, call] { call_now(stream, call); }, on_return);
    } else {
      call_now(stream, call);
      on_return();
    }
  }

  Action finishing(Steps promised, Steps incidental = {}) {
    return [=, this] {
      model_.finished |= promised;
      model_.doubted |= incidental;
    };
  }

  void take_step() {
    const size_t action = below(24), event = below(kEvents);
    // Events and device memory belong to device 0, whose streams are the last four.
    const bool fills = action < 6, records = action >= 12 && action < 15;
    Stream& stream = streams_[fills || records || below(3) ? 4 + below(4) : below(4)];
    if (fills) return fill(stream);
    if (action < 12) return copy(stream);
    if (records) {
      call_now(stream, [&] { return hipEventRecord(events_[event], stream.handle); });
      recorded_[event] = model_.enqueue(stream);
    } else if (action < 19) {
      call_now(stream, [&] { return hipStreamWaitEvent(stream.handle, events_[event], 0); });
      stream.past = model_.enqueue(stream) | recorded_[event];
    } else {
      wait_on_host(stream, event);
    }
  }

  Range any_range(size_t buffer, size_t width, size_t rows) {
    const size_t pitch = width + below(3);
    const size_t first = below(kCells - (rows - 1) * pitch - width + 1);
    Range range{static_cast<char*>(buffers_[buffer]) + first * kCell, pitch * kCell, {}};
    for (size_t cell = 0; cell < rows * width; ++cell) {
      range.cells.set(buffer * kCells + first + cell / width * pitch + cell % width);
    }
    return range;
  }

  void fill(Stream& stream) {
    const size_t width = 1 + below(3), rows = 1 + below(4), bytes = width * kCell;
    const Range to = any_range(below(kPinned), width, rows);
    model_.touch(stream, {}, to.cells);
    if (rows > 1) {
      return call_now(stream, [&] {
        return hipMemset2DAsync(to.pointer, to.pitch, 0, bytes, rows, stream.handle);
      });
    }
    stream.under_way.set(model_.step);
    call_anywhere(
        stream, [=] { return hipMemsetAsync(to.pointer, 0, bytes, stream.handle); },
        [&stream, number = model_.step] { stream.under_way.reset(number); });
  }

  void copy(Stream& stream) {
    const size_t width = 1 + below(3), rows = stream.device == 0 ? 1 + below(4) : 1;
    const size_t bytes = width * kCell;
    const size_t source = below(kBuffers), target = (source + 1 + below(2)) % kBuffers;
    const Range from = any_range(source, width, rows), to = any_range(target, width, rows);
    // The device memory is all device 0's, whose null stream runs the other device's copies.
    Stream& owner = streams_[4];
    if (stream.device != owner.device) stream.past |= model_.enqueue(owner);
    model_.touch(stream, from.cells, to.cells);
    if (stream.device != owner.device) owner.past |= stream.past;
    if (target == kPinned) {
      model_.doubted |= stream.past;
      model_.doubted[model_.step] = (rows - 1) * to.pitch + bytes <= kCacheLine;
    }

    if (&stream == &owner && rows == 1 && (source == kPinned || target == kPinned)) {
      stream.under_way.set(model_.step);
      call_anywhere(
          stream, [=] { return hipMemcpy(to.pointer, from.pointer, bytes, hipMemcpyDefault); },
          [&stream, number = model_.step, finish = finishing(stream.past)] {
            stream.under_way.reset(number);
            finish();
          });
    } else if (rows == 1) {
      call_now(stream, [&] {
        return hipMemcpyAsync(to.pointer, from.pointer, bytes, hipMemcpyDefault, stream.handle);
      });
    } else {
      call_now(stream, [&] {
        return hipMemcpy2DAsync(to.pointer, to.pitch, from.pointer, from.pitch, bytes, rows,
                                hipMemcpyDeviceToDevice, stream.handle);
      });
    }
  }

  // By blocking, or by asking until the answer is yes.
  template <class Handle>
  void wait_for(const Stream& stream, Handle handle, hipError_t (*block)(Handle),
                hipError_t (*query)(Handle), const Action& on_return) {
    if (below(3) != 0) return call_anywhere(stream, [=] { return block(handle); }, on_return);
    call_now(stream, [&] {
      while (query(handle) == hipErrorNotReady) {
      }
      return hipSuccess;
    });
    on_return();
  }

  void wait_on_host(Stream& stream, size_t event) {
    const size_t how = below(10);
    const auto submitted = [&](auto is_included) {
      return model_.submitted_on(stream.device, is_included);
    };
    if (how < 2) {
      const auto free_a_block = [] {
        void* block = nullptr;
        must(hipMalloc(&block, 1));
        return hipFree(block);
      };
      call_anywhere(stream, how == 0 ? hipDeviceSynchronize : +free_a_block,
                    finishing(submitted([](const Stream&) { return true; })));
    } else if (how < 6) {
      const Steps promised = submitted(
          [&](const Stream& each) { return &each == &stream || (stream.is_null && each.blocks); });
      const Steps incidental = submitted([&](const Stream& each) {
        return HIP_VERSION_MAJOR < 6 && stream.blocks && each.is_null;
      });
      wait_for(stream, stream.handle, hipStreamSynchronize, hipStreamQuery,
               finishing(promised, incidental));
    } else {
      wait_for(stream, events_[event], hipEventSynchronize, hipEventQuery,
               finishing(recorded_[event]));
    }
  }

  std::mt19937 random_;
  Model model_;
  std::vector<Stream>& streams_ = model_.streams;
  std::array<hipEvent_t, kEvents> events_{};
  std::array<void*, kBuffers> buffers_{};
  std::array<Steps, kEvents> recorded_;
  std::list<HeldCall> held_;
};

}  // namespace

int main() {
  for (size_t number = 0; number < kPrograms; ++number) Program(number).run();
}
