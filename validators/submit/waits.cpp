#include "validators/submit/waits.h"

namespace hipcheck {
namespace {

constexpr uint64_t kLargestStagedUpload = 1 << 20;

bool is_pageable(const Pointee& pointee) { return pointee.is == Pointee::Is::kPageable; }
bool is_host(const Pointee& pointee) { return is_pageable(pointee) || pointee.is_host_visible(); }
bool is_synchronous(const Pointee& pointee) {
  return pointee.block && pointee.block->has(kSynchronous);
}

// For a call that waits only on runtimes from before this change.
Wait wait_before(Check& check, HipChange change) {
  return check.runtime.has(change) ? Wait::kNone : Wait::kIncidental;
}

Wait wait_of_async_fill(Check& check, const Pointee& dst) {
  if (!dst.is_host_visible()) return Wait::kNone;
  return wait_before(check, dst.block->kind == BlockKind::kManaged
                                ? HipChange::kDeviceWorkReturnsEarly
                                : HipChange::kAsyncFillOfPinnedMemoryReturnsEarly);
}

Wait wait_of_sync_fill(Check& check, const Transfer& fill, const Pointee& dst) {
  if (!dst.is_device_only()) return Wait::kPromised;
  return fill_returns_early(check, dst.block, fill.dst.address) ? Wait::kNone : Wait::kIncidental;
}

Wait wait_of_host_copy(Check& check, const Transfer& copy, const Pointee& dst, const Pointee& src,
                       Blocking blocking) {
  if (blocking == Blocking::kPeerAsync) return Wait::kNone;
  if (!copy.is_1d() && is_pageable(dst) && is_pageable(src) &&
      !check.runtime.has(HipChange::kPageableRectanglesFollowTheStream)) {
    return Wait::kNone;
  }
  return !is_async(blocking) || is_pageable(dst) || is_pageable(src) ? Wait::kPromised
                                                                     : Wait::kIncidental;
}

Wait wait_of_async_upload(Check& check, const Transfer& copy) {
  if (!copy.is_1d() || copy.dst.is_array) {
    return wait_before(check, HipChange::kRectangleUploadsAreStaged);
  }
  return copy.extent.width <= kLargestStagedUpload
             ? wait_before(check, HipChange::kSmallUploadsAreStaged)
             : Wait::kIncidental;
}

// A 1D copy goes by what its memory is. A 2D or 3D copy goes by what its kind says.
Wait wait_of_sync_copy(Check& check, const Transfer& copy, const Pointee& dst, const Pointee& src,
                       Blocking blocking) {
  if (dst.is != Pointee::Is::kTracked || src.is != Pointee::Is::kTracked || copy.dst.is_array ||
      copy.src.is_array) {
    return Wait::kPromised;
  }
  const bool is_on_gpus = dst.is_device_only() && src.is_device_only();
  const bool counts_as_device_work =
      blocking == Blocking::kPeerSync ||
      (copy.is_1d() ? is_on_gpus && dst.block->device == src.block->device
                    : copy.dst.side == Side::kDevice && copy.src.side == Side::kDevice);
  if (counts_as_device_work) return wait_before(check, HipChange::kDeviceWorkReturnsEarly);
  return is_on_gpus && !copy.is_1d() ? wait_before(check, HipChange::kRectanglesGoByTheirMemory)
                                     : Wait::kPromised;
}

void add_every_device(Check& check, HostWait& wait, StreamSet set) {
  for (int device = check.runtime.device_count(); device-- > 0;) {
    wait.add(device, set, Wait::kIncidental);
  }
}

}  // namespace

bool fill_returns_early(Check& check, Block block, uint64_t address) {
  return address == block->base && !block->has(kFineGrained) &&
         check.runtime.has(HipChange::kDeviceWorkReturnsEarly);
}

Wait wait_of_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                      Blocking blocking) {
  const Pointee &dst = checked.dst(), &src = checked.src();
  if (blocking == Blocking::kSync && (is_synchronous(dst) || is_synchronous(src))) {
    return Wait::kPromised;
  }
  if (transfer.is_fill()) {
    return is_async(blocking) ? wait_of_async_fill(check, dst)
                              : wait_of_sync_fill(check, transfer, dst);
  }
  if (is_host(dst) && is_host(src)) return wait_of_host_copy(check, transfer, dst, src, blocking);
  if (is_pageable(dst)) return Wait::kPromised;
  if (!is_async(blocking)) return wait_of_sync_copy(check, transfer, dst, src, blocking);
  if (!is_pageable(src)) return Wait::kNone;
  return dst.is_device_only() ? wait_of_async_upload(check, transfer) : Wait::kPromised;
}

HostWait wait_of_stream_query(Check& check, Stream& stream, bool is_default) {
  if (is_default && stream.kind == StreamKind::kNull) {
    return {stream.device, StreamSet::kNullAndBlocking, Wait::kPromised};
  }
  HostWait wait(stream, Wait::kPromised);
  if (stream.synchronises_with_null_stream()) {
    wait.add(ordering().null_stream(stream.device),
             wait_before(check, HipChange::kStreamWaitLeavesOutTheNullStream));
  }
  return wait;
}

HostWait wait_of_release(Check& check, BlockKind kind, int device, Wait of_free) {
  using enum BlockKind;
  const auto has = [&](HipChange change) { return check.runtime.has(change); };
  HostWait wait;
  switch (kind) {
    case kStreamOrdered:
    case kGraphOwned:
      if (has(HipChange::kFreeOfPoolMemoryDoesNotWait)) break;
      [[fallthrough]];
    case kDevice:
    case kExternal:
      wait.add(device, StreamSet::kAll, of_free);
      break;
    case kPinned:
    case kManaged:
    case kTexture:
    case kSurface:
      wait.add(device, StreamSet::kAll, of_free);
      if (!has(HipChange::kReleasesWaitForOneDevice))
        add_every_device(check, wait, StreamSet::kAll);
      break;
    case kRegistered:
    case kArray:
    case kMipmappedArray:
      if (has(HipChange::kReleasesWaitForOneDevice)) {
        wait.add(device, StreamSet::kAll, Wait::kIncidental);
      } else {
        add_every_device(check, wait, StreamSet::kNullAndBlocking);
      }
      break;
    case kIpc:
      wait.add(device,
               has(HipChange::kIpcCloseWaitsForAllStreams) ? StreamSet::kAll
                                                           : StreamSet::kNullAndBlocking,
               Wait::kIncidental);
      break;
    case kMapping:
      wait.add(has(HipChange::kUnmapWaitsOnTheCurrentDevice) ? check.device() : device,
               StreamSet::kNullAndBlocking, Wait::kIncidental);
      break;
    default:
      break;
  }
  return wait;
}

}  // namespace hipcheck
