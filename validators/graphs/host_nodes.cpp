#include "validators/graphs/host_nodes.h"

#include <deque>
#include <map>

namespace hipcheck {
namespace {

// A host function's call does not identify its launch. When that is ambiguous, or beyond these
// limits, one call counts for several launches. This may hide a race but never invents one.
constexpr size_t kMaxLaunches = 1024;
constexpr size_t kMaxFunctions = 65536;

struct Expected {
  std::deque<VectorClock> launches;  // oldest first
  uint32_t stream = 0;
  bool on_one_stream = true;
};

struct HostNodes {
  SpinLock lock;
  std::map<HostWork, Expected> expected;
};

bool is_finished(const VectorClock& clock) {
  return !clock.find([](Epoch epoch) { return !ordering().is_finished(epoch); });
}

void take_all_as_begun(const Expected& expected) {
  for (const VectorClock& clock : expected.launches) ordering().mark_waited(clock, Wait::kPromised);
}

template <class Change>
void change_expected(const HostWork& work, Change change) {
  auto& nodes = per_process<HostNodes>();
  const std::lock_guard hold(nodes.lock);
  const auto found = nodes.expected.find(work);
  if (found == nodes.expected.end()) return;
  change(found->second);
  if (found->second.launches.empty()) nodes.expected.erase(found);
}

}  // namespace

void expect_host_node(const HostWork& work, Stream& stream) {
  const VectorClock follows = ordering().record(stream);
  add_pending_callback(follows.latest_of(stream.number));
  auto& nodes = per_process<HostNodes>();
  const std::lock_guard hold(nodes.lock);
  if (nodes.expected.size() == kMaxFunctions) {
    take_all_as_begun(nodes.expected.begin()->second);
    nodes.expected.erase(nodes.expected.begin());
  }
  Expected& expected = nodes.expected[work];
  auto& launches = expected.launches;
  if (!launches.empty() && expected.stream != stream.number) expected.on_one_stream = false;
  expected.stream = stream.number;
  launches.push_back(follows);
  if (launches.size() > kMaxLaunches) {
    launches[1].add(launches[0]);
    launches.pop_front();
  }
}

void cancel_host_node(const HostWork& work) {
  change_expected(work, [](Expected& expected) {
    remove_pending_callback(expected.launches.back().latest_of(expected.stream));
    expected.launches.pop_back();
  });
}

std::optional<Epoch> host_node_begins(const HostWork& work) {
  std::optional<Epoch> callback;
  change_expected(work, [&](Expected& expected) {
    auto& launches = expected.launches;
    if (!expected.on_one_stream) {
      take_all_as_begun(expected);
      return launches.clear();
    }
    // Skip finished launches: an update during one may have redirected its call to another
    // function.
    while (launches.size() > 1 && is_finished(launches.front())) launches.pop_front();
    ordering().mark_waited(launches.front(), Wait::kPromised);
    callback = launches.front().latest_of(expected.stream);
    launches.pop_front();
  });
  return callback;
}

}  // namespace hipcheck
