#include "validators/graphs/capture.h"

#include <algorithm>
#include <vector>

#include "validators/graphs/graph_nodes.h"

namespace hipcheck {
namespace {

struct CaptureMember {
  Stream* stream;
  bool began;
  bool owns_graph;
};

class Captures {
 public:
  void add(const CaptureMember& member, uint64_t graph) {
    const std::lock_guard hold(lock_);
    remove_if([&](const CaptureMember& other) { return other.stream == member.stream; });
    members_.push_back(member);
    member.stream->capture = graph;
    ++per_process<CapturingStreams>().count;
  }

  // If the stream began the capture, the streams that joined it leave too. Returns the graph if the
  // capture created it, else 0.
  uint64_t leave(Stream& stream) {
    const std::lock_guard hold(lock_);
    const auto found = std::ranges::find(members_, &stream, &CaptureMember::stream);
    if (found == members_.end()) return 0;
    const CaptureMember leaving = *found;
    const uint64_t graph = stream.capture;
    remove_if([&](const CaptureMember& member) {
      return leaving.began ? member.stream->capture == graph : member.stream == &stream;
    });
    return leaving.owns_graph ? graph : 0;
  }

 private:
  void remove_if(FunctionRef<bool(const CaptureMember&)> leaves) {
    per_process<CapturingStreams>().count -=
        std::erase_if(members_, [&](const CaptureMember& member) {
          if (!leaves(member)) return false;
          member.stream->capture = 0;
          return true;
        });
  }

  SpinLock lock_;
  std::vector<CaptureMember> members_;
};

Captures& captures() { return per_process<Captures>(); }

CaptureState capture_state_of(Check& check, const Stream& stream) {
  if (stream.kind == StreamKind::kNull) return {};
  return check.runtime.capture_state(
      stream.kind == StreamKind::kPerThread ? std::nullopt : std::optional(stream.handle));
}

}  // namespace

void begin_capture(Check& check, Stream& stream, bool has_graph, FunctionRef<bool()> forward) {
  ++per_process<CapturingStreams>().count;
  const uint64_t graph = forward() ? capture_state_of(check, stream).graph : 0;
  if (graph != 0) captures().add({&stream, true, !has_graph}, graph);
  --per_process<CapturingStreams>().count;
}

void end_capture(Check& check, Stream& stream, FunctionRef<bool()> forward) {
  if (forward()) {
    captures().leave(stream);
  } else if (stream.is_capturing() && capture_state_of(check, stream).graph == 0) {
    abandon_capture(stream);
  }
}

void join_capture(Check& check, Stream& stream) {
  const uint64_t graph = capture_state_of(check, stream).graph;
  if (graph != 0 && graph != stream.capture) captures().add({&stream, false, false}, graph);
}

void abandon_capture(Stream& stream) {
  if (stream.is_capturing()) forget_graph(captures().leave(stream));
}

void CapturedCall::keep(Check& check, NodeWork work) const {
  if (node != 0) add_node(check, graph, node, std::move(work));
}

CapturedCall capture_call(Check& check, Stream& stream, FunctionRef<bool()> forward) {
  const CaptureState before = capture_state_of(check, stream);
  if (!forward()) return {};
  const CaptureState after = capture_state_of(check, stream);
  const bool is_new = after.last_node != before.last_node && !is_known_node(after.last_node);
  return {true, after.graph, is_new ? after.last_node : 0};
}

void capture_event_record(Check& check, Stream& stream, uint64_t event) {
  const CaptureState state = capture_state_of(check, stream);
  if (state.last_node != 0) add_recorded_event(check, state.graph, state.last_node, event);
}

}  // namespace hipcheck
