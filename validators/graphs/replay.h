// A launch in the ordering model: work on its stream, in up to three phases. Between them lie all
// of the graph's waits, and then all of its signals.
#pragma once
#include <span>
#include <vector>

#include "validators/graphs/footprint.h"

namespace hipcheck {

// Good for as long as the steps stay as they are.
class Replay {
 public:
  explicit Replay(std::span<const Step> steps);

  // Checks a launch and enqueues it. `last_launch` is the one that it follows, and then itself.
  void enqueue(Check& check, Stream& stream, LaunchMemory& memory, VectorClock& last_launch);
  // For a launch that the runtime then turned down.
  void retract();

 private:
  void enqueue_phase(Check& check, Stream& stream, Phase phase);

  std::span<const Step> steps_;
  Footprint footprint_;
  std::vector<const NodeWork*> waits_;
  std::vector<const NodeWork*> signals_;
  std::vector<const NodeWork*> kernels_;
};

}  // namespace hipcheck
