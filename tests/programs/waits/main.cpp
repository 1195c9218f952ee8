// Usage: waits measure|provoke [TEXT]     Runs the cases whose names hold TEXT. Needs two GPUs.
//
// measure  runs without hipcheck, and prints each case's name, a tab, and "waits", "returns", or
//          "refused" if the call fails.
// provoke  runs under hipcheck. It follows each call with work that conflicts with what was on the
//          stream, and prints "@begin NAME" and "@end" around whatever hipcheck says to that.
#include <cstdio>
#include <cstdlib>

#include "tests/programs/waits/waits.h"

namespace waits {
namespace {

// Above the size of a flag, which hipcheck would suspect the host of polling.
constexpr size_t kWitnessBytes = 64;

// Now and then any call waits, as when a ring of signals comes round. Only a wait every time
// counts.
constexpr int kTries = 3;

bool measuring = false;
const char* filter = "";

struct {
  std::string name;
  unsigned number;
  hipError_t status;
  bool waited;
} current;

struct {
  char* memory;
  char* source[2];
  Stream stream;
} witness;

void write_witness(const Stream& stream) {
  need(hipMemcpyAsync(witness.memory, witness.source[stream.device], kWitnessBytes,
                      hipMemcpyDeviceToHost, stream.handle));
}

// hipcheck prints one finding for each stack, so the stack spells the case's number.
void conflict(unsigned number) {  // NOLINT(misc-no-recursion)
  if (number == 0)
    write_witness(witness.stream);
  else if (number % 2 == 0)
    conflict(number / 2);
  else
    conflict((number - 1) / 2);
}

void finish_all_work() {
  for (const int device : {1, 0}) {
    need(hipSetDevice(device));
    need(hipDeviceSynchronize());
  }
}

}  // namespace

void need(hipError_t status, int line, const char* file) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s:%d: error %d in case %s\n", file, line, status, current.name.c_str());
  std::_Exit(1);
}

const char* name_of(Memory memory) {
  constexpr const char* kNames[] = {"device",     "other-gpu", "fine-grained", "pinned",
                                    "registered", "managed",   "pageable",     "array"};
  return kNames[static_cast<int>(memory)];
}

char* allocate(Memory memory, size_t bytes) {
  void* block = nullptr;
  need(hipSetDevice(memory == Memory::kOtherGpu ? 1 : 0));
  if (memory == Memory::kDevice || memory == Memory::kOtherGpu)
    need(hipMalloc(&block, bytes));
  else if (memory == Memory::kFine)
    need(hipExtMallocWithFlags(&block, bytes, hipDeviceMallocFinegrained));
  else if (memory == Memory::kPinned)
    need(hipHostMalloc(&block, bytes, 0));
  else if (memory == Memory::kManaged)
    need(hipMallocManaged(&block, bytes, hipMemAttachGlobal));
  else
    block = std::aligned_alloc(4096, bytes);
  if (memory == Memory::kRegistered) need(hipHostRegister(block, bytes, 0));
  need(hipSetDevice(0));
  return static_cast<char*>(block);
}

Stream new_stream(const char* name, unsigned flags, int device) {
  Stream stream{name, nullptr, device};
  need(hipSetDevice(device));
  need(hipStreamCreateWithFlags(&stream.handle, flags));
  need(hipSetDevice(0));
  return stream;
}

void renew_after_reset(int device) {
  witness.source[device] = allocate(device == 0 ? Memory::kDevice : Memory::kOtherGpu, 4096);
}

void attempt(const Stream& stream, const std::function<hipError_t()>& call) {
  need(hipSetDevice(stream.device));
  if (measuring)
    hold(stream.handle);
  else
    write_witness(stream);
  need(hipSetDevice(0));
  current.status = call();
  if (measuring) {
    current.waited = release();
  } else {
    std::fprintf(stderr, "@begin %s\n", current.name.c_str());
    conflict(current.number);
    std::fputs("@end\n", stderr);
  }
  finish_all_work();
  hipGetLastError();
}

void run_case(const std::string& name, const std::function<void()>& body) {
  if (name.find(filter) == std::string::npos) return;
  current.name = name;
  ++current.number;
  body();
  if (!measuring) return;
  for (int tries = 1; tries < kTries && current.waited; ++tries) body();
  const char* answer = current.waited ? "waits" : "returns";
  std::printf("%s\t%s\n", name.c_str(), current.status == hipSuccess ? answer : "refused");
  std::fflush(stdout);
}

}  // namespace waits

int main(int argc, char** argv) {
  using namespace waits;
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "export") {
    export_memory();
    std::_Exit(0);
  }
  measuring = mode == "measure";
  if (argc > 2) filter = argv[2];
  // Streams that shared a hardware queue would hold each other back.
  setenv("GPU_MAX_HW_QUEUES", "16", 1);

  witness.memory = allocate(Memory::kPinned, kWitnessBytes);
  witness.stream = new_stream("witness", hipStreamNonBlocking);
  for (const int device : {0, 1}) renew_after_reset(device);
  run_transfers();
  run_other_calls();
  std::_Exit(0);  // nothing is freed, and HIP 6.3 can crash in its destructors after a reset
}
