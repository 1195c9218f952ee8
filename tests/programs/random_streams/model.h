// A plain model of what follows what: sets of steps, and sets of cells of memory.
#pragma once
#include <hip/hip_runtime_api.h>

#include <array>
#include <bitset>
#include <cstdio>
#include <vector>

constexpr size_t kSteps = 40, kBuffers = 3, kCells = 24;

using Steps = std::bitset<kSteps>;
using Cells = std::bitset<kBuffers * kCells>;

struct Stream {
  hipStream_t handle;
  int device;
  bool is_null;
  bool blocks;
  Steps past;       // all work on it, and all that this follows
  Steps under_way;  // its latest step, if that step's call has not returned

  // What a wait for the stream covers.
  Steps submitted() const { return past & ~under_way; }
};

struct Model {
  Steps enqueue(Stream& stream) {
    for (const Stream& other : streams) {
      const bool joined = (stream.is_null && other.blocks) || (stream.blocks && other.is_null);
      if (other.device == stream.device && joined) stream.past |= other.past;
    }
    stream.under_way.reset();
    return stream.past.set(step);
  }

  // Prints each race as "program later earlier severity age".
  void touch(Stream& stream, const Cells& reads, const Cells& writes) {
    const Steps ordered = enqueue(stream) | finished;
    for (size_t earlier = 0; earlier < step; ++earlier) {
      const Cells clash =
          (writes & (read[earlier] | written[earlier])) | (reads & written[earlier]);
      if (clash.none() || ordered[earlier]) continue;
      std::printf("%zu %zu %zu %s %s\n", program, step, earlier,
                  doubted[earlier] ? "warning" : "error",
                  is_superseded(earlier, reads, writes) ? "superseded" : "latest");
    }
    read[step] = reads;
    written[step] = writes;
    followed[step] = ordered;
  }

  // Whether later work that follows it has touched the very same bytes in each way that clashes.
  bool is_superseded(size_t earlier, const Cells& reads, const Cells& writes) const {
    const auto again = [&](const std::array<Cells, kSteps>& cells) {
      for (size_t later = earlier + 1; later < step; ++later) {
        if (followed[later][earlier] && cells[later] == cells[earlier]) return true;
      }
      return false;
    };
    return ((read[earlier] & writes).none() || again(read)) &&
           ((written[earlier] & (reads | writes)).none() || again(written));
  }

  template <class Predicate>
  Steps submitted_on(int device, Predicate is_included) const {
    Steps steps;
    for (const Stream& stream : streams) {
      if (stream.device == device && is_included(stream)) steps |= stream.submitted();
    }
    return steps;
  }

  size_t program = 0;
  size_t step = 0;
  std::vector<Stream> streams;
  std::array<Cells, kSteps> read, written;
  std::array<Steps, kSteps> followed;
  Steps finished;
  Steps doubted;  // waited for without a promise, or followed by a write that the host can poll
};
