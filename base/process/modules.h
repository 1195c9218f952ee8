// The loaded executable and libraries, read directly from memory. Asking the loader would need a
// handle from dlopen, which can run a library's constructors too early, or again after its
// destructors.
#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/function_ref.h"

namespace hipcheck {

// The address range covers whole pages. A Module is valid only while it stays loaded.
class Module : public AddressRange {
 public:
  explicit Module(const dl_phdr_info& info);

  // False between its segments. The kernel leaves such a gap in the loader unreserved, and on RHEL
  // 8 it is 2 MB wide, so other mappings and even libraries land there.
  bool contains(uintptr_t address) const;
  // Visits the whole pages of each loaded segment.
  void for_each_part(FunctionRef<void(AddressRange)> visit) const;
  // Its first executable segment.
  AddressRange code() const;

  // Empty for the executable. May be relative to an earlier working directory.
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
  // The first segment of this type, or an empty range.
  AddressRange segment(uint32_t type) const;

  // The calling thread's TLS block for this module, allocated if need be.
  AddressRange thread_locals() const;
  // The TLS block of the thread that created this object; empty if it was not yet allocated.
  AddressRange existing_thread_locals() const;

  // Dereferences nothing, so either module may have been unloaded.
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

// The first match in load order. No library can be unloaded while `matches` runs.
std::optional<Module> find_module(FunctionRef<bool(const Module&)> matches);
void for_each_module(FunctionRef<void(const Module&)> visit);
std::optional<Module> module_at(uintptr_t address);

// How many modules have been loaded and unloaded so far.
struct LoaderCounts {
  uint64_t loads;
  uint64_t unloads;
};
LoaderCounts loader_counts();

// Makes fork wait, for as long as this thread may hold glibc's dl_iterate_phdr lock.
class ModuleWalk {
 public:
  ModuleWalk();
  ModuleWalk(const ModuleWalk&) = delete;
  ModuleWalk& operator=(const ModuleWalk&) = delete;
  ~ModuleWalk();

 private:
  bool is_taken_;
};

// Call around fork, or the child could inherit glibc's dl_iterate_phdr lock while it is held.
void pause_module_walks();
void resume_module_walks(bool in_child);

}  // namespace hipcheck
