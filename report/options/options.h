#pragma once
#include <cstdint>

namespace hipcheck {

enum class OnError : uint8_t { kContinue, kRefuse, kAbort };

struct Options {
  OnError on_error = OnError::kContinue;
  bool detect_leaks = true;
  bool host_heap = true;
  bool races = true;
  bool deep = false;
  bool guard_pages = false;
  bool serialize_launches = false;
  uint32_t num_callers = 32;
  uint32_t redzone = 256;
  uint32_t quarantine_size_mb = 256;
  uint32_t guard_alignment = 256;
};

// The defaults until load_options has run.
const Options& options();

// Reads HIPCHECK_OPTIONS and the suppressions, once. Ends the process if either is wrong.
void load_options();

}  // namespace hipcheck
