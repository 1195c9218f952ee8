// Routes to a library's kernels and variables that are newer than HIP 7.2.
#include "tests/harness/scenario.h"
#include "tests/stand_in/future_api.h"
#include "tests/unit/kernels/made_code_objects.h"

namespace {

constexpr hipJitOption* kNoOptions = nullptr;

std::string image() {
  using namespace hipcheck::made;
  return elf({document({kernel("store", {argument("global_buffer", 0, 8)})})});
}

struct Library : Owner<hipLibrary_t, hipLibraryUnload> {
  Library() { OK(hipLibraryLoadData(&handle_, image().data(), kNoOptions, {}, 0, {}, {}, 0)); }
};

hipError_t launch(hipFunction_t function, void** arguments) {
  return hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

}  // namespace

BUG(every_route_to_a_kernel, "kernel-argument-freed", says("argument 1 of store")) {
  const Library library;
  hipKernel_t kernel;
  hipModule_t module;
  hipFunction_t function, of_library, of_module;
  OK(hipLibraryGetKernel(&kernel, library, "store"));
  OK(hipKernelGetFunction(&function, kernel));
  OK(hipLibraryGetModule(&module, library));
  OK(hipModuleEnumerateFunctions(&of_library, 1, module));
  OK(hipModuleLoadData(&module, image().data()));
  OK(hipModuleEnumerateFunctions(&of_module, 1, module));

  DeviceBuffer<int> buffer(1);
  int* pointer = buffer;
  if (buggy) OK(hipFree(buffer.release()));
  void* arguments[] = {&pointer};
  OK(FLAGGED(launch(function, arguments)));
  OK(FLAGGED(launch(of_library, arguments)));
  OK(FLAGGED(launch(of_module, arguments)));
}

BUG(library_variable_overrun, "fill-past-end", says("table")) {
  for (const auto get : {hipLibraryGetGlobal, hipLibraryGetManaged}) {
    const Library library;
    void* address = nullptr;
    OK(get(&address, nullptr, library, "table"));
    FLAGGED(hipMemset(address, 0, buggy ? 65 : 64));
  }
}

CORRECT(library_file_that_cannot_be_read) {
  hipLibrary_t library;
  hipKernel_t kernel;
  OK(hipLibraryLoadFromFile(&library, "/dev/null", kNoOptions, {}, 0, {}, {}, 0));
  OK(hipLibraryGetKernel(&kernel, library, "store"));
  OK(launch(reinterpret_cast<hipFunction_t>(kernel), nullptr));
}
