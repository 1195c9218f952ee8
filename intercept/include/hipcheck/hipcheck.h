/* Annotations that tell hipcheck what only the program knows.
 *
 * Plain C, with nothing to link. Without the preload each macro evaluates its arguments once and
 * does nothing else. Use them in host code, from any thread.
 */
#ifndef HIPCHECK_HIPCHECK_H
#define HIPCHECK_HIPCHECK_H

#include <stddef.h>

/* The HIP allocation that holds `base` is a pool: the program cuts its own blocks from it. From now
 * on, bytes of it outside such a block are out of bounds. `name` may be null. */
#define HIPCHECK_POOL_CREATE(base, name) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_POOL_CREATE, (base), 0, (name)))

/* Frees all the pool's blocks at once, and makes it an ordinary allocation again. */
#define HIPCHECK_POOL_DESTROY(base) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_POOL_DESTROY, (base), 0, 0))

/* A block of a pool is handed out, and is checked like any allocation. */
#define HIPCHECK_POOL_ALLOC(pointer, bytes) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_POOL_ALLOC, (pointer), (bytes), 0))

/* A block goes back to its pool. Call this before another thread can be given the block. */
#define HIPCHECK_POOL_FREE(pointer) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_POOL_FREE, (pointer), 0, 0))

/* A copy or fill that writes these bytes is an error, until they are marked writable or freed. */
#define HIPCHECK_MARK_READ_ONLY(pointer, bytes) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_MARK_READ_ONLY, (pointer), (bytes), 0))
#define HIPCHECK_MARK_WRITABLE(pointer, bytes) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_MARK_WRITABLE, (pointer), (bytes), 0))

/* Findings call the allocation or pool block that holds `pointer` by `name`, which is copied. */
#define HIPCHECK_NAME_BUFFER(pointer, name) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_NAME_BUFFER, (pointer), 0, (name)))

/* The allocation or pool block that holds `pointer` is never reported as a leak. */
#define HIPCHECK_IGNORE_LEAK(pointer) \
  ((void)hipcheck_annotator()(HIPCHECK_REQUEST_IGNORE_LEAK, (pointer), 0, 0))

/* Reports the memory that is lost by now, and yields the number of newly reported blocks. */
#define HIPCHECK_CHECK_LEAKS() (hipcheck_annotator()(HIPCHECK_REQUEST_CHECK_LEAKS, 0, 0, 0))

/* Whether hipcheck is loaded. */
#define HIPCHECK_IS_ACTIVE() (hipcheck_annotator() != hipcheck_ignore_annotation)

/* The rest is how the macros reach the library. Values are permanent. */

enum {
  HIPCHECK_REQUEST_POOL_CREATE = 1,
  HIPCHECK_REQUEST_POOL_DESTROY = 2,
  HIPCHECK_REQUEST_POOL_ALLOC = 3,
  HIPCHECK_REQUEST_POOL_FREE = 4,
  HIPCHECK_REQUEST_MARK_READ_ONLY = 5,
  HIPCHECK_REQUEST_MARK_WRITABLE = 6,
  HIPCHECK_REQUEST_NAME_BUFFER = 7,
  HIPCHECK_REQUEST_IGNORE_LEAK = 8,
  HIPCHECK_REQUEST_CHECK_LEAKS = 9
};

typedef size_t (*HipcheckAnnotator)(int request, const void* pointer, size_t bytes,
                                    const char* name);

static __inline__ size_t hipcheck_ignore_annotation(int request, const void* pointer, size_t bytes,
                                                    const char* name) {
  (void)request, (void)pointer, (void)bytes, (void)name;
  return 0;
}

/* NOLINTNEXTLINE(modernize-redundant-void-arg) */
static __inline__ HipcheckAnnotator hipcheck_annotator(void) {
#if defined(__x86_64__) && defined(__ELF__) && !defined(__HIP_DEVICE_COMPILE__)
  /* In a program that is not position-independent, the linker settles a weak symbol declared in C
   * as null. One read through the global offset table is left to the loader. */
  HipcheckAnnotator annotate;
  __asm__(
      ".weak hipcheck_annotate\n\t"
      "{movq hipcheck_annotate@GOTPCREL(%%rip), %0|mov %0, [rip + hipcheck_annotate@GOTPCREL]}"
      : "=r"(annotate));
  if (annotate) return annotate;
#endif
  return hipcheck_ignore_annotation;
}

#endif
