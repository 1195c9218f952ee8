// Replays a graph launch in the ordering model, as up to three phases of work on its stream. All
// the graph's waits come after the first phase, and all its signals after the second.
#pragma once
#include <span>
#include <vector>

#include "validators/graphs/footprint.h"

namespace hipcheck {

// Valid until the steps change.
class Replay {
 public:
  explicit Replay(std::span<const Step> steps);

  // Checks a launch and enqueues it after `last_launch`, which is then set to this launch's clock.
  void enqueue(Check& check, Stream& stream, LaunchMemory& memory, VectorClock& last_launch);
  // Undoes enqueue after the runtime has refused the launch.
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
