// Interposes malloc and its relatives. Pointers, sizes and errno pass through unchanged.
#include "intercept/hooks/heap_hooks.h"

#include <dlfcn.h>
#include <sys/auxv.h>

#include <cerrno>
#include <cstring>

#include "base/process/linkage.h"
#include "base/process/modules.h"
#include "intercept/process/next_functions.h"
#include "intercept/stack/capture.h"
#include "report/options/options.h"
#include "validators/checks/memory/host_release.h"
#include "validators/host/heap/heap_shadow.h"
#include "validators/host/host_memory.h"

namespace hipcheck {
namespace {

constinit std::atomic<bool> hip_loaded_at_start{false};
// What libc and the loader allocate during a HIP call, such as a thread's DTV, is the program's.
constinit AddressRange libc_code{};
constinit AddressRange pthread_code{};  // a library of its own before glibc 2.34
constinit AddressRange loader_code{};

uintptr_t address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

StackId stack_for_block(uint64_t size, const CallSite& site) {
  const bool wanted = size >= kLargeBlock && running == Running::kProgram &&
                      (hip_loaded_at_start.load(std::memory_order_relaxed) || run_has_begun());
  return wanted ? capture_stack(site, StackUse::kHostHeap) : 0;
}

[[gnu::noinline]] void record_any(void* block, uint64_t size, CallSite site, bool keep_public) {
  if (!block) return;
  const bool is_internal =
      running != Running::kProgram && !keep_public && !libc_code.contains(site.return_address) &&
      !pthread_code.contains(site.return_address) && !loader_code.contains(site.return_address);
  heap_shadow.add(address_of(block), size, kLiveBlock | (is_internal ? kInternalBlock : 0),
                  stack_for_block(size, site));
}

// With the heap shadow off this is a tail call, so that a sanitizer's stacks show the true caller.
template <class Allocate>
[[gnu::always_inline]] inline void* allocate(uint64_t size, const Allocate& call) {
  const NextFunctions& functions = next();
  if (!heap_shadow.is_complete()) return call(functions);
  void* block = call(functions);
  if (size < kLargeBlock && running == Running::kProgram && block) [[likely]] {
    heap_shadow.add(address_of(block), size, kLiveBlock);
  } else {
    record_any(block, size, this_call_site(), false);
  }
  return block;
}

struct Release {
  bool forward = true;
  std::optional<HeapBlock> block;
};

// Call before the real free, since another thread may be given the block at once.
Release record_release(HostRelease how, void* pointer, const CallSite& site) {
  Release release{true, heap_shadow.live_block_at(address_of(pointer))};
  const auto& block = release.block;
  if ((!block || (block->flags & kWatchedBlock)) && is_program_using_hip() && options().host_heap) {
    const RunningAs as(Running::kHipcheck);
    const int saved_errno = errno;
    release.forward = check_host_release(how, {address_of(pointer), block ? block->size : 0},
                                         [&] { return capture_stack(site); });
    errno = saved_errno;
  }
  if (block && release.forward) heap_shadow.mark_freed(*block, stack_for_block(block->size, site));
  return release;
}

[[gnu::noinline]] bool record_free(void* pointer, CallSite site) {
  return record_release(HostRelease::kFree, pointer, site).forward;
}

// An executable or an earlier library may define some of malloc's family itself.
bool hooks_see_the_heap() {
  const auto release = reinterpret_cast<void (*)(void*)>(dlsym(RTLD_DEFAULT, "free"));
  char* probe = strdup("");
  const uintptr_t address = address_of(probe);
  const bool saw_allocation = heap_shadow.live_block_at(address).has_value();
  release(probe);
  return saw_allocation && !heap_shadow.live_block_at(address);
}

}  // namespace

void start_heap_hooks() {
  next();
  if (!options().host_heap || !heap_shadow.is_complete() || !hooks_see_the_heap()) {
    return heap_shadow.set_complete(false);
  }
  libc_code = module_at(reinterpret_cast<uintptr_t>(next().malloc)).value();
  const auto pthread =
      find_module([](const Module& module) { return Linkage(module).is_named("libpthread.so.0"); });
  if (pthread) pthread_code = *pthread;
  if (const auto loader = module_at(getauxval(AT_BASE))) loader_code = loader->code();
  hip_loaded_at_start = find_module(&is_hip_runtime).has_value();
  if (hip_loaded_at_start) load_unwinder();
  pthread_atfork(nullptr, nullptr, [] { hip_loaded_at_start = false; });
}

HIPCHECK_HOOK void* malloc(size_t size) noexcept {
  return allocate(size, [=](auto& next) { return next.malloc(size); });
}

HIPCHECK_HOOK void* calloc(size_t count, size_t size) noexcept {
  return allocate(count * size, [=](auto& next) { return next.calloc(count, size); });
}

HIPCHECK_HOOK void* memalign(size_t alignment, size_t size) noexcept {
  return allocate(size, [=](auto& next) { return next.memalign(alignment, size); });
}

HIPCHECK_HOOK void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(size, [=](auto& next) { return next.aligned_alloc(alignment, size); });
}

HIPCHECK_HOOK void* valloc(size_t size) noexcept {
  return allocate(size, [=](auto& next) { return next.valloc(size); });
}

HIPCHECK_HOOK void* pvalloc(size_t size) noexcept {
  return allocate(round_up(size, kPageSize), [=](auto& next) { return next.pvalloc(size); });
}

HIPCHECK_HOOK int posix_memalign(void** result, size_t alignment, size_t size) noexcept {
  const NextFunctions& functions = next();
  if (!heap_shadow.is_complete()) return functions.posix_memalign(result, alignment, size);
  const int error = functions.posix_memalign(result, alignment, size);
  if (error == 0) record_any(*result, size, this_call_site(), false);
  return error;
}

HIPCHECK_HOOK void free(void* pointer) noexcept {
  if (!pointer) return;
  // Prefetch the chunk header, so that its cache miss overlaps the shadow's.
  __builtin_prefetch(static_cast<char*>(pointer) - 8, 1);
  if (heap_shadow.try_mark_freed(address_of(pointer)) || record_free(pointer, this_call_site())) {
    next().free(pointer);
  }
}

// glibc's reallocarray comes here too.
HIPCHECK_HOOK void* realloc(void* pointer, size_t size) noexcept {
  if (!pointer) return allocate(size, [=](auto& next) { return next.realloc(nullptr, size); });
  const CallSite site = this_call_site();
  const auto [forward, old] = record_release(HostRelease::kRealloc, pointer, site);
  if (!forward) return nullptr;
  void* block = next().realloc(pointer, size);
  if (!heap_shadow.is_complete()) return block;
  if (!block && size != 0 && old) {
    heap_shadow.add(old->base, old->size, old->flags, old->allocated_at());
  }
  record_any(block, size, site, old && !(old->flags & kInternalBlock));
  if (block == pointer && old && (old->flags & kWatchedBlock)) watch_host_buffer(old->base);
  return block;
}

// The program may now use the whole usable size, so the block grows to match.
HIPCHECK_HOOK size_t malloc_usable_size(void* pointer) noexcept {
  const size_t usable = next().malloc_usable_size(pointer);
  const auto block = heap_shadow.live_block_at(address_of(pointer));
  if (block && usable > block->size) heap_shadow.grow(*block, usable);
  return usable;
}

}  // namespace hipcheck
