// usage: kernel_probe idle|stale|fault|allocate|unreadable|share|open HANDLE_FILE|compile HIPRTC
#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "tests/device/twin.h"

extern "C" void** __hipRegisterFatBinary(const void*);
extern "C" void __hipRegisterFunction(void**, const void*, const char*, const char*, int, void*,
                                      void*, void*, void*, void*);

__global__ void idle(int* data) {}
SOFTHSA_KERNEL(store, int* data) { *data = 1; }

namespace {

int* freed_memory() {
  int* data = nullptr;
  hipMalloc(&data, 4 << 20);
  hipFree(data);
  return data;
}

void launch_compiled(const char* library) {
  void* rtc = dlopen(library, RTLD_NOW);
  const auto call = [&](const char* name, auto... arguments) {
    if (reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(rtc, name))(arguments...)) abort();
  };
  void* program = nullptr;
  size_t size = 0;
  call("hiprtcCreateProgram", &program, "extern \"C\" __global__ void compiled(int, int*) {}",
       "compiled.hip", 0, nullptr, nullptr);
  call("hiprtcCompileProgram", program, 0, nullptr);
  call("hiprtcGetCodeSize", program, &size);
  hipModule_t module = nullptr;
  {
    std::vector<char> code(size);
    call("hiprtcGetCode", program, code.data());
    hipModuleLoadData(&module, code.data());
  }
  hipFunction_t function = nullptr;
  hipModuleGetFunction(&function, module, "compiled");
  int value = 0;
  int* data = freed_memory();
  void* arguments[] = {&value, &data};
  hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);
}

// Its code lies in a separate archive. The launch is too large, so that on_error=refuse keeps it
// from the runtime.
void launch_unreadable() {
  static const struct {
    unsigned magic = 0x4b504948, version = 1;
    const void* code = "archive";
    const void* unused = nullptr;
  } wrapper;
  __hipRegisterFunction(__hipRegisterFatBinary(&wrapper), &wrapper, "odd", "odd", -1, nullptr,
                        nullptr, nullptr, nullptr, nullptr);
  hipLaunchKernel(static_cast<const void*>(&wrapper), 1, 4096, nullptr, 0, nullptr);
}

int share(const std::string& self, const std::string& path) {
  char* data = nullptr;
  hipMalloc(&data, 1000);
  hipMemset(data, 7, 1000);
  hipDeviceSynchronize();
  hipIpcMemHandle_t handle{};
  hipIpcGetMemHandle(&handle, data);
  FILE* file = std::fopen(path.c_str(), "w");
  std::fwrite(&handle, sizeof handle, 1, file);
  std::fclose(file);
  const int status = std::system(("'" + self + "' open '" + path + "'").c_str());
  hipFree(data);
  return status != 0;
}

int open_shared(const char* path) {
  hipIpcMemHandle_t handle{};
  FILE* file = std::fopen(path, "r");
  if (std::fread(&handle, sizeof handle, 1, file) != 1) return 1;
  void *data = nullptr, *base = nullptr;
  size_t size = 0;
  char host[1000] = {};
  hipIpcOpenMemHandle(&data, handle, hipIpcMemLazyEnablePeerAccess);
  hipMemcpy(host, data, sizeof host, hipMemcpyDeviceToHost);
  hipMemGetAddressRange(&base, &size, data);
  std::printf("first=%d last=%d base=%d size=%zu\n", host[0], host[999], base == data, size);
  return hipIpcCloseMemHandle(data);
}

}  // namespace

int main(int, char** argv) {
  const std::string mode = argv[1];
  if (mode == "idle") return 0;
  if (mode == "share") return share(argv[0], argv[2]);
  if (mode == "open") return open_shared(argv[2]);
  if (mode == "allocate") freed_memory();
  if (mode == "stale") idle<<<1, 1>>>(freed_memory());
  if (mode == "fault") {
    idle<<<1, 1>>>(nullptr);  // the runtime allocates for its first launch, perhaps in freed memory
    store<<<1, 1>>>(freed_memory());
  }
  if (mode == "compile") launch_compiled(argv[2]);
  if (mode == "unreadable") launch_unreadable();
  return hipDeviceSynchronize();
}
