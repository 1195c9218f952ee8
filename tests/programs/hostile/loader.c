/* Not linked to HIP: loads and unloads the runtime, or a library that uses it.
   Arguments: the mode, the library, the runtime. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kBytes = 4096, kHostToDevice = 1 };

static void* load(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  if (!library) exit(puts(dlerror()));
  return library;
}

static void reload_library(const char* path) {
  void* library = load(path);
  void* (*allocate)(size_t) = dlsym(library, "library_allocate");
  void* block = allocate(kBytes);
  dlclose(library);

  library = load(path);
  void (*overrun_and_free)(void*, size_t) = dlsym(library, "library_overrun_and_free");
  overrun_and_free(block, 2 * kBytes);
  dlclose(library);
}

static void use_runtime(const char* path, size_t copied) {
  static char host[2 * kBytes];
  void* runtime = load(path);
  int (*allocate)(void**, size_t) = dlsym(runtime, "hipMalloc");
  int (*copy)(void*, const void*, size_t, int) = dlsym(runtime, "hipMemcpy");
  int (*release)(void*) = dlsym(runtime, "hipFree");
  void* block = NULL;
  if (allocate(&block, kBytes) != 0) exit(3);
  copy(block, host, copied, kHostToDevice);
  release(block);
  dlclose(runtime);
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  if (strcmp(argv[1], "library") == 0) {
    load(argv[3]);
    reload_library(argv[2]);
  } else {
    dlclose(load(argv[3]));
    use_runtime(argv[3], kBytes);
    use_runtime(argv[3], 2 * kBytes);
  }
}
