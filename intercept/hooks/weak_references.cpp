#include "intercept/hooks/weak_references.h"

#include <dlfcn.h>

#include <set>

#include "base/errno_and_cancel_guard.h"
#include "base/process/linkage.h"
#include "intercept/runtime/entry_points.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"

namespace hipcheck {
namespace {

constinit std::atomic<uint64_t> loads_seen{0};

template <class Visit>
void for_each_weak_reference_to_a_wrapper(const Module& hipcheck, const Visit& visit) {
  for_each_module([&](const Module& module) {
    Linkage(module).for_each_import("hip", [&](const Linkage::Import& import) {
      if (import.is_weak && hipcheck.contains(reinterpret_cast<uintptr_t>(*import.slot)) &&
          api_named(import.name)) {
        visit(module, import);
      }
    });
  });
}

void clear_weak_references() {
  const ErrnoAndCancelGuard guard;
  const Module hipcheck = *module_at(reinterpret_cast<uintptr_t>(&loads_seen));
  std::set<std::string> missing;
  for_each_weak_reference_to_a_wrapper(
      hipcheck, [&](const Module&, const Linkage::Import& import) { missing.insert(import.name); });
  if (missing.empty()) return;

  // Outside the module walk: dlsym takes the loader lock, and so also waits for a running dlopen.
  std::erase_if(missing, [](const std::string& name) { return next_definition(name.c_str()); });
  dlerror();
  for_each_weak_reference_to_a_wrapper(
      hipcheck, [&](const Module& module, const Linkage::Import& import) {
        const auto linked = runtime_linked_by(module.base);
        if (missing.contains(import.name) && !(linked && Linkage(*linked).function(import.name))) {
          Linkage(module).rebind(import, nullptr);
        }
      });
}

}  // namespace

void start_clearing_weak_references() {
  clear_new_weak_references();
  clears_weak_references = true;
}

void clear_new_weak_references() noexcept {
  const uint64_t loads = loader_counts().loads;
  if (loads_seen.exchange(loads) != loads) as_hipcheck(clear_weak_references);
}

}  // namespace hipcheck
