// Loaded libraries, read from their dynamic sections. Asking the loader instead would need a
// handle, and dlopen runs constructors that have not run yet, or whose destructors have.
#pragma once
#include <link.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "report/support/function_ref.h"

namespace hipcheck {

// Valid while the library stays loaded.
class Module {
 public:
  explicit Module(const dl_phdr_info& info);

  const char* path() const { return path_; }
  bool contains(uintptr_t address) const { return begin_ <= address && address < end_; }
  // Whether a dependency on `name` means this module.
  bool is_named(std::string_view name) const;
  bool is_hip_runtime() const;

  // The calling thread's, which this allocates if need be.
  std::span<std::byte> thread_locals() const;

  // A function that the module itself exports, or null.
  void* function(std::string_view name) const;
  void for_each_function(FunctionRef<void(std::string_view name)> visit) const;
  void for_each_dependency(FunctionRef<void(std::string_view name)> visit) const;

  // Reads neither library, so one of them may be gone.
  bool operator==(const Module&) const = default;

 private:
  std::span<const Elf64_Sym> symbols() const;
  std::span<const Elf64_Sym> symbols_in_bucket(uint32_t bucket) const;

  const char* path_;
  uintptr_t bias_;
  uintptr_t begin_ = UINTPTR_MAX;
  uintptr_t end_ = 0;
  size_t tls_number_;
  size_t tls_bytes_ = 0;
  const Elf64_Dyn* dynamic_ = nullptr;
  const char* strings_ = nullptr;
  const char* soname_ = "";
  const Elf64_Sym* symbols_ = nullptr;
  const uint32_t* gnu_hash_ = nullptr;
  const uint32_t* sysv_hash_ = nullptr;
};

// The first, in the order of loading. No library can be unloaded while `matches` runs.
std::optional<Module> find_module(FunctionRef<bool(const Module&)> matches) noexcept;
std::optional<Module> module_at(uintptr_t address) noexcept;

// The runtime that the code at `address` links, directly or through other libraries.
std::optional<Module> runtime_linked_by(uintptr_t address) noexcept;

}  // namespace hipcheck
