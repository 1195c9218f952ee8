// A C program, so that the C++ runtime and its unwinder arrive only with the plugin.
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int main(int argc, char** argv) {
  void* plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
  if (!plugin) return 2;
  void* (*work)(void*) = (void* (*)(void*))dlsym(plugin, "work");
  pthread_t thread;
  void* result = NULL;
  if (pthread_create(&thread, NULL, work, "joined") || pthread_join(thread, &result)) return 3;
  puts(result);
  return 0;
}
