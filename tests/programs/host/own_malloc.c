/* Replaces only part of malloc's family, so that the rest still reaches a preloaded library. */
#include <stddef.h>

void* __libc_malloc(size_t size);
void __libc_free(void* block);

void* malloc(size_t size) { return __libc_malloc(size); }
void free(void* block) { __libc_free(block); }
