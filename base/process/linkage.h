#pragma once

#include "base/process/modules.h"

namespace hipcheck {

// What a loaded module exports, imports and depends on, from its dynamic section.
class Linkage {
 public:
  explicit Linkage(const Module& module);

  // Whether a DT_NEEDED entry of `name` refers to this module.
  bool is_named(std::string_view name) const;
  // Tests both the file name and the soname, because Python wheels rename the file.
  bool name_starts_with(std::string_view prefix) const;
  void for_each_dependency(FunctionRef<void(std::string_view name)> visit) const;

  // A function that the module itself exports, or null.
  void* function(std::string_view name) const;
  void for_each_function(FunctionRef<void(std::string_view name)> visit) const;

  struct Import {
    const char* name;
    bool is_weak;
    void** slot;  // the GOT entry or pointer that the loader fills in
  };
  // Visits the imports whose names start with `prefix`.
  void for_each_import(std::string_view prefix, FunctionRef<void(const Import&)> visit) const;
  // Does nothing if the slot cannot be written.
  void rebind(const Import& import, void* function) const;

 private:
  std::span<const Elf64_Sym> symbols() const;
  std::span<const Elf64_Sym> symbols_in_bucket(uint32_t bucket) const;
  uint64_t number(int64_t tag) const;
  template <class T>
  const T* table(int64_t tag) const;

  Module module_;
  const Elf64_Dyn* dynamic_;
  const char* strings_;
  const Elf64_Sym* symbols_;
  const uint32_t* gnu_hash_;
};

// Whether the module is libamdhip64, under any file name.
bool is_hip_runtime(const Module& module);

// Whether the module is the HIP runtime, one of the ROCm libraries under it, or hipcheck. Every
// other module counts as the program's.
bool is_runtime_or_hipcheck(const Module& module);

// The runtime that the code at `address` links, directly or through other libraries.
std::optional<Module> runtime_linked_by(uintptr_t address) noexcept;

}  // namespace hipcheck
