#include "report/symbols/libdw.h"

#include <dlfcn.h>

#include <atomic>

#include "base/process/private_library.h"

namespace hipcheck {
namespace {

constexpr Libdw kMissing{};
constinit std::atomic<const Libdw*> loaded{nullptr};

const Libdw* load() {
  void* library = open_private_library("libdw.so.1", RTLD_NOW);
  Libdw functions{};
  bool complete = library != nullptr;
#define HIPCHECK_RESOLVE(name)                                                            \
  if (complete)                                                                           \
    functions.name = reinterpret_cast<decltype(&::name)>(private_symbol(library, #name)); \
  complete = functions.name != nullptr;
  HIPCHECK_LIBDW_FUNCTIONS(HIPCHECK_RESOLVE)
#undef HIPCHECK_RESOLVE
  if (!complete) {
    dlerror();  // clear it, or the program would see our error
    return &kMissing;
  }
  functions.elf_version(EV_CURRENT);
  return new Libdw(functions);
}

}  // namespace

// No lock: racing threads each load libdw, because waiting could deadlock with the loader lock.
const Libdw* libdw() {
  if (!loaded) loaded = load();
  return loaded == &kMissing ? nullptr : loaded.load();
}

}  // namespace hipcheck
