// The same source, for the HIP compiler.
#include "tests/programs/host/stack_slots.cpp"  // NOLINT(bugprone-suspicious-include)
