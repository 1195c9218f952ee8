#include "base/process/linkage.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/pages.h"
#include "base/text.h"

namespace hipcheck {
namespace {

struct GnuHashTable {
  explicit GnuHashTable(const uint32_t* words)
      : first_hashed(words[1]),
        buckets(words + 4 + 2 * size_t{words[2]}, words[0]),
        chains(buckets.data() + buckets.size() - first_hashed) {}

  uint32_t first_hashed;              // imports come before this symbol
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

// Breadth first, as the loader searches.
std::optional<Module> first_runtime_below(const Module& root) {
  std::vector<Module> scope{root};
  for (size_t i = 0; i < scope.size(); ++i) {
    const Module module = scope[i];
    if (is_hip_runtime(module)) return module;
    Linkage(module).for_each_dependency([&](std::string_view name) {
      const auto named = [&](const Module& other) { return Linkage(other).is_named(name); };
      if (std::ranges::any_of(scope, named)) return;
      if (const auto needed = find_module(named)) scope.push_back(*needed);
    });
  }
  return std::nullopt;
}

}  // namespace

uint64_t Linkage::number(int64_t tag) const {
  for (const Elf64_Dyn* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// The loader relocates a dynamic section only if it is writable, and may not have done so yet.
template <class T>
const T* Linkage::table(int64_t tag) const {
  const uintptr_t address = number(tag);
  const bool is_final = address == 0 || module_.contains(address);
  return reinterpret_cast<const T*>(is_final ? address : address + module_.bias());
}

Linkage::Linkage(const Module& module)
    : module_(module),
      dynamic_(reinterpret_cast<const Elf64_Dyn*>(module.segment(PT_DYNAMIC).base)),
      strings_(table<char>(DT_STRTAB)),
      symbols_(table<Elf64_Sym>(DT_SYMTAB)),
      gnu_hash_(table<uint32_t>(DT_GNU_HASH)) {}

bool Linkage::is_named(std::string_view name) const {
  return name == module_.loader_name() || name == base_name(module_.loader_name()) ||
         (strings_ && name == strings_ + number(DT_SONAME));
}

bool Linkage::name_starts_with(std::string_view prefix) const {
  return base_name(module_.loader_name()).starts_with(prefix) ||
         (strings_ && std::string_view(strings_ + number(DT_SONAME)).starts_with(prefix));
}

void Linkage::for_each_dependency(FunctionRef<void(std::string_view)> visit) const {
  for (const Elf64_Dyn* entry = dynamic_; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED) visit(strings_ + entry->d_un.d_val);
  }
}

std::span<const Elf64_Sym> Linkage::symbols_in_bucket(uint32_t bucket) const {
  const GnuHashTable hashes(gnu_hash_);
  const uint32_t first = hashes.buckets[bucket % hashes.buckets.size()];
  if (first == 0) return {};
  uint32_t last = first;
  while (hashes.chains[last] % 2 == 0) ++last;
  return {symbols_ + first, symbols_ + last + 1};
}

std::span<const Elf64_Sym> Linkage::symbols() const {
  if (!gnu_hash_) {
    const auto* older_hash = table<uint32_t>(DT_HASH);
    return {symbols_, older_hash ? older_hash[1] : 0};
  }
  const auto buckets = GnuHashTable(gnu_hash_).buckets;
  const auto last = symbols_in_bucket(std::ranges::max_element(buckets) - buckets.begin());
  return last.empty() ? last : std::span(symbols_, last.data() + last.size());
}

void* Linkage::function(std::string_view name) const {
  for (const Elf64_Sym& symbol : gnu_hash_ ? symbols_in_bucket(gnu_hash_of(name)) : symbols()) {
    if (is_function(symbol) && name == strings_ + symbol.st_name) {
      return reinterpret_cast<void*>(module_.bias() + symbol.st_value);
    }
  }
  return nullptr;
}

void Linkage::for_each_function(FunctionRef<void(std::string_view)> visit) const {
  for (const Elf64_Sym& symbol : symbols()) {
    if (is_function(symbol)) visit(strings_ + symbol.st_name);
  }
}

void Linkage::for_each_import(std::string_view prefix,
                              FunctionRef<void(const Import&)> visit) const {
  const auto is_wanted = [&](const Elf64_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF &&
           std::string_view(strings_ + symbol.st_name).starts_with(prefix);
  };
  // Check the short list of imports first, so that most modules skip the long relocation tables.
  const size_t unhashed = gnu_hash_ ? GnuHashTable(gnu_hash_).first_hashed : 0;
  if (unhashed > 1 && std::ranges::none_of(std::span(symbols_, unhashed), is_wanted)) return;

  for (const auto& [start, bytes] :
       {std::pair(DT_RELA, DT_RELASZ), std::pair(DT_JMPREL, DT_PLTRELSZ)}) {
    for (const auto& relocation :
         std::span(table<Elf64_Rela>(start), number(bytes) / sizeof(Elf64_Rela))) {
      const uint32_t type = ELF64_R_TYPE(relocation.r_info);
      const Elf64_Sym& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
      const bool holds_address =
          type == R_X86_64_GLOB_DAT || type == R_X86_64_JUMP_SLOT || type == R_X86_64_64;
      if (!holds_address || !is_wanted(symbol)) continue;
      visit({strings_ + symbol.st_name, ELF64_ST_BIND(symbol.st_info) == STB_WEAK,
             reinterpret_cast<void**>(module_.bias() + relocation.r_offset)});
    }
  }
}

void Linkage::rebind(const Import& import, void* function) const {
  const auto page = reinterpret_cast<uintptr_t>(import.slot) & ~(kPageSize - 1);
  // The loader write-protects only the pages that this segment covers to their end.
  const AddressRange relro = module_.segment(PT_GNU_RELRO);
  const bool is_read_only = relro.base < page + kPageSize && page + kPageSize <= relro.end();
  const auto protect = [&](int protection) {
    return !is_read_only || mprotect(reinterpret_cast<void*>(page), kPageSize, protection) == 0;
  };
  if (!protect(PROT_READ | PROT_WRITE)) return;
  *import.slot = function;
  protect(PROT_READ);
}

// hipMalloc alone proves nothing: tracers and shims export it too.
bool is_hip_runtime(const Module& module) {
  const Linkage linkage(module);
  return linkage.function("hipMalloc") &&
         (linkage.function("hipApiName") || linkage.name_starts_with("libamdhip64"));
}

bool is_runtime_or_hipcheck(const Module& module) {
  constexpr std::string_view kBelowHip[] = {"libhsa-runtime64", "libhsakmt", "libamd_comgr"};
  const Linkage linkage(module);
  return module.is_hipcheck() || is_hip_runtime(module) ||
         std::ranges::any_of(kBelowHip, [&](auto name) { return linkage.name_starts_with(name); });
}

std::optional<Module> runtime_linked_by(uintptr_t address) noexcept {
  std::optional<Module> runtime;
  try {
    // Search inside the callback, where no library can be unloaded.
    find_module([&](const Module& module) {
      if (module.contains(address)) runtime = first_runtime_below(module);
      return module.contains(address);
    });
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }
  return runtime;
}

}  // namespace hipcheck
