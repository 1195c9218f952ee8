// This process's memory map, and reads of its memory that cannot fault. All make system calls.
#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/address_range.h"
#include "base/files.h"
#include "base/function_ref.h"

namespace hipcheck {

class InputFile {
 public:
  explicit InputFile(const std::string& path) : file_(path, O_RDONLY) {}

  explicit operator bool() const { return static_cast<bool>(file_); }

  // How many bytes were read; 0 also if the file did not open.
  size_t read(uint64_t offset, void* into, size_t bytes) const;

 private:
  Descriptor file_;
};

struct MemoryMapping : AddressRange {
  bool readable;
  bool writable;
  std::string_view name;  // a path, a label such as "[heap]", or empty
};

// In order of address, until `go_on` returns false. Returns false if the list cannot be read.
bool for_each_mapping(FunctionRef<bool(const MemoryMapping&)> go_on);

enum class Protection : bool { kRespected, kIgnored };

// Never faults. Returns how many bytes could be read.
size_t read_memory(uintptr_t address, void* into, size_t bytes,
                   Protection protection = Protection::kRespected);
std::optional<uint64_t> read_word(uintptr_t address);

// Whether read_memory works here. A sandbox may forbid both of its methods.
bool can_read_memory();

// Whether `address` is in memory that hipcheck mapped for itself.
bool is_hipcheck_memory(uintptr_t address);

}  // namespace hipcheck
