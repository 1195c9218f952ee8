// The executable and the libraries that are loaded. They are read in place: asking the loader would
// need a handle, and dlopen runs constructors that have not run yet, or whose destructors have.
#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/function_ref.h"

namespace hipcheck {

// Its range is of whole pages. Valid while it stays loaded.
class Module : public AddressRange {
 public:
  explicit Module(const dl_phdr_info& info);

  // Empty for the executable, and perhaps relative to a folder that the program has left.
  const char* loader_name() const { return loader_name_; }
  bool is_executable() const { return *loader_name_ == '\0'; }
  bool is_hipcheck() const;
  // Absolute. May read the memory map.
  std::string path() const;
  std::string build_id() const;

  uintptr_t bias() const { return bias_; }
  std::span<const Elf64_Phdr> segments() const { return segments_; }
  AddressRange range_of(const Elf64_Phdr& segment) const {
    return {bias_ + segment.p_vaddr, segment.p_memsz};
  }
  // Empty if it has none of this type.
  AddressRange segment(uint32_t type) const;

  // The calling thread's variables, which this allocates if need be.
  AddressRange thread_locals() const;
  // Those of the thread that found the module; empty if it had none yet.
  AddressRange existing_thread_locals() const;

  // Reads neither module, so one of them may be gone.
  bool operator==(const Module& other) const {
    return loader_name_ == other.loader_name_ && base == other.base && size == other.size;
  }

 private:
  const char* loader_name_;
  uintptr_t bias_;
  std::span<const Elf64_Phdr> segments_;
  size_t tls_number_;
  const void* tls_data_;
};

// The first, in the order of loading. No library can be unloaded while `matches` runs.
std::optional<Module> find_module(FunctionRef<bool(const Module&)> matches);
void for_each_module(FunctionRef<void(const Module&)> visit);
std::optional<Module> module_at(uintptr_t address);

// How many modules have been loaded and unloaded so far.
struct LoaderCounts {
  uint64_t loads;
  uint64_t unloads;
};
LoaderCounts loader_counts();

// Around fork: glibc does not release the lock on its list of modules in a child.
void pause_module_walks();
void resume_module_walks(bool in_child);

}  // namespace hipcheck
