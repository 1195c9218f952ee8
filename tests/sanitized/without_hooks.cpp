// Stands in for the parts that a sanitizer's own allocator replaces.
#include "intercept/hooks/heap_hooks.h"
#include "intercept/hooks/private_heap.h"
#include "intercept/process/bus_errors.h"

namespace hipcheck {

void start_heap_hooks() {}
void claim_bus_errors() {}
void release_bus_errors_in_child() {}
void lock_private_heap() {}
void unlock_private_heap() {}

}  // namespace hipcheck
