#include "intercept/runtime/coverage.h"

#include <algorithm>
#include <new>
#include <string>

#include "base/process/linkage.h"
#include "intercept/runtime/runtime.h"
#include "intercept/runtime/unwrapped_table.h"
#include "intercept/thread/running.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/host/heap/heap_shadow.h"

namespace hipcheck {
namespace {

constinit std::atomic<const std::string*> second_runtime_remark{nullptr};
constinit std::atomic<bool> had_heap_shadow{false};

bool sounds_like_memory(std::string_view name) {
  constexpr std::string_view kWords[] = {"Mem",   "alloc", "Alloc",  "Free",
                                         "Array", "Ipc",   "Pointer"};
  // These only calculate, though some speak of shared memory.
  if (name.starts_with("hipOccupancy") || name.starts_with("hipModuleOccupancy")) return false;
  return name.starts_with("hip") && std::ranges::any_of(kWords, [&](std::string_view word) {
           return name.find(word) != std::string_view::npos;
         });
}

bool is_unwrapped(std::string_view name) {
#define HIPCHECK_NAMES(reason, ...) " " #__VA_ARGS__ ","
  constexpr std::string_view kNames = HIPCHECK_UNWRAPPED_ENTRY_POINTS(HIPCHECK_NAMES);
#undef HIPCHECK_NAMES
  return kNames.find(" " + std::string(name) + ",") != std::string_view::npos;
}

}  // namespace

void record_unchecked_runtime(const Module& runtime) noexcept {
  if (second_runtime_remark) return;
  as_hipcheck([&] {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): as_hipcheck catches it
    const auto* remark = new std::string(std::string("calls to a second HIP runtime, ") +
                                         runtime.path() + ", were not checked");
    if (!second_runtime_remark.exchange(remark) && run_has_begun()) add_remark(*remark);
  });
}

std::optional<Module> module_that_bypasses_hipcheck() {
  const Module* runtime = checked_runtime();
  if (!runtime) return std::nullopt;
  return find_module([&](const Module& module) {
    bool bypasses = false;
    Linkage(module).for_each_import("hip", [&](const Linkage::Import& import) {
      bypasses |=
          runtime->contains(reinterpret_cast<uintptr_t>(*import.slot)) && api_named(import.name);
    });
    return bypasses && !is_runtime_or_hipcheck(module);
  });
}

void remark_on_coverage_at_exit() {
  if (const auto module = module_that_bypasses_hipcheck()) {
    add_remark("calls from " + module->path() +
               " were not checked, because the loader bound them to the runtime directly");
  }
  if (had_heap_shadow && !heap_shadow.is_complete()) {
    add_remark("the host's heap was checked only until hipcheck ran out of memory");
  }
}

void remark_on_coverage() {
  if (!options().detect_leaks) add_remark("leaks were not checked, because of detect_leaks=0");
  if (!options().races) add_remark("races were not checked, because of races=0");
  had_heap_shadow = heap_shadow.is_complete();
  if (!had_heap_shadow) {
    add_remark(std::string("the host's heap was not checked, and no leak is certain, because ") +
               (options().host_heap ? "its allocator is not glibc's" : "of host_heap=0"));
  }
  if (const std::string* remark = second_runtime_remark) add_remark(*remark);
  const Module* runtime = checked_runtime();
  if (!runtime) return;
  std::string unknown;
  Linkage(*runtime).for_each_function([&](std::string_view name) {
    if (!sounds_like_memory(name) || api_named(name) || is_unwrapped(name)) return;
    unknown.append(unknown.empty() ? "" : ", ").append(name);
  });
  if (unknown.empty()) return;
  add_remark("this HIP has memory entry points that hipcheck does not know: " + unknown);
}

}  // namespace hipcheck
