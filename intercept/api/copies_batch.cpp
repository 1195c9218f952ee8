// HIP 7's copies: batches, their single forms, and 3D copies between peers.
#include <charconv>
#include <cstring>
#include <deque>

#include "intercept/abi/batches.h"
#include "intercept/call/export.h"
#include "intercept/decode/lists.h"
#include "intercept/decode/transfers.h"
#include "validators/checks/arrays/array_shape.h"
#include "validators/checks/races/races.h"

namespace hipcheck {
namespace {

// "dsts[3]", "opList[3].src"
class ItemName {
 public:
  explicit ItemName(const char* whole) { stpcpy(text_.data(), whole); }
  ItemName(const char* list, size_t index, const char* field) {
    constexpr size_t kMostDigits = 20;
    char* end = stpcpy(stpcpy(text_.data(), list), "[");
    stpcpy(stpcpy(std::to_chars(end, end + kMostDigits, index).ptr, "]"), field);
  }
  const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 40> text_;
};

// The transfers of one call: add() checks each, and forward() records the outcome of all.
class TransferBatch {
 public:
  TransferBatch(Call& call, Handle stream) : call_(call), stream_(call.stream(stream)) {
    if (stream_ && stream_->is_capturing()) stream_ = nullptr;
  }

  void add(const Transfer& transfer, const ItemName& dst, const ItemName& src,
           hip::SrcAccessOrder order) {
    Item& item = items_.emplace_back(call_, transfer, dst, src);
    if (!stream_) return;
    item.accesses = item.checked.accesses();
    // A source that is not read in stream order is left out of the race check.
    if (order > hip::SrcAccessOrder::kStream && !item.accesses.empty() &&
        item.accesses.back().kind == AccessKind::kRead) {
      item.accesses = item.accesses.first(item.accesses.size() - 1);
      item.epoch = enqueue_work(call_, *stream_, item.accesses);
    } else {
      item.epoch = enqueue_transfer(call_, item.checked, *stream_);
    }
  }

  void forward() {
    Wait strongest = Wait::kNone;
    for (const Item& item : items_) {
      strongest = std::max(strongest,
                           wait_of_transfer(call_, item.transfer, item.checked, Blocking::kAsync));
    }
    const HostWait wait = stream_ ? HostWait(*stream_, strongest) : HostWait();
    const bool succeeded = wait.complete_if(call_.forward());
    for (const Item& item : items_) {
      if (succeeded && stream_) {
        complete_transfer(call_, item.transfer, item.checked, *stream_, Blocking::kAsync);
      } else if (stream_) {
        retract_work(item.accesses, item.epoch);
      }
      if (call_.needs_explaining()) explain_refused_transfer(call_, item.transfer);
      call_.report_if_refused(item.transfer.extent.empty(), item.transfer.names->width, 0,
                              "must be positive");
    }
  }

 private:
  struct Item {
    Item(Check& check, const Transfer& unnamed, const ItemName& dst, const ItemName& src)
        : dst(dst),
          src(src),
          dst_names(renamed(unnamed.dst, this->dst)),
          src_names(renamed(unnamed.src, this->src)),
          transfer(named(unnamed)),
          checked(check, transfer) {}

    static EndpointNames renamed(const Endpoint& end, const ItemName& name) {
      return {name.c_str(), end.names->pitch, end.names->slice_rows};
    }
    Transfer named(Transfer unnamed) const {
      unnamed.dst.names = &dst_names;
      unnamed.src.names = &src_names;
      return unnamed;
    }

    ItemName dst, src;
    EndpointNames dst_names, src_names;
    Transfer transfer;
    CheckedTransfer checked;
    std::span<const Access> accesses;
    Epoch epoch{};
  };

  Call& call_;
  Stream* stream_;
  std::deque<Item> items_;  // a deque, because an Item points into itself
};

bool has_only_hint_flags(unsigned flags) { return (flags & ~hip::kCopyHints) == 0; }

void copy_batch(Call& call, const Address* dst_list, const Address* src_list,
                const uint64_t* size_list, uint64_t count,
                const hip::MemcpyAttributes* attribute_list, const uint64_t* start_list,
                uint64_t attribute_count, void* failed_index, Handle stream) {
  const auto dsts = read_list(call, dst_list, count, "dsts");
  const auto srcs = read_list(call, src_list, dsts.size(), "srcs");
  const auto sizes = read_list(call, size_list, srcs.size(), "sizes");
  const auto attributes = read_list(call, attribute_list, attribute_count, "attrs");
  const auto starts = read_list(call, start_list, attributes.size(), "attrsIdxs");
  TransferBatch batch(call, stream);
  hip::MemcpyAttributes current{};
  for (size_t i = 0, next = 0; i < sizes.size(); ++i) {
    while (next < starts.size() && starts[next] <= i) current = attributes[next++];
    if (!has_only_hint_flags(current.flags)) continue;
    batch.add(copy_1d(dsts[i], srcs[i], sizes[i], hip::kDefaultKind), {"dsts", i, ""},
              {"srcs", i, ""}, current.order);
  }
  batch.forward();
  call.report_if_refused(count == 0, "count", count, "must be positive");
  call.report_null_if_refused(failed_index, "failIdx");
}

void copy_with_attributes(Call& call, Address dst, Address src, uint64_t size,
                          const hip::MemcpyAttributes* given, Handle stream) {
  const hip::MemcpyAttributes attributes = given ? *given : hip::MemcpyAttributes{};
  TransferBatch batch(call, stream);
  if (has_only_hint_flags(attributes.flags)) {
    batch.add(copy_1d(dst, src, size, hip::kDefaultKind), ItemName("dst"), ItemName("src"),
              attributes.order);
  }
  batch.forward();
  call.report_null_if_refused(given, "attr");
}

// The unit of the extent and row lengths: an array's element size if either end is one, else 1.
uint64_t element_of(const hip::Memcpy3DBatchOp& copy) {
  for (const hip::Memcpy3DOperand* end : {&copy.src, &copy.dst}) {
    if (end->type != hip::Memcpy3DOperand::kArray) continue;
    const Block array = registry().find_handle(end->memory);
    if (array && array->kind == BlockKind::kArray) return shape_of(array).element_bytes;
  }
  return 1;
}

std::optional<Endpoint> decode_operand(Call& call, const hip::Memcpy3DOperand& end,
                                       uint64_t element, uint64_t width) {
  static constexpr EndpointNames kNames{"", "rowLength in bytes", "layerHeight"};
  if (end.type == hip::Memcpy3DOperand::kArray) {
    return Endpoint{&kNames, end.memory, Side::kEither,
                    true,    {},         {end.offset.x, end.offset.y, end.offset.z}};
  }
  if (end.type == hip::Memcpy3DOperand::kPointer) {
    const uint64_t pitch =
        multiply_add(end.rows.length ? end.rows.length : width, element).value_or(UINT64_MAX);
    return Endpoint{&kNames, end.memory, Side::kEither, false, {pitch, end.rows.per_layer}};
  }
  call.report(Rule::kInvalidValue, [&](Finding& finding) {
    finding.message =
        "an operand's type " + std::to_string(end.type) + " is neither pointer nor array";
  });
  return std::nullopt;
}

void copy_3d_batch(Call& call, uint64_t count, const hip::Memcpy3DBatchOp* list, void*,
                   uint64_t flags, Handle stream) {
  static constexpr ExtentNames kExtent{"extent.width", "extent.height", "extent.depth"};
  const auto copies = read_list(call, list, count, "opList");
  TransferBatch batch(call, stream);
  for (size_t i = 0; i < copies.size(); ++i) {
    const hip::Memcpy3DBatchOp& copy = copies[i];
    const uint64_t element = element_of(copy);
    const auto dst = decode_operand(call, copy.dst, element, copy.extent.width);
    const auto src = decode_operand(call, copy.src, element, copy.extent.width);
    if (!dst || !src || !has_only_hint_flags(copy.flags)) continue;
    batch.add({.dst = *dst,
               .src = *src,
               .names = &kExtent,
               .extent = {copy.extent.width, copy.extent.height, copy.extent.depth},
               .counts_array_elements = true},
              {"opList", i, ".dst"}, {"opList", i, ".src"}, copy.order);
  }
  batch.forward();
  call.report_if_refused(count == 0, "numOps", count, "must be positive");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
}

void copy_3d_with_attributes(Call& call, const hip::Memcpy3DBatchOp* copy, uint64_t flags,
                             Handle stream) {
  copy_3d_batch(call, 1, copy, nullptr, flags, stream);
}

template <Blocking blocking>
void copy_3d_peer_on(Call& call, const hip::Memcpy3DPeerParms* peers, Handle stream) {
  if (!call.require_pointer(peers, "the descriptor")) return;
  const hip::Memcpy3DParms copy{peers->src, peers->dst, peers->extent, hip::kDefaultKind};
  const auto transfer = decode(call, &copy);
  if (!transfer) return;
  submit(call, *transfer, stream, blocking);
  explain_bad_descriptor(call, copy);
  call.report_device_if_refused(peers->src_device, "srcDevice");
  call.report_device_if_refused(peers->dst_device, "dstDevice");
}

void copy_3d_peer(Call& call, const hip::Memcpy3DPeerParms* peers) {
  copy_3d_peer_on<Blocking::kPeerSync>(call, peers, 0);
}

}  // namespace

HIPCHECK_COPY_BATCH_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
