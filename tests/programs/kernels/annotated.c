/* Built position-dependent, where an ordinary weak symbol would never be found. */
#include <stdio.h>

#include "intercept/include/hipcheck/hipcheck.h"

int main(void) {
  char pool[64] = {0};
  size_t evaluations = 0;
  HIPCHECK_POOL_CREATE(pool, "pool");
  HIPCHECK_POOL_ALLOC(pool, ++evaluations);
  printf("active=%d evaluations=%zu leaks=%zu\n", HIPCHECK_IS_ACTIVE(), evaluations,
         HIPCHECK_CHECK_LEAKS());
  return 0;
}
