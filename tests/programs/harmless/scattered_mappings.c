/* Maps and unmaps pages all over the address space, and prints how many KiB it has grown by. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

static long peak(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(void) {
  const long before = peak();
  for (int i = 0; i < 50000; ++i) {
    void* hint = (void*)((unsigned long)random() << 15);
    munmap(mmap(hint, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096);
  }
  printf("%ld\n", peak() - before);
}
