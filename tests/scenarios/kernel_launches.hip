// Every way to launch a kernel or load a module, and launch shapes.
#include <elf.h>
#include <fcntl.h>
#include <hip/hip_ext.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "tests/harness/scenario.h"

// Without twins: they do nothing on the CPU device.
extern "C" __global__ void store(int value, int* out) { *out = value; }
__global__ void __launch_bounds__(64) narrow() {}
__global__ void with_table(int* out) {
  __shared__ int table[8192];
  table[threadIdx.x] = *out;
  __syncthreads();
  *out = table[*out];
}
__device__ int module_table[16];

// clang-format off
decltype(hipExtModuleLaunchKernel) ext_launch asm(
    "_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
decltype(hipHccModuleLaunchKernel) hcc_launch asm(
    "_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
void macro_launch(uintptr_t, const dim3&, const dim3&, uint32_t, hipStream_t, void**) asm(
    "_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv");
// clang-format on

namespace {

const void* const kStore = reinterpret_cast<const void*>(store);

// The arguments of `store`, in each form that a launch takes. The pointer is stale if `freed`.
struct Arguments {
  explicit Arguments(bool freed) {
    // A first launch makes the runtime allocate, perhaps where the stale pointer points.
    OK(hipLaunchKernel(kStore, 1, 1, list, 0, nullptr));
    OK(hipLaunchKernel_spt(kStore, 1, 1, list, 0, nullptr));
    OK(hipDeviceSynchronize());
    if (freed) OK(hipFree(buffer.release()));
  }

  DeviceBuffer<int> buffer{1};
  struct {
    int value;
    int* out;
  } packed{7, buffer};
  size_t size = sizeof packed;
  void* list[2] = {&packed.value, &packed.out};
  void* extra[5] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                    HIP_LAUNCH_PARAM_END};
};

// This program's file, from its offload bundle on.
struct OwnBundle {
  OwnBundle() {
    const int file = open("/proc/self/exe", O_RDONLY);
    const size_t bytes = lseek(file, 0, SEEK_END);
    start = static_cast<char*>(mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0));
    close(file);
    const char* end = start + bytes;
    while (std::strncmp(start, "__CLANG_OFFLOAD", 15) != 0 || start[15] != '_') ++start;
    size = end - start;
  }
  const void* elf() const { return memmem(start, size, ELFMAG, SELFMAG); }

  const char* start;
  size_t size;
};

struct Module : Owner<hipModule_t, hipModuleUnload> {
  Module() { OK(hipModuleLoadData(&handle_, OwnBundle().start)); }
  template <class Load>
  explicit Module(Load load) {
    OK(load(&handle_));
  }
  ~Module() { OK(hipDeviceSynchronize()); }

  hipFunction_t store() const {
    hipFunction_t function = nullptr;
    OK(hipModuleGetFunction(&function, handle_, "store"));
    return function;
  }
};

hipError_t launch(hipFunction_t function, Arguments& arguments) {
  return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.list, nullptr);
}

}  // namespace

BUG(runtime_routes, "kernel-argument-freed", cpu_device(), says("argument 2 of store")) {
  const Stream stream;
  Arguments arguments(buggy);
  FLAGGED(hipLaunchKernel(kStore, 1, 1, arguments.list, 0, nullptr));
  FLAGGED(hipLaunchKernel_spt(kStore, 1, 1, arguments.list, 0, nullptr));
  FLAGGED(hipExtLaunchKernel(kStore, 1, 1, arguments.list, 0, nullptr, nullptr, nullptr, 0));
  OK(hipConfigureCall(1, 1, 0, nullptr));
  OK(hipSetupArgument(&arguments.packed.value, 4, 0));
  OK(hipSetupArgument(&arguments.packed.out, 8, 8));
  FLAGGED(hipLaunchByPtr(kStore));
  hipLaunchParams on_each{const_cast<void*>(kStore), 1, 1, arguments.list, 0, stream};
  FLAGGED(hipExtLaunchMultiKernelMultiDevice(&on_each, 1, 0));
  OK(hipDeviceSynchronize());
}

BUG(module_routes, "kernel-argument-freed", cpu_device(), says("argument 2 of store")) {
  const Module module;
  hipFunction_t store = module.store();
  Arguments arguments(buggy);
  void **list = arguments.list, **extra = arguments.extra;
  FLAGGED(hipModuleLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, list, nullptr));
  FLAGGED(hipModuleLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  FLAGGED(hipExtModuleLaunchKernel(store, 64, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra));
  FLAGGED(hipHccModuleLaunchKernel(store, 64, 1, 1, 64, 1, 1, 0, nullptr, list, nullptr));
}

// Programs built against HIP 5 use these C++ names, which later runtimes keep.
BUG(mangled_module_routes, "kernel-argument-freed", cpu_device()) {
  const Module module;
  const hipFunction_t store = module.store();
  Arguments arguments(buggy);
  FLAGGED(ext_launch(store, 64, 1, 1, 64, 1, 1, 0, nullptr, arguments.list, nullptr, {}, {}, 0));
  FLAGGED(hcc_launch(store, 64, 1, 1, 64, 1, 1, 0, nullptr, arguments.list, nullptr, {}, {}));
}

#if HIP_VERSION < 50700000
BUG(old_launch_macro, "kernel-argument-freed", cpu_device(), may_crash()) {
  Arguments arguments(buggy);
  FLAGGED(macro_launch(reinterpret_cast<uintptr_t>(kStore), 1, 1, 0, nullptr, arguments.extra));
  OK(hipDeviceSynchronize());
}
#endif

// The CPU device refuses cooperative launches, so the correct twin makes none.
BUG(cooperative_routes, "kernel-argument-freed", cpu_device()) {
  const Module module;
  const Stream stream;
  Arguments arguments(buggy);
  if (!buggy) return;
  FLAGGED(hipLaunchCooperativeKernel(kStore, 1, 1, arguments.list, 0, nullptr));
  FLAGGED(hipLaunchCooperativeKernel_spt(kStore, 1, 1, arguments.list, 0, nullptr));
  hipLaunchParams on_each{const_cast<void*>(kStore), 1, 1, arguments.list, 0, stream};
  FLAGGED(hipLaunchCooperativeKernelMultiDevice(&on_each, 1, 0));
#if HIP_VERSION >= 50700000
  hipFunction_t store = module.store();
  FLAGGED(hipModuleLaunchCooperativeKernel(store, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments.list));
  hipFunctionLaunchParams of_module{store, 1, 1, 1, 1, 1, 1, 0, stream, arguments.list};
  FLAGGED(hipModuleLaunchCooperativeKernelMultiDevice(&of_module, 1, 0));
#endif
}

#if HIP_VERSION_MAJOR >= 6
BUG(function_from_symbol, "kernel-argument-freed", cpu_device(), min_hip(6, 2)) {
  hipFunction_t function = nullptr;
  OK(hipGetFuncBySymbol(&function, kStore));
  Arguments arguments(buggy);
  FLAGGED(launch(function, arguments));
}
#endif

#if HIP_VERSION_MAJOR >= 7
BUG(extensible_routes, "kernel-argument-freed", cpu_device(), says("argument 2 of store")) {
  const Module module(
      [](hipModule_t* loaded) { return hipModuleLoadFatBinary(loaded, OwnBundle().start); });
  const hipFunction_t store = module.store();
  Arguments arguments(buggy);
  const hipLaunchConfig_t config{1, 1};
  const HIP_LAUNCH_CONFIG driver_config{1, 1, 1, 1, 1, 1};
  OK(FLAGGED(hipLaunchKernelExC(&config, kStore, arguments.list)));
  OK(FLAGGED(hipDrvLaunchKernelEx(&driver_config, store, arguments.list, nullptr)));
}

BUG(library_routes, "kernel-argument-freed", cpu_device(), says("argument 2 of store")) {
  hipLibrary_t library = nullptr;
  hipJitOption* const no_options = nullptr;
  OK(hipLibraryLoadData(&library, OwnBundle().start, no_options, {}, 0, {}, {}, 0));
  hipKernel_t named = nullptr, listed[3] = {};
  OK(hipLibraryEnumerateKernels(listed, std::size(listed), library));
  const auto is_store = [](hipKernel_t kernel) {
    const char* name = "";
    return hipKernelGetName(&name, kernel) == hipSuccess && std::strcmp(name, "store") == 0;
  };
  const hipKernel_t* found = std::ranges::find_if(listed, is_store);
  ENSURE(found != std::end(listed));
  Arguments arguments(buggy);
  OK(FLAGGED(launch(reinterpret_cast<hipFunction_t>(*found), arguments)));
  OK(hipLibraryGetKernel(&named, library, "store"));
  OK(FLAGGED(hipLaunchKernel(static_cast<const void*>(named), 1, 1, arguments.list, 0, nullptr)));
  OK(hipDeviceSynchronize());
  OK(hipLibraryUnload(library));
}
#endif

// HIP 5.7 often still knows such a block for a moment. A refusal shows that each time was seen.
BUG(used_straight_after_a_launch_and_a_free, "access-after-free", options("on_error=refuse")) {
  for (int round = 0; round < 20; ++round) {
    const Arguments arguments(buggy);
    const hipError_t status = FLAGGED(hipMemset(arguments.packed.out, 0, sizeof(int)));
    ENSURE((status == hipSuccess) != buggy);
  }
}

BUG(module_from_bare_elf, "kernel-argument-freed", cpu_device()) {
  const Module module([](hipModule_t* loaded) {
    return hipModuleLoadDataEx(loaded, OwnBundle().elf(), 0, nullptr, nullptr);
  });
  Arguments arguments(buggy);
  FLAGGED(launch(module.store(), arguments));
}

BUG(module_from_deleted_file, "kernel-argument-freed", cpu_device()) {
  const Module module([](hipModule_t* loaded) {
    const OwnBundle bundle;
    char path[] = "/tmp/hipcheck-module-XXXXXX";
    const int file = mkstemp(path);
    ENSURE(write(file, bundle.start, bundle.size) > 0);
    close(file);
    const hipError_t status = hipModuleLoad(loaded, path);
    unlink(path);
    return status;
  });
  Arguments arguments(buggy);
  FLAGGED(launch(module.store(), arguments));
}

BUG(module_global_overrun, "fill-past-end", says("module_table")) {
  const Module module;
  hipDeviceptr_t address = nullptr;
  size_t bytes = 0;
  OK(hipModuleGetGlobal(&address, &bytes, module, "module_table"));
  FLAGGED(hipMemset(address, 0, buggy ? bytes + 8 : bytes));
}

BUG(module_global_after_unload, "access-after-free", options("on_error=refuse")) {
  Module module;
  hipDeviceptr_t address = nullptr;
  size_t bytes = 0;
  OK(hipModuleGetGlobal(&address, &bytes, module, "module_table"));
  if (buggy) RELATED("freed", hipModuleUnload(module.release()));
  FLAGGED(hipMemset(address, 0, bytes));
}

BUG(short_argument_buffer, "invalid-value", severity("warning"), says("needs 16")) {
  const Module module;
  Arguments arguments(false);
  if (buggy) arguments.size = 12;
  FLAGGED(hipModuleLaunchKernel(module.store(), 1, 1, 1, 1, 1, 1, 0, {}, nullptr, arguments.extra));
}

BUG(no_arguments_given, "null-argument", options("on_error=refuse")) {
  Arguments arguments(false);
  FLAGGED(hipLaunchKernel(kStore, 1, 1, buggy ? nullptr : arguments.list, 0, nullptr));
}

BUG(stop_event_orders_the_kernel, "kernel-copy-race") {
  const Stream stream;
  const Event stop;
  Arguments arguments(false);
  int host = 0;
  OK(hipExtLaunchKernel(kStore, 1, 1, arguments.list, 0, stream, nullptr, stop, 0));
  if (!buggy) OK(hipEventSynchronize(stop));
  FLAGGED(hipMemcpy(&host, arguments.buffer, sizeof host, hipMemcpyDeviceToHost));
  OK(hipDeviceSynchronize());
}

BUG(empty_grid, "launch-shape", says("0 x 1 x 1")) { FLAGGED(narrow<<<buggy ? 0 : 1, 64>>>()); }

BUG(grid_and_block_swapped, "launch-shape", says("4,096 threads")) {
  const DeviceBuffer<int> out(1);
  FLAGGED(store<<<buggy ? 64 : 4096, buggy ? 4096 : 64>>>(1, out));
}

BUG(block_beyond_launch_bounds, "launch-shape", says("__launch_bounds__")) {
  FLAGGED(narrow<<<1, buggy ? 128 : 64>>>());
  OK(hipDeviceSynchronize());
}

BUG(too_many_threads, "launch-shape", options("on_error=refuse"), says("4,294,967,296")) {
  FLAGGED(narrow<<<buggy ? 1 << 26 : 1, 64>>>());
}

BUG(too_much_shared_memory, "launch-shape", options("on_error=refuse"), cpu_device(),
    says("32,768 static")) {
  const DeviceBuffer<int> out(1);
  FLAGGED(with_table<<<1, 64, buggy ? 32769 : 32768>>>(out));
}

// A launch that the runtime refused would otherwise race with the fill.
BUG(refused_launch_on_each_device_touches_nothing, "launch-shape", cpu_device()) {
  const Stream stream, other;
  Arguments arguments(false);
  hipLaunchParams on_each{
      const_cast<void*>(kStore), 1, buggy ? 4096 : 1, arguments.list, 0, stream};
  constexpr unsigned kNoWaits =
      hipCooperativeLaunchMultiDeviceNoPreSync | hipCooperativeLaunchMultiDeviceNoPostSync;
  ENSURE((FLAGGED(hipExtLaunchMultiKernelMultiDevice(&on_each, 1, kNoWaits)) != hipSuccess) ==
         buggy);
  if (!buggy) OK(hipStreamSynchronize(stream));
  OK(hipMemsetAsync(arguments.buffer, 0, sizeof(int), other));
  OK(hipDeviceSynchronize());
}
