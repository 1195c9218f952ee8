// The flat, pointer-free records that live in the log's mapping. Their layout is the log format.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>

namespace hipcheck {

// In each of these, 0 means none.
using StackId = uint32_t;
using TextId = uint32_t;
using BlockId = uint32_t;
using ApiId = uint16_t;  // indexes the names that the log carries

// Values are permanent: append only.
enum class BlockKind : uint8_t {
  // Ranges of addresses.
  kDevice,
  kPinned,
  kManaged,
  kRegistered,
  kStreamOrdered,
  kGraphOwned,
  kSymbol,
  kMapping,  // hipMemMap
  kIpc,
  kExternal,     // mapped external or graphics memory
  kDeviceAlias,  // the device's address of registered memory
  kSuballocation,
  kReservation,  // hipMemAddressReserve
  // Handles: `base` is the handle's value and `size` the memory behind it, if any.
  kArray,
  kMipmappedArray,
  kPhysical,  // hipMemCreate
  kTexture,
  kSurface,
  kMemoryPool,
  kExternalMemory,
  kGraphicsResource,
  kStream,
  kEvent,
  kGraphExec,
};

constexpr bool is_handle(BlockKind kind) { return kind >= BlockKind::kArray; }

enum class BlockState : uint8_t { kUnused, kLive, kFreed, kDroppedByReset };

enum BlockFlag : uint16_t {
  kReadOnly = 1 << 0,
  kLeakIgnored = 1 << 1,  // owned by something else, or exempted by an annotation
  kHasSuballocations = 1 << 2,
  kHasReadOnlyRanges = 1 << 3,
  kGuarded = 1 << 4,   // has redzones or a guard page
  kVariable = 1 << 5,  // lasts as long as its module
  kShared = 1 << 6,    // another process can access it
  kNoAccess = 1 << 7,  // mapped, but no device has been given access
  kFineGrained = 1 << 8,
  kSynchronous = 1 << 9,  // the program asked for synchronous calls on it to block
  kHostBacked = 1 << 10,  // a host-accessible pool or physical allocation, or memory from one
};

// An allocation, or an object behind a handle. Live, or recently freed.
struct alignas(64) BlockRecord {
  uint64_t base;
  uint64_t size;
  uint64_t serial;  // distinguishes blocks that reuse this record
  uint64_t pitch;   // 0 unless pitched
  StackId allocated_at;
  StackId freed_at;
  TextId name;        // of a symbol, or given by an annotation
  uint32_t freed_ms;  // see now_ms in log.h
  BlockId parent;     // the block of which this is an alias, a level or a part
  ApiId allocated_by;
  ApiId freed_by;
  std::atomic<uint16_t> flags;
  int16_t device;
  BlockKind kind;
  std::atomic<BlockState> state;  // written last
  uint16_t allocating_thread;     // the low bits of its id

  bool contains(uint64_t address) const { return address - base < size; }
  // 0 if it shares a byte with the `bytes` at `address`, 1 if it is next to them, and so on.
  uint64_t distance_from(uint64_t address, uint64_t bytes) const {
    if (contains(address) || base - address < bytes) return 0;
    return base < address ? address - base - size + 1 : base - address - bytes + 1;
  }
  bool is_live() const { return state.load(std::memory_order_acquire) == BlockState::kLive; }
  bool has(uint16_t flag) const { return (flags.load(std::memory_order_relaxed) & flag) != 0; }
};
static_assert(sizeof(BlockRecord) == 64);

// One recent call. What the three values mean depends on `shape`.
struct CallRecord {
  enum class Shape : uint8_t {
    kPlain,     // nothing
    kAllocate,  // first: result, bytes
    kRelease,   // first: pointer or handle
    kCopy,      // first: destination, second: source, bytes
    kFill,      // first: destination, bytes
    kLaunch,    // first: TextId of the kernel's name
  };
  uint64_t first;
  uint64_t second;
  uint64_t bytes;
  StackId stack;
  ApiId api;
  Shape shape;
  bool returned;
};
static_assert(sizeof(CallRecord) == 32);

// Written by one thread at a time, and reused after that thread has ended.
struct alignas(64) ThreadRecord {
  static constexpr uint64_t kRecentCalls = 32;
  std::atomic<uint64_t> calls;  // call number n is in recent[n % kRecentCalls]
  int32_t tid;
  std::array<CallRecord, kRecentCalls> recent;
};

}  // namespace hipcheck
