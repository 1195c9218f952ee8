#include "validators/checks/transfers/checked_transfer.h"

#include <fmt/core.h>

#include "base/words.h"
#include "validators/checks/arrays/array_region.h"
#include "validators/checks/transfers/geometry_check.h"
#include "validators/context/block_findings.h"
#include "validators/ordering/history.h"

namespace hipcheck {
namespace {

// References to the fields of a CheckedTransfer for one end, so that they are filled in place.
struct CheckedEnd {
  Pointee& pointee;
  Region& region;
  bool has_region = false;
};

// The extent in bytes. Nothing if the element size is unknown or the width overflows.
[[gnu::noinline]] std::optional<Extent> byte_extent(Check& check, const Transfer& transfer) {
  uint64_t unit = transfer.unit;
  if (transfer.dst.is_array || transfer.src.is_array) [[unlikely]] {
    const auto element = check_array_elements(check, transfer);
    if (!element) return std::nullopt;
    if (transfer.counts_array_elements) unit = *element;
  }
  const auto width = multiply_add(transfer.extent.width, unit);
  if (width) return Extent{*width, transfer.extent.height, transfer.extent.depth};
  check.report(Rule::kSizeOverflow, [&](Finding& finding) {
    finding.message = fmt::format("{} {} x {} is larger than any memory", transfer.names->width,
                                  grouped(transfer.extent.width), bytes_text(unit));
  });
  return std::nullopt;
}

// `block` is the one at the end's address, if it is linear memory.
[[gnu::always_inline]] inline void check_end(Check& check, const Transfer& transfer,
                                             const Endpoint& end, const Extent& extent, Block block,
                                             CheckedEnd& checked) {
  const auto keep = [&](const std::optional<Region>& region) {
    checked.has_region = region.has_value();
    if (region) checked.region = *region;
  };
  if (end.is_array) [[unlikely]] {
    keep(check_array_region(check, transfer, end, extent));
    if (checked.has_region)
      checked.pointee = {Pointee::Is::kTracked, registry().find_handle(end.address)};
    return;
  }
  uint64_t span = extent.width;
  if (transfer.is_1d() && end.origin.x == 0 && static_cast<int64_t>(span) > 0) {
    keep(Region{end.address, span});
  } else {
    const LinearEnd linear(transfer, end, extent);
    span = linear.check_layout(check);
    if (span == 0) return;
    keep(strided_region(end.address, end.origin, extent, linear.layout));
  }
  if (fits_ordinary_block(block, end.address, span)) [[likely]] {
    checked.pointee = {Pointee::Is::kTracked, block};
    return;
  }
  const auto explain = [&](Finding& finding) {
    LinearEnd(transfer, end, extent).explain_span(finding);
  };
  checked.pointee =
      judge_memory(check,
                   {end.names->memory, end.address, span, &end == &transfer.dst, end.side,
                    transfer.is_fill() ? Rule::kFillPastEnd : Rule::kCopyPastEnd, explain,
                    checked.has_region ? &checked.region : nullptr},
                   block);
}

// Reports an end whose memory is not on the side that the copy kind says.
[[gnu::noinline]] void judge_direction(Check& check, const Transfer& transfer, const Endpoint& end,
                                       const Pointee& pointee) {
  const bool host_is_device = end.side == Side::kHost;
  const bool device_is_host = !host_is_device;
  const char* name = end.names->memory;
  if (transfer.is_fill()) return require_hip_memory(check, pointee, name, end.address);
  if (end.is_array ||
      (device_is_host &&
       check.runtime.attribute(check.device(), DeviceAttribute::kPageableMemoryAccess) == 1)) {
    return;
  }
  // For 1D copies the runtime goes by the pointers. For 2D and 3D it trusts the kind, and fails.
  const bool fails = device_is_host && !transfer.is_1d();
  report_on_block(check, Rule::kWrongCopyKind, fails ? Severity::kError : Severity::kWarning,
                  {name, end.address, pointee.block}, [&](Finding& finding) {
                    finding.message =
                        fmt::format("{} is {} memory, but the copy says it is on the {}", name,
                                    host_is_device ? "device" : "ordinary host",
                                    host_is_device ? "host" : "device");
                    if (device_is_host) {
                      add_host_location(finding, check, name, end.address,
                                        find_host_buffer(end.address, 0, false, check.site));
                    }
                  });
}

[[gnu::always_inline]] inline void check_direction(Check& check, const Transfer& transfer,
                                                   const Endpoint& end, const Pointee& pointee) {
  if ((end.side == Side::kHost && pointee.is_device_only()) ||
      (end.side == Side::kDevice && pointee.is == Pointee::Is::kPageable)) [[unlikely]] {
    judge_direction(check, transfer, end, pointee);
  }
}

[[gnu::noinline]] void check_overlap(Check& check, const Transfer& transfer, CheckedEnd dst,
                                     CheckedEnd src) {
  const auto shared = shared_byte(dst.region, src.region);
  if (!shared) return;
  const bool same = dst.region == src.region;
  const BlockArgument destination{transfer.dst.names->memory, transfer.dst.address,
                                  dst.pointee.block};
  report_on_block(
      check, same ? Rule::kCopyOntoItself : Rule::kCopyOverlap, destination, [&](Finding& finding) {
        const char *to = transfer.dst.names->memory, *from = transfer.src.names->memory;
        const uint64_t dst_base = dst.region.base, src_base = src.region.base;
        finding.message =
            same
                ? fmt::format("{} and {} are the same {}", to, from, bytes_text(dst.region.bytes()))
                : fmt::format("{} and {} overlap, so the result is undefined", to, from);
        if (!same) {
          finding.details.push_back(
              {"copies",
               fmt::format("{} to a place {} {}", bytes_text(dst.region.bytes()),
                           bytes_text(std::max(dst_base, src_base) - std::min(dst_base, src_base)),
                           dst_base < src_base ? "earlier" : "later")});
          finding.details.push_back({"shared", fmt::format("from byte {} of the source on",
                                                           grouped(*shared - src_base))});
        }
      });
}

}  // namespace

[[gnu::flatten]] CheckedTransfer::CheckedTransfer(Check& check, const Transfer& transfer) {
  if (transfer.extent.empty()) return;
  const Extent* extent = &transfer.extent;
  std::optional<Extent> in_bytes;
  if (transfer.unit != 1 || transfer.dst.is_array || transfer.src.is_array) {
    in_bytes = byte_extent(check, transfer);
    if (!in_bytes) return;
    extent = &*in_bytes;
  }
  // With many blocks each of these loads misses the cache, so start them all before using any.
  const Registry& blocks = registry();
  const Block dst_block = blocks.find(transfer.dst.address);
  const Block src_block = transfer.is_fill() ? Block() : blocks.find(transfer.src.address);
  prefetch_history(dst_block);
  prefetch_history(src_block);

  const auto check_one = [&](const Endpoint& end, Block block, AccessKind kind, Pointee& pointee,
                             Access& access) {
    CheckedEnd checked{pointee, access.region};
    check_end(check, transfer, end, *extent, block, checked);
    check_direction(check, transfer, end, pointee);
    access.block = checked.has_region ? pointee.block : Block();
    access.kind = kind;
    access.name = end.names->memory;
    return checked;
  };
  auto& [written, read] = accesses_;
  const CheckedEnd dst = check_one(transfer.dst, dst_block, AccessKind::kWrite, dst_, written);
  sound_ = dst_.is != Pointee::Is::kFaulty;
  if (!transfer.is_fill()) {
    const CheckedEnd src = check_one(transfer.src, src_block, AccessKind::kRead, src_, read);
    sound_ &= src_.is != Pointee::Is::kFaulty;
    if (dst_.block == src_.block && sound_ && dst.has_region && src.has_region) {
      check_overlap(check, transfer, dst, src);
    }
  }
  if (!sound_) return;
  first_access_ = written.block ? 0 : 1;
  end_access_ = read.block ? 2 : 1;
}

void explain_refused_kind(Check& check, const Transfer& transfer) {
  if (transfer.is_fill() || !transfer.is_1d() || transfer.extent.empty()) return;
  for (const Endpoint* end : {&transfer.dst, &transfer.src}) {
    if (end->side != Side::kDevice || end->is_array || check.runtime.knows_memory(end->address)) {
      continue;
    }
    return check.report(Rule::kWrongCopyKind, Severity::kError, [&](Finding& finding) {
      finding.message = fmt::format(
          "nothing was copied: the runtime insists that {} be on the device", end->names->memory);
    });
  }
}

void explain_refused_transfer(Check& check, const Transfer& transfer) {
  const auto extent = transfer.extent.empty() ? std::nullopt : byte_extent(check, transfer);
  for (const Endpoint* end : {&transfer.dst, &transfer.src}) {
    if (!end->names || check.is_explained()) continue;
    if (end->address == 0) {
      check.require_pointer(nullptr, end->names->memory);
    } else if (extent && !end->is_array) {
      LinearEnd(transfer, *end, *extent).explain_refusal(check);
    }
  }
}

}  // namespace hipcheck
