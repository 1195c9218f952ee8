#include "intercept/runtime/route_by_caller.h"

#include <new>

#include "base/pages.h"
#include "base/process/linkage.h"
#include "intercept/runtime/coverage.h"
#include "intercept/runtime/runtime.h"

namespace hipcheck {
namespace {

// Runtimes other than the checked one. Number 0 stands for that one.
constinit std::array<std::atomic<const Module*>, 16> others{};

// A cache of calling code pages. Each entry is the page's address plus its runtime's number.
constinit std::array<std::atomic<uintptr_t>, 4093> callers{};

size_t number_of(const Module& runtime) {
  if (is_checked(runtime)) return 0;
  for (size_t number = 1; number < others.size(); ++number) {
    const Module* known = nullptr;
    if (!others[number]) {
      others[number].compare_exchange_strong(known, new (std::nothrow) Module(runtime));
    }
    known = others[number];
    if (known && *known == runtime) return number;
  }
  return 0;
}

// Code that links no runtime got its function from dlsym, which returns wrappers only for the
// checked runtime.
size_t find_runtime_of(uintptr_t caller) {
  const auto linked = runtime_linked_by(caller);
  checked_runtime(linked);
  return linked && !hipcheck_runtime_is_global ? number_of(*linked) : 0;
}

}  // namespace

bool is_checked(const Module& runtime) noexcept {
  const Module* checked = checked_runtime(runtime);
  if (checked && *checked == runtime) return true;
  record_unchecked_runtime(runtime);
  return false;
}

void forget_callers() noexcept {
  for (auto& caller : callers) {
    if (caller.load(std::memory_order_relaxed) != 0) caller = 0;
  }
  for (auto& other : others) other = nullptr;
}

// Returns the address to jump to: the wrapper, or another runtime's function.
extern "C" void* hipcheck_route_call(ApiId api, void* wrapper, uintptr_t caller) noexcept {
  const uintptr_t page = caller / kPageSize * kPageSize;
  std::atomic<uintptr_t>& known = callers[caller / kPageSize % callers.size()];
  size_t number = known.load(std::memory_order_relaxed) - page;
  if (number == 0) [[likely]] {
    return wrapper;
  }
  const Module* other = number < others.size() ? others[number].load() : nullptr;
  if (!other) {
    number = find_runtime_of(caller);
    known = page + number;
    other = others[number];
  }
  void* function = other ? Linkage(*other).function(kApiNames[api]) : nullptr;
  return function ? function : wrapper;
}

}  // namespace hipcheck
