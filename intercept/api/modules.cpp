// Fat binaries, modules and libraries. Fat binaries register before main, even in programs that
// never use HIP, so their wrappers do not begin the run.
#include <new>

#include "intercept/abi/launches.h"
#include "intercept/call/export.h"
#include "intercept/runtime/last_error.h"
#include "intercept/stack/capture.h"
#include "report/live/run.h"
#include "validators/code/gpu_modules.h"
#include "validators/code/kernel.h"
#include "validators/code/variables.h"

namespace hipcheck {
namespace {

template <class Result = void, class... Args>
Result forward(Api api, Args... args) {
  const RunningAs runtime(Running::kRuntime);
  return real_function<Result(Args...)>(api)(args...);
}

void remove_module(Handle module, FunctionRef<Origin()> origin) {
  const std::vector<uint64_t> keys = gpu_modules().remove(module);
  if (!run_has_begun()) return;
  for (const uint64_t key : keys) {
    forget_kernel(key);
    if (const Block variable = variable_at(key))
      registry().release(thread_state(), variable, origin());
  }
}

Handle register_fat_binary(const hip::FatBinaryWrapper* wrapper) {
  const auto module = forward<Handle>(Api::__hipRegisterFatBinary, wrapper);
  const bool holds_code = wrapper->magic == hip::FatBinaryWrapper::kMagic;
  as_hipcheck([&] { gpu_modules().add_fat_binary(module, holds_code ? wrapper->image : 0); });
  return module;
}

void register_function(Handle module, Address stub, const char* function, const char* name,
                       unsigned thread_limit, void* thread, void* block, void* block_size,
                       void* grid_size, void* warp_size) {
  as_hipcheck([&] { gpu_modules().register_member(module, stub, name); });
  forward(Api::__hipRegisterFunction, module, stub, function, name, thread_limit, thread, block,
          block_size, grid_size, warp_size);
}

void register_variable(Handle module, Address shadow, const char* host_name, const char* name,
                       int is_extern, uint64_t size, int is_constant, int is_global) {
  as_hipcheck([&] { gpu_modules().register_variable(module, shadow, name); });
  forward(Api::__hipRegisterVar, module, shadow, host_name, name, is_extern, size, is_constant,
          is_global);
}

void register_managed(Handle module, Address* address, const void* value, const char* name,
                      uint64_t size, unsigned alignment) {
  forward(Api::__hipRegisterManagedVar, module, address, value, name, size, alignment);
  as_hipcheck([&] {
    gpu_modules().register_managed({address, size, name, module});
    if (this_thread_state) add_managed_variables(*this_thread_state);
  });
}

// Removes the module before forwarding, since the runtime may reuse the handle at once.
void unregister_fat_binary(Handle module) {
  const CallSite site = this_call_site();
  as_hipcheck([&] {
    remove_module(
        module, [&] { return Origin{id_of(Api::__hipUnregisterFatBinary), capture_stack(site)}; });
  });
  forward(Api::__hipUnregisterFatBinary, module);
}

// These read the metadata at once, because the program may free the image or delete the file after
// loading it. `Options` are integers or pointers, passed on unchanged.
template <class... Options>
void load_image(Call& call, const Handle* module, Address image, Options...) {
  call.require_pointer(module, "module");
  call.require_pointer(reinterpret_cast<void*>(image), "image");
  // Programs try one image after another until one suits the device.
  call.mark_as_probe();
  if (!call.forward() || !module) return;
  gpu_modules().add_loaded(*module, CodeObject::from_memory(image));
}

template <class... Options>
void load_file(Call& call, const Handle* module, const char* path, Options...) {
  call.require_pointer(module, "module");
  call.require_pointer(path, "fname");
  call.mark_as_probe();
  if (call.forward() && module && path)
    gpu_modules().add_loaded(*module, CodeObject::from_file(path));
}

void unload(Call& call, Handle module) {
  remove_module(module, [&] { return call.origin; });
}

void add_function(Handle module, Handle function, const char* name) {
  if (gpu_modules().add_member(module, function, name)) forget_kernel(function);
}

// Records `function` as another handle for the kernel `known`.
void add_alias(Handle function, Handle known) {
  const auto member = gpu_modules().find(known);
  if (member && function != known) add_function(member->module, function, member->name.c_str());
}

void get_function(Call& call, const Handle* function, Handle module, const char* name) {
  if (call.forward() && function && name) add_function(module, *function, name);
  call.report_null_if_refused(function, "function");
  call.report_null_if_refused(name, "kname");
}

void get_alias(Call& call, const Handle* function, Handle known) {
  if (call.forward() && function) add_alias(*function, known);
  call.report_null_if_refused(function, "functionPtr");
}

void get_library_module(Call& call, const Handle* module, Handle library) {
  if (!call.forward() || !module || *module == library) return;
  gpu_modules().add_loaded(*module,
                           gpu_modules().code_of(library, [](uint64_t) { return nullptr; }));
}

void enumerate_functions(Call& call, const Handle* functions, unsigned room, Handle module,
                         const char* count_function, FunctionRef<const char*(Handle)> name_of) {
  if (!call.forward() || !functions) return;
  const InternalHipCalls own_calls;
  unsigned count = 0;
  own_calls(count_function, &count, module);
  for (const Handle function : std::span(functions, std::min(count, room))) {
    if (const char* name = name_of(function)) add_function(module, function, name);
  }
}

void enumerate_library(Call& call, const Handle* kernels, unsigned room, Handle library) {
  enumerate_functions(call, kernels, room, library, "hipLibraryGetKernelCount", [](Handle kernel) {
    const char* name = nullptr;
    InternalHipCalls()("hipKernelGetName", &name, kernel);
    return name;
  });
}

void enumerate_module(Call& call, const Handle* functions, unsigned room, Handle module) {
  auto* name_of = reinterpret_cast<const char* (*)(Handle)>(runtime_symbol("hipKernelNameRef"));
  enumerate_functions(call, functions, room, module, "hipModuleGetFunctionCount",
                      [&](Handle function) { return name_of ? name_of(function) : nullptr; });
}

}  // namespace

HIPCHECK_MODULE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
