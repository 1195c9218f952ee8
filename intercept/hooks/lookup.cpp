// Interposes dlsym and hipGetProcAddress. A lookup that would find the checked runtime's function
// gets hipcheck's wrapper, and one that would find nothing still finds nothing.
#include <dlfcn.h>

#include "intercept/call/export.h"
#include "intercept/hooks/weak_references.h"
#include "intercept/runtime/route_by_caller.h"

namespace hipcheck {
namespace {

using Dlsym = void*(void*, const char*);

// Either dlsym's result, or the real dlsym for the stub to jump to.
struct Answer {
  void* symbol;
  Dlsym* jump_to;
};

constinit Dlsym* next_dlsym = nullptr;

uintptr_t address_of(const void* symbol) { return reinterpret_cast<uintptr_t>(symbol); }

Module own_module() { return *module_at(address_of(&next_dlsym)); }

void* wrapper_of(Api api) { return Linkage(own_module()).function(kApiNames[id_of(api)]); }

// A tracer that hipcheck forwards to must get the real function, or the two would recurse forever.
bool is_tracer_behind(uintptr_t caller, Api api, const void* runtimes_own) {
  const auto module = module_at(caller);
  return module && Linkage(*module).function(kApiNames[id_of(api)]) &&
         reinterpret_cast<void*>(real_function<void()>(api)) != runtimes_own;
}

// `function` is what a lookup of `api` found.
void* substitute(void* function, Api api, uintptr_t caller) {
  const auto owner = module_at(address_of(function));
  const bool wrap = owner && is_hip_runtime(*owner) && is_checked(*owner) &&
                    !is_tracer_behind(caller, api, function);
  return wrap ? wrapper_of(api) : function;
}

bool precedes_hipcheck(uintptr_t caller) {
  const auto first = find_module([&](const Module& module) {
    return module.contains(caller) || module.contains(address_of(&next_dlsym));
  });
  return first->contains(caller);
}

Answer look_up(void* handle, Api api, uintptr_t caller) {
  const RunningAs own(Running::kHipcheck);
  const char* name = kApiNames[id_of(api)];
  const Answer as_asked{nullptr, next_dlsym};
  const auto wrapped = [&](void* function) {
    void* symbol = substitute(function, api, caller);
    dlerror();
    return Answer{symbol, nullptr};
  };

  if (handle != RTLD_NEXT) {
    void* found = next_dlsym(handle, name);
    if (!found) return as_asked;
    if (found != wrapper_of(api)) return handle == RTLD_DEFAULT ? as_asked : wrapped(found);
  } else if (!precedes_hipcheck(caller)) {
    return as_asked;
  }

  // The search would find hipcheck's wrapper, which is right only if a real function is behind it.
  if (next_definition(name)) return as_asked;
  const auto linked = handle == RTLD_DEFAULT ? runtime_linked_by(caller) : std::nullopt;
  if (void* function = linked ? Linkage(*linked).function(name) : nullptr) return wrapped(function);
  return {nullptr, nullptr};  // dlerror() keeps next_definition's error
}

// The runtime maps some names to others, so identify the function by its address.
void substitute_by_address(void** function, const char* asked_for, uintptr_t caller) {
  const auto is_it = [&](Api api) { return runtime_symbol(kApiNames[id_of(api)]) == *function; };
  auto api = api_named(asked_for);
  for (size_t next = kFirstHipApi; !api || !is_it(*api); api = static_cast<Api>(next++)) {
    if (next == kApiNames.size()) return;
  }
  *function = substitute(*function, *api, caller);
}

template <Api api, class... Rest>
hip::Status ask_runtime(void* caller, const char* name, void** function, Rest... rest) {
  const bool by_program = running == Running::kProgram;
  const RunningAs runtime(Running::kRuntime);
  const hip::Status status =
      real_function<hip::Status(const char*, void**, Rest...)>(api)(name, function, rest...);
  if (by_program && status == hip::kSuccess && *function) {
    substitute_by_address(function, name, address_of(caller));
  }
  return status;
}

template <Api api>
hip::Status get_proc_address(const char* name, void** function, int version, uint64_t flags,
                             int* result) {
  return ask_runtime<api>(__builtin_return_address(0), name, function, version, flags, result);
}

template <Api api>
hip::Status get_entry_point(const char* name, void** function, uint64_t flags, int* result) {
  return ask_runtime<api>(__builtin_return_address(0), name, function, flags, result);
}

}  // namespace

// Sanitizers and allocators call dlsym before instrumented code can run or malloc works.
extern "C" __attribute__((no_sanitize("address", "thread"))) Answer
hipcheck_route_dlsym(void* handle, const char* name, uintptr_t caller) noexcept {
  if (!next_dlsym) {
    // Only glibc's dlsym has this version. Use it to find the next dlsym, perhaps another tool's.
    auto* original = reinterpret_cast<Dlsym*>(dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"));
    next_dlsym = reinterpret_cast<Dlsym*>(original(RTLD_NEXT, "dlsym"));
  }
  if (running == Running::kProgram && clears_weak_references) clear_new_weak_references();
  const bool may_be_hip =
      (name[0] == 'h' && name[1] == 'i') ||
      (name[0] == '_' && (name[1] == 'Z' || (name[1] == '_' && name[2] == 'h')));
  if (may_be_hip && running == Running::kProgram) {
    if (const auto api = api_named(name)) return look_up(handle, *api, caller);
  }
  return {nullptr, next_dlsym};
}

HIPCHECK_LOOKUP_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
