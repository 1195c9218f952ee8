// Cases of the question "does this call make the host wait for that stream?"
#pragma once
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <functional>
#include <string>

namespace waits {

inline constexpr size_t kBufferBytes = 3 << 20;
inline constexpr hipChannelFormatDesc kByteFormat{8, 0, 0, 0, hipChannelFormatKindUnsigned};

struct Stream {
  const char* name;
  hipStream_t handle;
  int device = 0;
};

enum class Memory { kDevice, kOtherGpu, kFine, kPinned, kRegistered, kManaged, kPageable, kArray };

const char* name_of(Memory memory);
char* allocate(Memory memory, size_t bytes);  // of any kind but an array
Stream new_stream(const char* name, unsigned flags, int device = 0);

// Ends the program if a call that only prepares a case has failed.
void need(hipError_t status, int line = __builtin_LINE(), const char* file = __builtin_FILE());

// `body` may run more than once. Each time, it calls attempt() once.
void run_case(const std::string& name, const std::function<void()>& body);

// Puts work on the stream, then makes the call, with GPU 0 current.
void attempt(const Stream& stream, const std::function<hipError_t()>& call);

// Repeats a query until it succeeds. It has waited if only the held work could make it succeed.
hipError_t until_ready(const std::function<hipError_t()>& query);

// Replaces the program's own memory on a GPU that has been reset.
void renew_after_reset(int device);

void run_transfers();
void run_other_calls();
void export_memory();  // for the case of hipIpcCloseMemHandle, in a second process

// device.hip
void launch_idle_kernel(hipStream_t stream);
void launch_holding_kernel(hipStream_t stream);
const void* symbol();  // of kBufferBytes

// hold.cpp
void hold(hipStream_t stream);
bool release();  // true if the hold had to give way first, because the caller waited
void keep_holding();

}  // namespace waits
