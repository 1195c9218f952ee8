// The registry: every allocation and handle that is live or was freed recently.
#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "base/function_ref.h"
#include "base/per_process.h"
#include "report/log/log.h"
#include "validators/registry/address_index.h"
#include "validators/registry/origin.h"

namespace hipcheck {

// A pointer to a BlockRecord, with its id. May be empty.
class Block {
 public:
  Block() = default;
  explicit Block(BlockId id) : record_(id ? &block_table[id] : nullptr), id_(id) {}

  explicit operator bool() const { return record_ != nullptr; }
  BlockRecord* operator->() const { return record_; }
  BlockRecord& operator*() const { return *record_; }
  BlockId id() const { return id_; }
  bool operator==(const Block& other) const { return id_ == other.id_; }

 private:
  BlockRecord* record_ = nullptr;
  BlockId id_ = 0;
};

// A weak reference, for keeping a block beyond one call. It detects reuse of the record.
struct BlockRef {
  BlockRef() = default;
  explicit BlockRef(Block block) : id(block.id()), serial(block ? block->serial : 0) {}
  // Nothing, if the block was freed so long ago that its record is gone.
  Block get() const { return id && block_table[id].serial == serial ? Block(id) : Block(); }

  BlockId id = 0;
  uint64_t serial = 0;
};

// What the block is an alias, a level or a part of. Nothing if there is none, or its record is
// gone.
Block parent_of(Block block);

// Each space has its own index, in which blocks never overlap. Blocks of different spaces may nest:
// a sub-allocation in its pool, a mapping in its reservation.
enum class Space : uint8_t { kMemory, kSuballocations, kReservations, kHandles };
inline constexpr size_t kSpaces = 4;

struct NewBlock {
  BlockKind kind;
  uint64_t base = 0;
  uint64_t size = 0;
  int device = 0;
  uint64_t pitch = 0;
  uint16_t flags = 0;
  BlockId parent = 0;
  TextId name = 0;
};

// One thread's share of the registry, which it uses without a lock.
struct RegistryThread {
  static constexpr size_t kFreedBlocksKept = 8192;
  struct Freed {
    std::vector<BlockId> ring;
    size_t oldest = 0;
  };
  ThreadRecord& record = add_thread_record();
  UsageMeter usage;
  std::vector<BlockId> unused;       // this thread's cache of free records
  std::array<Freed, kSpaces> freed;  // its most recently freed blocks, by space
};

class Registry {
 public:
  // The block, live or freed, that holds `address`.
  Block find(uint64_t address, Space space = Space::kMemory) const {
    const Block block(index(space).near(address));
    return block && block->contains(address) ? block : Block();
  }
  Block find_handle(uint64_t handle) const {
    const Block block(index(Space::kHandles).near(handle));
    return block && block->base == handle ? block : Block();
  }
  Block find_live_in(uint64_t base, uint64_t size) const {
    return Block(index(Space::kMemory).any_live(base, size));
  }
  // The live block whose one-past-the-end pointer is `address`.
  Block live_block_ending_at(uint64_t address, Space space = Space::kMemory) const {
    const Block block = find(address - 1, space);
    return block && block->is_live() && !block->contains(address) ? block : Block();
  }
  // The live memory that ends at or shortly before `address`.
  Block find_just_before(uint64_t address) const;

  Block add(RegistryThread& thread, const Origin& origin, const NewBlock& made);
  // add() in two steps, so that side state can be set before other threads can find the block.
  Block create(RegistryThread& thread, const Origin& origin, const NewBlock& made);
  void publish(RegistryThread& thread, Block block);

  // A release is recorded before it is forwarded, because another thread may be given the address
  // at once. It is then undone or completed. Of two racing releases, only one returns true.
  static bool begin_release(Block block, const Origin& origin,
                            BlockState state = BlockState::kFreed);
  static void undo_release(Block block);
  void complete_release(RegistryThread& thread, Block block);
  void release(RegistryThread& thread, Block block, const Origin& origin,
               BlockState state = BlockState::kFreed);

  static void rename(Block block, const char* name);

  // Call when these addresses have been reused, so that freed blocks there are no longer found.
  void forget_freed(uint64_t base, uint64_t size);

  void for_each_live(FunctionRef<void(Block)> visit) const;

 private:
  const AddressIndex& index(Space space) const { return indexes_[static_cast<size_t>(space)]; }
  AddressIndex& index(Space space) { return indexes_[static_cast<size_t>(space)]; }
  void restock(std::vector<BlockId>& unused);
  void recycle(RegistryThread& cache, Space space, BlockId id);

  std::array<AddressIndex, kSpaces> indexes_;
  SpinLock lock_;
  std::vector<BlockId> unused_;
  std::atomic<BlockId> end_id_{1};
};

inline Registry& registry() { return per_process<Registry>(); }

// Memory that counts against a device's capacity.
constexpr bool is_device_storage(BlockKind kind) {
  using enum BlockKind;
  return kind == kDevice || kind == kManaged || kind == kStreamOrdered || kind == kGraphOwned ||
         kind == kArray || kind == kMipmappedArray || kind == kPhysical;
}

// The flag that a block inherits from the pool or physical memory that it comes from.
inline uint16_t host_backing_of(Block source) { return source ? source->flags & kHostBacked : 0; }

// Memory that both the host and the device can access.
constexpr bool is_host_visible(BlockKind kind) {
  using enum BlockKind;
  return kind == kPinned || kind == kManaged || kind == kRegistered || kind == kDeviceAlias;
}

}  // namespace hipcheck
