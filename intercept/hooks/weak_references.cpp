#include "intercept/hooks/weak_references.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <set>

#include "base/address_range.h"
#include "base/process/linkage.h"
#include "base/undisturbed.h"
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

void clear(const Module& module, void** slot) {
  const auto page = reinterpret_cast<uintptr_t>(slot) & ~(kPageSize - 1);
  // The loader write-protects only the pages that this segment covers to their end.
  const AddressRange relro = module.segment(PT_GNU_RELRO);
  const bool is_read_only = relro.base < page + kPageSize && page + kPageSize <= relro.end();
  const auto protect = [&](int protection) {
    return !is_read_only || mprotect(reinterpret_cast<void*>(page), kPageSize, protection) == 0;
  };
  if (!protect(PROT_READ | PROT_WRITE)) return;
  *slot = nullptr;
  protect(PROT_READ);
}

void clear_weak_references() {
  const Undisturbed undisturbed;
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
          clear(module, import.slot);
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
