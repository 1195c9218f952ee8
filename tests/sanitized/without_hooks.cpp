// Stands in for the parts that a sanitizer's own allocator replaces.
#include "intercept/host/bus_errors.h"
#include "intercept/host/heap_hooks.h"
#include "intercept/process/private_heap.h"

namespace hipcheck {

void start_heap_hooks() {}
void claim_bus_errors() {}
void release_bus_errors_in_child() {}
void lock_private_heap() {}
void unlock_private_heap() {}

}  // namespace hipcheck
