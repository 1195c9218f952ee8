#include "base/process/private_library.h"

#include <dlfcn.h>

#ifdef HIPCHECK_BUNDLE_FOLDER
#include <cstring>
#include <string>

#include "base/process/memory_map.h"
#endif

namespace hipcheck {

#ifdef HIPCHECK_BUNDLE_FOLDER

// scripts/bundle-libraries gives the copies these names, so that they never meet the program's.
void* open_private_library(const char* soname, int mode) {
  const auto own_code = reinterpret_cast<uintptr_t>(&open_private_library);
  std::string path;
  // The loader's name for this file may be relative, or a link that the launcher has since removed.
  for_each_mapping([&](const MemoryMapping& mapping) {
    if (mapping.contains(own_code)) path = mapping.name;
    return mapping.end() <= own_code;
  });
  if (path.empty()) path = "$ORIGIN/";
  path.erase(path.rfind('/') + 1).append(HIPCHECK_BUNDLE_FOLDER "/libhipcheck-");
  return dlopen(path.append(soname + std::strlen("lib")).c_str(), mode | RTLD_LOCAL);
}

void* private_symbol(void* library, const char* name) {
  return dlsym(library, (std::string("hipcheck_") + name).c_str());
}

#else

void* open_private_library(const char* soname, int mode) {
  return dlopen(soname, mode | RTLD_LOCAL);
}

void* private_symbol(void* library, const char* name) { return dlsym(library, name); }

#endif

}  // namespace hipcheck
