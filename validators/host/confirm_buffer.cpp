#include "validators/host/confirm_buffer.h"

#include <vector>

#include "base/process/linkage.h"
#include "base/process/memory_map.h"
#include "base/process/threads.h"
#include "report/live/run.h"
#include "validators/host/global_symbols.h"
#include "validators/host/heap/glibc_chunks.h"
#include "validators/host/page_map.h"

namespace hipcheck {
namespace {

using Kind = HostBuffer::Kind;

std::optional<HeapBlock> confirmed_live_block(uintptr_t address) {
  while (auto block = heap_shadow.largest_live_block_holding(address)) {
    if (has_matching_chunk(*block)) return block;
    heap_shadow.change_flags(*block, 0);
  }
  return std::nullopt;
}

std::optional<HeapBlock> confirmed_freed_block(uintptr_t address, uint64_t bytes) {
  auto block = heap_shadow.freed_block_holding(address, bytes);
  if (block && is_chunk_still_free(*block, address)) return block;
  for (; block; block = heap_shadow.freed_block_holding(address, bytes)) {
    heap_shadow.change_flags(*block, 0);
  }
  return std::nullopt;
}

// The kernel merges hipcheck's mappings with their neighbours, so trim them from the buffer.
void cut_at_own_memory(HostBuffer& buffer, uintptr_t address) {
  for_each_hipcheck_mapping([&](uintptr_t base, size_t bytes) {
    const uintptr_t end = buffer.base + buffer.size;
    if (base > address && base < end) buffer.size = base - buffer.base;
    if (base + bytes <= address && base + bytes > buffer.base) {
      buffer.base = base + bytes;
      buffer.size = end - buffer.base;
    }
  });
}

// From the mapping that holds `address` to the end of the adjacent ones that allow the access.
HostBuffer ask_kernel(uintptr_t address, bool write) {
  HostBuffer found;
  const bool listed = for_each_mapping([&](const MemoryMapping& mapping) {
    if (mapping.end() <= address) return true;
    if (mapping.contains(address)) {
      const Kind accessible = mapping.name == "[stack]" ? Kind::kStack : Kind::kMapping;
      found = {mapping.readable ? accessible : Kind::kInaccessible, mapping.writable, mapping.base,
               mapping.size};
    } else if (found.size != 0 && mapping.base <= found.base + found.size && mapping.readable &&
               (mapping.writable || !write || !found.writable)) {
      found.size = mapping.end() - found.base;
    } else {
      return false;
    }
    page_map.set_access(mapping, PageFacts::access(mapping.readable, mapping.writable));
    return mapping.readable;
  });
  if (!listed) {
    add_remark("some host buffers were not checked, because /proc/self/maps could not be read");
    return {Kind::kMapping, true, 0, UINTPTR_MAX};
  }
  if (is_hipcheck_memory(address)) return {};
  cut_at_own_memory(found, address);
  return found;
}

bool is_runtime_mapping(PageFacts facts) {
  if (!facts.has(PageFacts::kByProgram)) return facts.has(PageFacts::kByRuntime);
  const auto caller = module_at(facts.detail());
  return caller && is_runtime_or_hipcheck(*caller);
}

// Also records in the page map which module, if any, is at `address` now.
const GlobalSymbols::Variable* find_global(uintptr_t address, PageFacts facts) {
  const auto module = module_at(address);
  if (!module) {
    if (facts.has(PageFacts::kInModule)) page_map.set({address, 1}, PageFacts());
    return nullptr;
  }
  const GlobalSymbols& symbols = GlobalSymbols::of(*module);
  const PageFacts in_module(PageFacts::kInModule, reinterpret_cast<uintptr_t>(&symbols));
  if (!facts.has(PageFacts::kInModule) || facts.detail() != in_module.detail()) {
    module->for_each_part([&](AddressRange part) { page_map.set(part, in_module); });
  }
  return symbols.find(address);
}

}  // namespace

HostBuffer confirm_host_buffer(uintptr_t address, uint64_t bytes, bool write) {
  const PageFacts facts = page_map.at(address).facts;
  const bool can_confirm = can_read_memory();
  if (!can_confirm) {
    add_remark(
        "some heap blocks were not checked, because the process may not read its own memory");
  }
  const auto live = can_confirm ? confirmed_live_block(address) : std::nullopt;
  const bool protected_by_program = facts.has(PageFacts::kAccessKnown) && !facts.allows(write);
  if (live && !protected_by_program) return as_buffer(*live);
  if (can_confirm && !live && !facts.has(PageFacts::kHooked)) {
    if (const auto freed = confirmed_freed_block(address, bytes)) return as_buffer(*freed);
  }

  const auto* global = live ? nullptr : find_global(address, facts);
  HostBuffer buffer = ask_kernel(address, write);
  if (buffer.kind == Kind::kUnmapped) return buffer;
  if (!live && !global && is_runtime_mapping(facts)) buffer.kind = Kind::kRuntimeMapping;
  if (buffer.kind != Kind::kMapping) return buffer;
  if (live) {
    return {Kind::kHeap, buffer.writable, live->base, live->size, live->allocated_at()};
  }
  if (global) return {Kind::kGlobal, buffer.writable, global->base, global->size};
  if (const AddressRange stack = this_thread_stack();
      stack.contains(address) && stack.contains(this_thread_pointer())) {
    return {Kind::kStack, true, stack.base, stack.size};
  }
  return buffer;
}

}  // namespace hipcheck
