// HIP 7's libraries and launches.
#include "tests/harness/scenario.h"
#include "tests/unit/kernels/made_code_objects.h"

// HIP 6's headers declare some of these, with types of their own.
namespace hip7 {

struct Config {
  dim3 grid, block;
  size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
  void* attributes[2] = {};
};

#define DECLARE(name, symbol, ...) int name(__VA_ARGS__) asm(#symbol)
DECLARE(load, hipLibraryLoadData, void**, const void*, void*, void*, int, void*, void*, int);
DECLARE(load_file, hipLibraryLoadFromFile, void**, const char*, void*, void*, int, void*, void*,
        int);
DECLARE(load_module, hipModuleLoadFatBinary, void**, const void*);
DECLARE(unload, hipLibraryUnload, void*);
DECLARE(get_module, hipLibraryGetModule, void**, void*);
DECLARE(get_kernel, hipLibraryGetKernel, void**, void*, const char*);
DECLARE(get_function, hipKernelGetFunction, void**, void*);
DECLARE(list_kernels, hipLibraryEnumerateKernels, void**, unsigned, void*);
DECLARE(list_functions, hipModuleEnumerateFunctions, void**, unsigned, void*);
DECLARE(get_global, hipLibraryGetGlobal, void**, size_t*, void*, const char*);
DECLARE(get_managed, hipLibraryGetManaged, void**, size_t*, void*, const char*);
DECLARE(launch, hipLaunchKernelExC, const Config*, void*, void**);
DECLARE(launch_driver, hipDrvLaunchKernelEx, const Config*, void*, void**, void**);

}  // namespace hip7

namespace {

std::string image() {
  using namespace hipcheck::made;
  return elf({document({kernel("store", {argument("global_buffer", 0, 8)})})});
}

struct Library : Owner<void*, hip7::unload> {
  Library() { OK(hip7::load(&handle_, image().data(), {}, {}, 0, {}, {}, 0)); }
};

}  // namespace

BUG(every_route_to_a_kernel, "kernel-argument-freed", says("argument 1 of store")) {
  const Library library;
  void *kernel, *function, *listed, *module, *of_library, *of_module;
  OK(hip7::get_kernel(&kernel, library, "store"));
  OK(hip7::get_function(&function, kernel));
  OK(hip7::list_kernels(&listed, 1, library));
  OK(hip7::get_module(&module, library));
  OK(hip7::list_functions(&of_library, 1, module));
  OK(hip7::load_module(&module, image().data()));
  OK(hip7::list_functions(&of_module, 1, module));

  DeviceBuffer<int> buffer(1);
  int* pointer = buffer;
  if (buggy) OK(hipFree(buffer.release()));
  void* arguments[] = {&pointer};
  const hip7::Config config;
  OK(FLAGGED(hip7::launch(&config, kernel, arguments)));
  OK(FLAGGED(hip7::launch(&config, listed, arguments)));
  OK(FLAGGED(hip7::launch_driver(&config, function, arguments, nullptr)));
  OK(FLAGGED(hip7::launch_driver(&config, of_library, arguments, nullptr)));
  OK(FLAGGED(hip7::launch_driver(&config, of_module, arguments, nullptr)));
}

BUG(library_variable_overrun, "fill-past-end", says("table")) {
  for (const auto get : {hip7::get_global, hip7::get_managed}) {
    const Library library;
    void* address = nullptr;
    OK(get(&address, nullptr, library, "table"));
    FLAGGED(hipMemset(address, 0, buggy ? 65 : 64));
  }
}

CORRECT(library_file_that_cannot_be_read) {
  void *library, *kernel;
  OK(hip7::load_file(&library, "/dev/null", {}, {}, 0, {}, {}, 0));
  OK(hip7::get_kernel(&kernel, library, "store"));
  const hip7::Config config;
  OK(hip7::launch(&config, kernel, nullptr));
}
