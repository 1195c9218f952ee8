// Managed memory advice. Nothing migrates: attributes are only remembered and read back.
#include <map>
#include <mutex>
#include <optional>
#include <span>

#include "tests/device/memory.h"
#include "tests/device/signal.h"

namespace softhsa {
namespace {

// A step function from address to value.
class Steps {
 public:
  void assign(uintptr_t start, uintptr_t end, uint64_t value) {
    const uint64_t after = at(end)->second;
    steps_.erase(steps_.lower_bound(start), steps_.upper_bound(end));
    steps_[start] = value;
    steps_[end] = after;
  }

  // Empty if the value changes inside the range.
  std::optional<uint64_t> uniform(uintptr_t start, uintptr_t end) {
    const uint64_t value = at(start)->second;
    for (auto step = at(start); step != steps_.end() && step->first < end; ++step)
      if (step->second != value) return std::nullopt;
    return value;
  }

 private:
  using Map = std::map<uintptr_t, uint64_t>;
  Map::iterator at(uintptr_t address) { return std::prev(steps_.upper_bound(address)); }
  Map steps_{{0, 0}};
};

struct Advice {
  std::mutex lock;
  std::map<uint64_t, Steps> by_attribute;
  std::map<uint64_t, Steps> access_by_agent;
};

std::pair<uintptr_t, uintptr_t> pages(const void* pointer, size_t bytes) {
  return {uintptr_t(pointer) / kPage * kPage, round_up(uintptr_t(pointer) + bytes, kPage)};
}

}  // namespace
}  // namespace softhsa

using namespace softhsa;
extern "C" {

hsa_status_t hsa_amd_svm_attributes_set(void* pointer, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* list, size_t count) {
  if (in_arena(pointer) || !is_mapped(pointer, bytes)) return kInvalid;
  const auto [start, end] = pages(pointer, bytes);
  Advice& advice = immortal<Advice>();
  std::lock_guard hold(advice.lock);
  for (auto [attribute, value] : std::span(list, count)) {
    if (attribute >= HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE)
      advice.access_by_agent[value].assign(start, end, attribute);
    else
      advice.by_attribute[attribute].assign(start, end, value);
  }
  return kOk;
}

hsa_status_t hsa_amd_svm_attributes_get(void* pointer, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* list, size_t count) {
  if (count == 0) return kOk;  // HIP asks this about ordinary device memory
  if (in_arena(pointer) || !is_mapped(pointer, bytes)) return kInvalid;
  const auto [start, end] = pages(pointer, bytes);
  Advice& advice = immortal<Advice>();
  std::lock_guard hold(advice.lock);
  for (auto& [attribute, value] : std::span(list, count)) {
    if (attribute == HSA_AMD_SVM_ATTRIB_ACCESS_QUERY) {
      const uint64_t access = advice.access_by_agent[value].uniform(start, end).value_or(0);
      attribute = access ? access : uint64_t{HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS};
    } else {
      const uint64_t mixed =
          attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG ? HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE : 0;
      value = advice.by_attribute[attribute].uniform(start, end).value_or(mixed);
    }
  }
  return kOk;
}

hsa_status_t hsa_amd_svm_prefetch_async(void* pointer, size_t bytes, hsa_agent_t agent,
                                        uint32_t count, const hsa_signal_t* dependencies,
                                        hsa_signal_t completion) {
  hsa_amd_svm_attribute_pair_t location{HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, agent.handle};
  hsa_amd_svm_attributes_set(pointer, bytes, &location, 1);
  schedule(Lane::kCopies, until_zero({dependencies, count}), [completion] {
    complete(completion, now_ns());
    return false;
  });
  return kOk;
}

}  // extern "C"
