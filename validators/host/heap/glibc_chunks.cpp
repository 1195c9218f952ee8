#include "validators/host/heap/glibc_chunks.h"

#include <gnu/libc-version.h>

#include <cstring>

#include "base/process/memory_map.h"

extern "C" void* __libc_malloc(size_t bytes);
extern "C" void __libc_free(void* block);

namespace hipcheck {
namespace {

// The word before a block holds the chunk's size and these bits.
constexpr uint64_t kPreviousInUse = 1;
constexpr uint64_t kOwnMapping = 2;
constexpr uint64_t kHeaderBits = 7;

std::optional<uint64_t> header_of(uintptr_t block) { return read_word(block - 8); }

// Frees two blocks, to see how the second links to the first.
bool sees_scrambled_link() {
  void* first = __libc_malloc(1);
  void* second = __libc_malloc(1);
  __libc_free(first);
  __libc_free(second);
  const auto block = reinterpret_cast<uintptr_t>(second);
  return read_word(block) == (reinterpret_cast<uintptr_t>(first) ^ block >> 12);
}

// glibc does so from 2.32, and so does RHEL's 2.28. The first try may fill the tcache.
bool scrambles_links() {
  return strverscmp(gnu_get_libc_version(), "2.32") >= 0 || sees_scrambled_link() ||
         sees_scrambled_link();
}

// Chunks in the tcache or a fastbin are marked in use, but begin with a link to the next chunk.
// glibc clears the second word when a chunk leaves the tcache.
bool is_cached(uintptr_t block) {
  const bool is_scrambled = scrambles_links();  // first, since asking may change the link
  const auto first = read_word(block);
  if (!first || read_word(block + 8).value_or(0) == 0) return false;
  const uintptr_t next = *first ^ (is_scrambled ? block >> 12 : 0);
  return next == 0 || (next % 16 == 0 && header_of(next));
}

enum class Chunk : uint8_t { kFree, kInUse, kNotReached, kTooFar };

// Follows the chunks from `block` to the one that holds `address`.
Chunk walk_to(uintptr_t address, uintptr_t block) {
  constexpr int kMostChunks = 1 << 16;
  auto header = header_of(block);
  for (int step = 0; step < kMostChunks; ++step) {
    if (!header || (*header & kOwnMapping)) return Chunk::kNotReached;
    const uint64_t size = *header & ~kHeaderBits;
    if (size < chunk_bytes(0) || size % 16 || size >= kAddressLimit) return Chunk::kNotReached;
    header = header_of(block + size);
    if (address - block < size - 8) {
      // Nothing follows the top chunk, which is free.
      const bool is_free = !header || !(*header & kPreviousInUse) || is_cached(block);
      return is_free ? Chunk::kFree : Chunk::kInUse;
    }
    block += size;
    // The address is in a chunk header, so in no block; or past the top chunk, outside the heap.
    if (address < block) return header.value_or(0) == 0 ? Chunk::kNotReached : Chunk::kFree;
  }
  return Chunk::kTooFar;
}

}  // namespace

uintptr_t start_of_merged_arena(uintptr_t begin, uintptr_t end) {
  // A heap's first word points to its arena, which follows the header of the arena's first heap.
  constexpr uintptr_t kLargestHeader = 64;
  const uintptr_t heap = (end - 1) / kArenaAlignment * kArenaAlignment;
  const uintptr_t arena = heap > begin ? read_word(heap).value_or(0) : 0;
  const uintptr_t offset = arena % kArenaAlignment;
  return arena > kArenaAlignment && offset != 0 && offset <= kLargestHeader ? heap : end;
}

bool has_matching_chunk(const HeapBlock& live) {
  const auto header = header_of(live.base);
  if (!header) return false;
  // A chunk may exceed the request by a remainder too small to split off, or by more if mmapped.
  const uint64_t slack = *header & kOwnMapping ? kAddressLimit : 64;
  return (*header & ~kHeaderBits) - live.size < slack;
}

bool is_chunk_still_free(const HeapBlock& block, uintptr_t address) {
  constexpr uintptr_t kLongestSearch = uintptr_t{64} << 20;

  const auto anchor =
      heap_shadow.live_block_before(address, address - std::min(address, kLongestSearch));
  const Chunk chunk = anchor ? walk_to(address, anchor->base) : Chunk::kNotReached;
  if (chunk != Chunk::kNotReached) return chunk != Chunk::kInUse;

  // The memory was returned to the kernel, or is in an arena with no live block before it.
  if (walk_to(address, block.base) == Chunk::kInUse) return false;
  bool freed = true;
  const bool listed = for_each_mapping([&](const MemoryMapping& mapping) {
    if (mapping.contains(address) && !is_hipcheck_memory(address)) {
      const bool in_arena = mapping.name == "[heap]" ||
                            (mapping.name.empty() && is_arena_start(mapping.base)) ||
                            (mapping.name.empty() && !mapping.readable);
      freed = in_arena && !(anchor && mapping.contains(anchor->base));
    }
    return mapping.end() <= address;
  });
  return listed && freed;
}

}  // namespace hipcheck
