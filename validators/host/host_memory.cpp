#include "validators/host/host_memory.h"

#include <unistd.h>

#include <array>
#include <utility>

#include "base/errno_and_cancel_guard.h"
#include "base/id_index.h"
#include "base/process/threads.h"
#include "base/words.h"
#include "validators/host/confirm_buffer.h"
#include "validators/host/global_symbols.h"
#include "validators/host/page_map.h"
#include "validators/host/stack/stack_variables.h"

namespace hipcheck {
namespace {

using Kind = HostBuffer::Kind;

// A cached search result, valid while the page map and its heap block, if any, are unchanged.
struct RecentBuffer {
  uintptr_t address;
  HeapBlock block;
  uint64_t page_map_version;
  Kind kind;
  bool writable;
};

constexpr int kRecentBits = 3;
using HostBufferCache = std::array<RecentBuffer, 1 << kRecentBits>;

// Only a pointer, because thread-local variables come out of the stack of every thread.
constinit thread_local HostBufferCache* cache = nullptr;

RecentBuffer& recent_for(uintptr_t address) {
  if (!cache) [[unlikely]] {
    cache = new HostBufferCache{};
  }
  return (*cache)[(address * kGoldenRatio) >> (64 - kRecentBits)];
}

// The pages from `address` on that are known to have `flag`, as far as `bytes` need.
AddressRange pages_with(PageFacts::Flag flag, uintptr_t address, uint64_t bytes, PageMap::Run run) {
  uintptr_t end = address;
  while (run.facts.has(flag)) {
    end = run.end;
    if (end - address >= bytes) break;
    run = page_map.at(end);
  }
  return AddressRange::between(address & ~(kPageSize - 1), end);
}

// Searches the page map and the heap shadow, with no system call. The result is empty on a miss.
RecentBuffer search_known(uintptr_t address, uint64_t bytes, bool write) {
  const uint64_t version = page_map.version();
  const PageMap::Run run = page_map.at(address);
  const PageFacts facts = run.facts;
  const auto answer = [&](Kind kind, AddressRange range) {
    return RecentBuffer{address, {range, 0}, version, kind, facts.allows(true)};
  };
  if (facts.has(PageFacts::kByRuntime)) {
    return answer(Kind::kRuntimeMapping, pages_with(PageFacts::kByRuntime, address, bytes, run));
  }
  if (facts.has(PageFacts::kAccessKnown) && !facts.allows(write)) return {};
  if (!facts.has(PageFacts::kHooked)) {
    if (const auto block = heap_shadow.live_block_holding(address)) {
      return {address, *block, version, Kind::kHeap, true};
    }
    if (heap_shadow.freed_block_holding(address, bytes)) return {};
  }
  if (facts.has(PageFacts::kInModule) && facts.allows(write)) {
    const auto* symbols = reinterpret_cast<const GlobalSymbols*>(facts.detail());
    if (const auto* variable = symbols->find(address)) return answer(Kind::kGlobal, *variable);
  }
  const auto access = write ? PageFacts::kWritable : PageFacts::kReadable;
  return answer(Kind::kMapping, pages_with(access, address, bytes, run));
}

HostBuffer as_buffer(const RecentBuffer& recent) {
  return {recent.kind, recent.writable, recent.block.base, recent.block.size,
          recent.block.allocated_at()};
}

[[gnu::noinline]] HostBuffer search_or_confirm(uintptr_t address, uint64_t bytes, bool write) {
  if (bytes != 0) {
    const RecentBuffer known = search_known(address, bytes, write);
    if (known.block.holds(address, bytes)) {
      if (known.kind != Kind::kHeap || known.block.large) recent_for(address) = known;
      return as_buffer(known);
    }
  }
  const ErrnoAndCancelGuard guard;
  return confirm_host_buffer(address, bytes, write);
}

std::string global_name(uintptr_t address) {
  const auto module = module_at(address);
  if (!module) return "?";
  const GlobalSymbols& symbols = GlobalSymbols::of(*module);
  const auto* variable = symbols.find(address);
  return variable ? symbols.name_of(*variable) : "?";
}

}  // namespace

HostBuffer find_host_buffer(uintptr_t address, uint64_t bytes, bool write, const CallSite& site) {
  if (bytes == 0) return search_or_confirm(address, bytes, write);
  const RecentBuffer& recent = recent_for(address);
  if (recent.address == address && recent.block.holds(address, bytes) &&
      (recent.writable || !write) && recent.page_map_version == page_map.version() &&
      (!recent.block.large || recent.block.is_unchanged())) {
    return as_buffer(recent);
  }
  if (address >= site.stack_pointer) {
    const AddressRange stack = this_thread_stack();
    if (stack.contains(site.stack_pointer) && stack.contains(address)) {
      if (const auto variable = overrun_stack_variable(address, bytes, site)) {
        return {Kind::kStackVariable, true, variable->base, variable->size};
      }
      if (stack.holds(address, bytes)) return {Kind::kStack, true, stack.base, stack.size};
    }
  }
  return search_or_confirm(address, bytes, write);
}

std::string describe_host_buffer(const HostBuffer& buffer, const CallSite& site) {
  const ErrnoAndCancelGuard guard;
  const std::string size = grouped(buffer.size) + "-byte ";
  switch (buffer.kind) {
    case Kind::kUnmapped:
      return "unmapped memory";
    case Kind::kHeap:
      return with_article(size + "heap block");
    case Kind::kFreedHeap:
      return "a freed " + size + "heap block";
    case Kind::kGlobal:
      return "the " + size + "global '" + global_name(buffer.base) + "'";
    case Kind::kStackVariable:
      return "the " + size + "stack variable '" + stack_variable_name(buffer.base, site) + "'";
    case Kind::kStack: {
      const bool is_own = this_thread_stack().contains(buffer.base + buffer.size - 1);
      return "thread " + std::to_string(is_own ? this_thread_id() : getpid()) + "'s stack";
    }
    case Kind::kMapping:
      return with_article(size + (buffer.writable ? "mapping" : "read-only mapping"));
    case Kind::kInaccessible:
      return with_article(size + "mapping with no access");
    case Kind::kRuntimeMapping:
      return "memory that the HIP runtime mapped";
  }
  return {};
}

// Every munmap is checked anyway, so only heap blocks need kWatchedBlock.
void watch_host_buffer(uintptr_t address) {
  const RecentBuffer* recent = cache ? &recent_for(address) : nullptr;
  if (recent && recent->address == address && recent->block.large && recent->block.is_unchanged() &&
      (recent->block.large->base_and_flags.load(std::memory_order_relaxed) & kWatchedBlock)) {
    return;
  }
  const auto block = heap_shadow.live_block_holding(address);
  if (block && !(block->flags & kWatchedBlock)) {
    heap_shadow.change_flags(*block, block->flags | kWatchedBlock);
  }
}

void drop_host_buffer_cache() { delete std::exchange(cache, nullptr); }

void host_after_fork(bool in_child) {
  if (!in_child) return;
  forget_runtime_threads();
  page_map.reset_in_child();
}

}  // namespace hipcheck
