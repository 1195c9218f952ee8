// Compiled into a code object for job.cpp. Needs no HIP headers.
extern "C" __attribute__((global)) void fill(int* out) { *out = 1; }
