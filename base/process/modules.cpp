#include "base/process/modules.h"

#include <pthread.h>

#include <algorithm>

#include "base/pages.h"
#include "base/process/elf_image.h"
#include "base/process/memory_map.h"

extern "C" void* __tls_get_addr(const size_t* number_and_offset);

namespace hipcheck {
namespace {

// Held shared by each walk, and exclusively across fork.
constinit pthread_rwlock_t walk_lock = PTHREAD_RWLOCK_INITIALIZER;

// hipcheck's only call of dl_iterate_phdr.
void walk(FunctionRef<bool(const dl_phdr_info&)> stop) {
  const ModuleWalk hold;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* visitor) -> int {
        return (*static_cast<decltype(stop)*>(visitor))(*info);
      },
      &stop);
}

}  // namespace

Module::Module(const dl_phdr_info& info)
    : AddressRange{},
      loader_name_(info.dlpi_name),
      bias_(info.dlpi_addr),
      segments_(info.dlpi_phdr, info.dlpi_phnum),
      tls_number_(info.dlpi_tls_modid),
      tls_data_(info.dlpi_tls_data) {
  uintptr_t begin = UINTPTR_MAX;
  uintptr_t last = 0;
  for (const Elf64_Phdr& each : segments_) {
    if (each.p_type != PT_LOAD) continue;
    begin = std::min(begin, range_of(each).base);
    last = std::max(last, range_of(each).end());
  }
  static_cast<AddressRange&>(*this) = between(begin & ~(kPageSize - 1), round_up(last, kPageSize));
}

bool Module::contains(uintptr_t address) const {
  if (!AddressRange::contains(address)) return false;
  bool found = false;
  for_each_part([&](AddressRange part) { found |= part.contains(address); });
  return found;
}

void Module::for_each_part(FunctionRef<void(AddressRange)> visit) const {
  for (const Elf64_Phdr& each : segments_) {
    if (each.p_type != PT_LOAD) continue;
    const AddressRange bytes = range_of(each);
    visit(between(bytes.base & ~(kPageSize - 1), round_up(bytes.end(), kPageSize)));
  }
}

AddressRange Module::code() const {
  const auto found = std::ranges::find_if(segments_, [](const Elf64_Phdr& each) {
    return each.p_type == PT_LOAD && (each.p_flags & PF_X);
  });
  return found == segments_.end() ? AddressRange{} : range_of(*found);
}

bool Module::is_hipcheck() const {
  return !is_executable() && contains(reinterpret_cast<uintptr_t>(&walk_lock));
}

std::string Module::path() const {
  std::string path = loader_name_;
  if (path.starts_with('/')) return path;
  for_each_mapping([&](const MemoryMapping& mapping) {
    if (mapping.contains(base) && mapping.name.starts_with('/')) path = mapping.name;
    return mapping.end() <= base;
  });
  return path;
}

std::string Module::build_id() const {
  std::string id;
  try {
    for (const Elf64_Phdr& each : segments_) {
      if (each.p_type != PT_NOTE || !id.empty()) continue;
      id = build_id_in({reinterpret_cast<const char*>(range_of(each).base), each.p_filesz},
                       each.p_align);
    }
  } catch (const MalformedInput&) {
    return {};
  }
  return id;
}

AddressRange Module::segment(uint32_t type) const {
  const auto found = std::ranges::find(segments_, type, &Elf64_Phdr::p_type);
  return found == segments_.end() ? AddressRange{} : range_of(*found);
}

AddressRange Module::thread_locals() const {
  const size_t number_and_offset[] = {tls_number_, 0};
  if (tls_number_ == 0) return {};
  return {reinterpret_cast<uintptr_t>(__tls_get_addr(number_and_offset)), segment(PT_TLS).size};
}

AddressRange Module::existing_thread_locals() const {
  return {reinterpret_cast<uintptr_t>(tls_data_), tls_data_ ? segment(PT_TLS).size : 0};
}

std::optional<Module> find_module(FunctionRef<bool(const Module&)> matches) {
  std::optional<Module> found;
  walk([&](const dl_phdr_info& info) {
    if (const Module module(info); matches(module)) found = module;
    return found.has_value();
  });
  return found;
}

void for_each_module(FunctionRef<void(const Module&)> visit) {
  find_module([&](const Module& module) {
    visit(module);
    return false;
  });
}

std::optional<Module> module_at(uintptr_t address) {
  return find_module([&](const Module& module) { return module.contains(address); });
}

LoaderCounts loader_counts() {
  LoaderCounts counts{};
  walk([&](const dl_phdr_info& info) {
    counts = {info.dlpi_adds, info.dlpi_subs};
    return true;
  });
  return counts;
}

// Locking fails in the forking thread, which already holds the lock and may get here from another
// library's fork handler.
ModuleWalk::ModuleWalk() : is_taken_(pthread_rwlock_rdlock(&walk_lock) == 0) {}

ModuleWalk::~ModuleWalk() {
  if (is_taken_) pthread_rwlock_unlock(&walk_lock);
}

void pause_module_walks() { pthread_rwlock_wrlock(&walk_lock); }

void resume_module_walks(bool in_child) {
  if (in_child) {
    pthread_rwlock_init(&walk_lock, nullptr);
  } else {
    pthread_rwlock_unlock(&walk_lock);
  }
}

}  // namespace hipcheck
