#include "validators/host/process/modules.h"

#include <link.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string_view>

#include "report/log/locks.h"
#include "report/support/pages.h"

namespace hipcheck {
namespace {

using Segments = std::span<const Elf64_Phdr>;

// A library keeps its soname when the file is renamed.
std::string_view soname(const Elf64_Dyn* entry, uintptr_t bias) {
  uintptr_t strings = 0;
  std::optional<uint64_t> offset;
  for (; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
    if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
  }
  if (!strings || !offset) return {};
  // The loader relocates the entry only where it is writable.
  return reinterpret_cast<const char*>((strings < bias ? strings + bias : strings) + *offset);
}

bool names_runtime(std::string_view path) {
  constexpr std::array<std::string_view, 4> kFamily = {"libamdhip64", "libhsa-runtime64",
                                                       "libhsakmt", "libamd_comgr"};
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::any_of(kFamily.begin(), kFamily.end(),
                     [&](std::string_view name) { return file.starts_with(name); });
}

AddressRange extent_of(const dl_phdr_info& info) {
  uintptr_t begin = UINTPTR_MAX;
  uintptr_t end = 0;
  for (const Elf64_Phdr& segment : Segments(info.dlpi_phdr, info.dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    begin = std::min(begin, info.dlpi_addr + segment.p_vaddr);
    end = std::max(end, info.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  return AddressRange::between(begin & ~(kPageSize - 1), round_up(end, kPageSize));
}

HostModule describe(const dl_phdr_info& info) {
  const bool is_executable = *info.dlpi_name == '\0';
  HostModule module{extent_of(info), HostModule::Owner::kProgram,
                    is_executable ? "/proc/thread-self/exe" : info.dlpi_name, info.dlpi_addr,
                    sizeof(Elf64_Ehdr) + info.dlpi_phnum * sizeof(Elf64_Phdr)};
  bool is_runtime = names_runtime(module.path);
  for (const Elf64_Phdr& segment : Segments(info.dlpi_phdr, info.dlpi_phnum)) {
    const AddressRange range{info.dlpi_addr + segment.p_vaddr, segment.p_memsz};
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W)) {
      module.writable.push_back(range);
    } else if (segment.p_type == PT_NOTE && range.end() - module.base <= kPageSize) {
      module.header_bytes = std::max(module.header_bytes, range.end() - module.base);
    } else if (segment.p_type == PT_TLS && info.dlpi_tls_data) {
      module.thread_locals = {reinterpret_cast<uintptr_t>(info.dlpi_tls_data), range.size};
    } else if (segment.p_type == PT_DYNAMIC) {
      is_runtime |= names_runtime(soname(reinterpret_cast<Elf64_Dyn*>(range.base), module.bias));
    }
  }
  if (is_runtime) module.owner = HostModule::Owner::kRuntime;
  if (!is_executable && module.contains(reinterpret_cast<uintptr_t>(&describe))) {
    module.owner = HostModule::Owner::kHipcheck;
  }
  return module;
}

void for_each_loaded(FunctionRef<void(const dl_phdr_info&)> visit) {
  pthread_rwlock_rdlock(&loader_walk_lock);
  const std::unique_ptr<pthread_rwlock_t, int (*)(pthread_rwlock_t*)> hold(&loader_walk_lock,
                                                                           pthread_rwlock_unlock);
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* visitor) {
        (*static_cast<decltype(visit)*>(visitor))(*info);
        return 0;
      },
      &visit);
}

}  // namespace

std::vector<HostModule> host_modules() {
  std::vector<HostModule> modules;
  for_each_loaded([&](const dl_phdr_info& info) { modules.push_back(describe(info)); });
  return modules;
}

std::optional<HostModule> host_module_at(uintptr_t address) {
  std::optional<HostModule> module;
  for_each_loaded([&](const dl_phdr_info& info) {
    if (extent_of(info).contains(address)) module = describe(info);
  });
  return module;
}

}  // namespace hipcheck
