#include "report/log/loaded_modules.h"

#include <link.h>

#include "report/log/locks.h"
#include "report/support/files.h"
#include "report/support/text.h"
#include "report/symbols/build_id.h"

namespace hipcheck {
namespace {

struct Search {
  std::span<const uintptr_t> return_addresses;
  std::vector<LoadedModule> modules;
  size_t remaining;
};

LoadedModule describe(const dl_phdr_info& object) {
  LoadedModule module{object.dlpi_addr, object.dlpi_name};
  for (const Elf64_Phdr& segment : std::span(object.dlpi_phdr, object.dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || !module.build_id.empty()) continue;
    const auto* notes = reinterpret_cast<const std::byte*>(object.dlpi_addr + segment.p_vaddr);
    module.build_id = find_build_id({notes, segment.p_filesz}, segment.p_align);
  }
  return module;
}

int visit_object(dl_phdr_info* object, size_t, void* data) {
  Search& search = *static_cast<Search*>(data);
  LoadedModule module;
  for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    for (size_t i = 0; i < search.modules.size(); ++i) {
      if (search.return_addresses[i] - 1 - start >= segment.p_memsz) continue;
      if (!module.loader_name) module = describe(*object);
      search.modules[i] = module;
      --search.remaining;
    }
  }
  return search.remaining == 0;
}

}  // namespace

std::vector<LoadedModule> modules_at(std::span<const uintptr_t> return_addresses) {
  Search search{return_addresses, std::vector<LoadedModule>(return_addresses.size()),
                return_addresses.size()};
  pthread_rwlock_rdlock(&loader_walk_lock);
  dl_iterate_phdr(visit_object, &search);
  pthread_rwlock_unlock(&loader_walk_lock);
  return std::move(search.modules);
}

std::string path_of(const LoadedModule& module, uintptr_t return_address) {
  if (module.loader_name[0] == '/') return module.loader_name;
  constexpr size_t kLongestMaps = size_t{256} << 20;
  try {
    const std::string maps = read_file("/proc/self/maps", kLongestMaps);
    for (const std::string_view line : split(maps, '\n')) {
      const std::string_view range = line.substr(0, line.find(' '));
      const uintptr_t start = whole_number(range.substr(0, range.find('-')), 16).value_or(0);
      const uintptr_t end = whole_number(range.substr(range.find('-') + 1), 16).value_or(0);
      const size_t path = line.find('/');
      if (return_address - 1 - start < end - start && path != std::string_view::npos) {
        return std::string(line.substr(path));
      }
    }
    return module.loader_name;
  } catch (const InputError&) {  // no /proc
    return module.loader_name;
  }
}

}  // namespace hipcheck
