// The executable and the libraries that are loaded now. These take the loader's lock.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "validators/host/address_range.h"

namespace hipcheck {

struct HostModule : AddressRange {
  enum class Owner : uint8_t { kProgram, kRuntime, kHipcheck };
  Owner owner;
  std::string path;
  uintptr_t bias;
  uint64_t header_bytes;  // from the start: the ELF header, and the notes with the build's id
  std::vector<AddressRange> writable;
  AddressRange thread_locals;  // the calling thread's, if it has them yet
};

std::vector<HostModule> host_modules();
std::optional<HostModule> host_module_at(uintptr_t address);

}  // namespace hipcheck
