#include "intercept/decode/host_functions.h"

#include <algorithm>
#include <array>
#include <utility>

#include "intercept/thread/running.h"
#include "validators/graphs/host_nodes.h"

namespace hipcheck {
namespace {

constexpr size_t kMaxFunctions = 256;
constinit std::array<std::atomic<hip::HostFunction>, kMaxFunctions> functions{};

HostWork host_work(hip::HostFunction function, void* data) {
  return {reinterpret_cast<uint64_t>(function), reinterpret_cast<uint64_t>(data)};
}

[[gnu::noinline]] void run(size_t index, void* data) {
  const hip::HostFunction function = functions[index];
  const RunningAs own(Running::kHipcheck);
  const std::optional<Epoch> callback = host_node_begins(host_work(function, data));
  {
    const RunningAs program(Running::kProgram);
    function(data);
  }
  if (callback) remove_pending_callback(*callback);
}

template <size_t... index>
constexpr auto make_stand_ins(std::index_sequence<index...>) {
  return std::array<hip::HostFunction, kMaxFunctions>{[](void* data) { run(index, data); }...};
}

constexpr auto kStandIns = make_stand_ins(std::make_index_sequence<kMaxFunctions>());

}  // namespace

hip::HostFunction stand_in_for(hip::HostFunction function) {
  for (size_t index = 0; function && index < kMaxFunctions; ++index) {
    hip::HostFunction held = nullptr;
    if (functions[index].compare_exchange_strong(held, function) || held == function) {
      return kStandIns[index];
    }
  }
  return function;
}

hip::HostFunction function_behind(hip::HostFunction stand_in) {
  const auto* const found = std::ranges::find(kStandIns, stand_in);
  return found == kStandIns.end() ? stand_in : functions[found - kStandIns.begin()].load();
}

NodeWork work_of_host_function(const Check& check, hip::HostNodeParams given) {
  // Without a stand-in the function's start is unseen, so treat it as a hidden signal.
  if (stand_in_for(given.function) == given.function) return {check.origin, HiddenSync::kSignal};
  return {check.origin, host_work(given.function, given.data)};
}

}  // namespace hipcheck
