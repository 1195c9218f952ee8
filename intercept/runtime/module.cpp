#include "intercept/runtime/module.h"

#include <algorithm>
#include <new>
#include <vector>

extern "C" void* __tls_get_addr(const size_t* number_and_offset);

namespace hipcheck {
namespace {

struct GnuHashTable {
  explicit GnuHashTable(const uint32_t* words)
      : buckets(words + 4 + 2 * size_t{words[2]}, words[0]),
        chains(buckets.data() + buckets.size() - words[1]) {}

  std::span<const uint32_t> buckets;  // the first symbol of each, or 0
  const uint32_t* chains;             // by symbol; odd for the last of a bucket
};

uint32_t gnu_hash_of(std::string_view name) {
  uint32_t hash = 5381;
  for (const char letter : name) hash = hash * 33 + static_cast<uint8_t>(letter);
  return hash;
}

bool is_function(const Elf64_Sym& symbol) {
  return ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF;
}

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// Breadth first, as the loader searches.
std::optional<Module> first_runtime_below(const Module& root) {
  std::vector<Module> scope{root};
  for (size_t i = 0; i < scope.size(); ++i) {
    const Module module = scope[i];
    if (module.is_hip_runtime()) return module;
    module.for_each_dependency([&](std::string_view name) {
      const auto named = [&](const Module& other) { return other.is_named(name); };
      if (std::ranges::any_of(scope, named)) return;
      if (const auto needed = find_module(named)) scope.push_back(*needed);
    });
  }
  return std::nullopt;
}

}  // namespace

Module::Module(const dl_phdr_info& info)
    : path_(info.dlpi_name), bias_(info.dlpi_addr), tls_number_(info.dlpi_tls_modid) {
  for (const Elf64_Phdr& segment : std::span(info.dlpi_phdr, info.dlpi_phnum)) {
    const uintptr_t address = bias_ + segment.p_vaddr;
    if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<const Elf64_Dyn*>(address);
    if (segment.p_type == PT_TLS) tls_bytes_ = segment.p_memsz;
    if (segment.p_type != PT_LOAD) continue;
    begin_ = std::min(begin_, address);
    end_ = std::max(end_, address + segment.p_memsz);
  }
  const Elf64_Dyn* soname = nullptr;
  for (const Elf64_Dyn* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    // The loader adds the bias only where the section is writable, and only once it gets to it.
    const uintptr_t address = entry->d_un.d_ptr + (contains(entry->d_un.d_ptr) ? 0 : bias_);
    if (entry->d_tag == DT_STRTAB) strings_ = reinterpret_cast<const char*>(address);
    if (entry->d_tag == DT_SYMTAB) symbols_ = reinterpret_cast<const Elf64_Sym*>(address);
    if (entry->d_tag == DT_GNU_HASH) gnu_hash_ = reinterpret_cast<const uint32_t*>(address);
    if (entry->d_tag == DT_HASH) sysv_hash_ = reinterpret_cast<const uint32_t*>(address);
    if (entry->d_tag == DT_SONAME) soname = entry;
  }
  if (soname) soname_ = strings_ + soname->d_un.d_val;
}

std::span<std::byte> Module::thread_locals() const {
  const size_t number_and_offset[] = {tls_number_, 0};
  if (tls_number_ == 0) return {};
  return {static_cast<std::byte*>(__tls_get_addr(number_and_offset)), tls_bytes_};
}

bool Module::is_named(std::string_view name) const {
  return name == soname_ || name == path_ || name == file_name(path_);
}

// Tracers and shims export hipMalloc too. Python wheels rename both the file and its soname.
bool Module::is_hip_runtime() const {
  constexpr std::string_view kName = "libamdhip64";
  return function("hipMalloc") && (function("hipApiName") || file_name(path_).starts_with(kName) ||
                                   std::string_view(soname_).starts_with(kName));
}

std::span<const Elf64_Sym> Module::symbols_in_bucket(uint32_t bucket) const {
  const GnuHashTable table(gnu_hash_);
  const uint32_t first = table.buckets[bucket % table.buckets.size()];
  if (first == 0) return {};
  uint32_t last = first;
  while (table.chains[last] % 2 == 0) ++last;
  return {symbols_ + first, symbols_ + last + 1};
}

std::span<const Elf64_Sym> Module::symbols() const {
  if (!gnu_hash_) return {symbols_, sysv_hash_ ? sysv_hash_[1] : 0};
  const auto buckets = GnuHashTable(gnu_hash_).buckets;
  const auto last = symbols_in_bucket(std::ranges::max_element(buckets) - buckets.begin());
  return last.empty() ? last : std::span(symbols_, last.data() + last.size());
}

void* Module::function(std::string_view name) const {
  for (const Elf64_Sym& symbol : gnu_hash_ ? symbols_in_bucket(gnu_hash_of(name)) : symbols()) {
    if (is_function(symbol) && name == strings_ + symbol.st_name) {
      return reinterpret_cast<void*>(bias_ + symbol.st_value);
    }
  }
  return nullptr;
}

void Module::for_each_function(FunctionRef<void(std::string_view)> visit) const {
  for (const Elf64_Sym& symbol : symbols()) {
    if (is_function(symbol)) visit(strings_ + symbol.st_name);
  }
}

void Module::for_each_dependency(FunctionRef<void(std::string_view)> visit) const {
  for (const Elf64_Dyn* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) visit(strings_ + entry->d_un.d_val);
  }
}

std::optional<Module> find_module(FunctionRef<bool(const Module&)> matches) noexcept {
  struct Search {
    FunctionRef<bool(const Module&)> matches;
    std::optional<Module> found;
  } search{matches};
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t, void* argument) {
        auto& [matches, found] = *static_cast<Search*>(argument);
        if (const Module module(*info); matches(module)) found = module;
        return found ? 1 : 0;
      },
      &search);
  return search.found;
}

std::optional<Module> module_at(uintptr_t address) noexcept {
  return find_module([&](const Module& module) { return module.contains(address); });
}

std::optional<Module> runtime_linked_by(uintptr_t address) noexcept {
  std::optional<Module> runtime;
  find_module([&](const Module& module) {
    if (!module.contains(address)) return false;
    try {
      runtime = first_runtime_below(module);
    } catch (const std::bad_alloc&) {
      runtime.reset();
    }
    return true;
  });
  return runtime;
}

}  // namespace hipcheck
