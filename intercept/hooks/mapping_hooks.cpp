// Interposes mmap and its relatives. Garbage collectors call these in signal handlers, and
// allocators under their own locks, so recording never blocks or allocates.
#include <algorithm>
#include <cerrno>
#include <cstdarg>

#include "intercept/process/next_functions.h"
#include "intercept/stack/capture.h"
#include "validators/checks/memory/host_release.h"
#include "validators/host/page_map.h"

namespace hipcheck {
namespace {

constexpr int kKeepOldMapping = 4;  // MREMAP_DONTUNMAP, which old headers lack

AddressRange pages_at(const void* address, size_t bytes) {
  return {reinterpret_cast<uintptr_t>(address), round_up(bytes, kPageSize)};
}

uint64_t access_of(int protection) {
  return PageFacts::access(protection & PROT_READ, protection & PROT_WRITE);
}

uint64_t current_owner() {
  if (running == Running::kProgram) return PageFacts::kByProgram;
  return running == Running::kRuntime ? PageFacts::kByRuntime : PageFacts::kByHipcheck;
}

// glibc's own brk calls bypass the hooks, so these are the program's. A page shared with glibc's
// heap counts as the program's.
void record_break(const void* from, const void* to, const CallSite& site) {
  const auto [low, high] = std::minmax(from, to);
  const auto pages =
      AddressRange::between(reinterpret_cast<uintptr_t>(low), reinterpret_cast<uintptr_t>(high));
  page_map.set(pages, to < from ? PageFacts()
                                : PageFacts(access_of(PROT_READ | PROT_WRITE) | current_owner(),
                                            site.return_address));
}

bool may_release(AddressRange pages, const CallSite& site) {
  if (!is_program_using_hip() || pages.base % kPageSize != 0 || pages.size == 0) return true;
  const RunningAs as(Running::kHipcheck);
  const int saved_errno = errno;
  const bool forward =
      check_host_release(HostRelease::kUnmap, pages, [&] { return capture_stack(site); });
  errno = forward ? saved_errno : EINVAL;
  return forward;
}

}  // namespace

HIPCHECK_HOOK void* mmap(void* address, size_t bytes, int protection, int flags, int file,
                         off_t offset) noexcept {
  void* mapped = next().mmap(address, bytes, protection, flags, file, offset);
  if (mapped != MAP_FAILED) {
    page_map.set(pages_at(mapped, bytes), PageFacts(access_of(protection) | current_owner(),
                                                    this_call_site().return_address));
  }
  return mapped;
}

HIPCHECK_HOOK [[gnu::alias("mmap")]] void* mmap64(void*, size_t, int, int, int, off64_t) noexcept;

// Updates the page map before unmapping, since another thread may map the same pages at once.
HIPCHECK_HOOK int munmap(void* address, size_t bytes) noexcept {
  const AddressRange pages = pages_at(address, bytes);
  if (!may_release(pages, this_call_site())) return -1;
  if (pages.base % kPageSize == 0) page_map.set(pages, PageFacts());
  return next().munmap(address, bytes);
}

HIPCHECK_HOOK void* sbrk(intptr_t change) noexcept {
  void* before = next().sbrk(change);
  if (before != MAP_FAILED)
    record_break(before, static_cast<char*>(before) + change, this_call_site());
  return before;
}

HIPCHECK_HOOK int brk(void* end) noexcept {
  const void* before = next().sbrk(0);
  const int result = next().brk(end);
  if (result == 0) record_break(before, end, this_call_site());
  return result;
}

HIPCHECK_HOOK int mprotect(void* address, size_t bytes, int protection) noexcept {
  const int result = next().mprotect(address, bytes, protection);
  page_map.set_access(pages_at(address, bytes), result == 0 ? access_of(protection) : 0);
  return result;
}

HIPCHECK_HOOK void* mremap(void* address, size_t old_bytes, size_t bytes, int flags, ...) noexcept {
  va_list rest;
  va_start(rest, flags);
  void* wanted = flags & (MREMAP_FIXED | kKeepOldMapping) ? va_arg(rest, void*) : nullptr;
  va_end(rest);
  const AddressRange old_pages = pages_at(address, flags & kKeepOldMapping ? 0 : old_bytes);
  const PageFacts facts = page_map.at(old_pages.base).facts;
  page_map.set(old_pages, PageFacts());
  void* mapped = next().mremap(address, old_bytes, bytes, flags, wanted);
  if (mapped == MAP_FAILED) {
    page_map.set(old_pages, PageFacts(facts.bits() & ~PageFacts::kAccess));
    return mapped;
  }
  const AddressRange pages = pages_at(mapped, bytes);
  // Only now is it known which pages were released, so this can report but not refuse.
  may_release(
      AddressRange::between(mapped == address ? pages.end() : old_pages.base, old_pages.end()),
      this_call_site());
  page_map.set(pages, facts);
  return mapped;
}

}  // namespace hipcheck
