// usage: linkage                  Prints which of two HIP functions its weak references found.
//        linkage PLUGIN [deep]    Calls the plugin, opened with RTLD_DEEPBIND or without.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) int hipFree(void* block);
__attribute__((weak)) int hipMemcpyBatchAsync(void);

#ifdef LINKS_HIP
// Weak references alone would let the linker drop the runtime.
int hipInit(unsigned flags);
int (*keeps_hip)(unsigned) = hipInit;
#endif

int main(int argc, char** argv) {
  printf("%d %d\n", hipFree != NULL, hipMemcpyBatchAsync != NULL);
  if (argc == 1) return 0;
  hipFree(NULL);
  void* plugin = dlopen(argv[1], RTLD_NOW | (argc > 2 ? RTLD_DEEPBIND : 0));
  int (*use_hip)(void) = NULL;
  *(void**)&use_hip = dlsym(plugin, "use_hip");
  return use_hip();
}
