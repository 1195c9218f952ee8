#include "validators/submit/transfers.h"

#include "report/options/options.h"
#include "validators/checks/races/races.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"
#include "validators/ordering/pending_downloads.h"

namespace hipcheck {
namespace {

constexpr uint64_t kLargestStagedUpload = 1 << 20;

bool is_pageable(const Pointee& pointee) { return pointee.is == Pointee::Is::kPageable; }
bool is_synchronous(const Pointee& pointee) {
  return pointee.block && pointee.block->has(kSynchronous);
}

// For what blocked once and no longer does.
Wait wait_before(Check& check, HipChange change) {
  return check.runtime.has(change) ? Wait::kNone : Wait::kIncidental;
}

Wait wait_of_fill(Check& check, const Transfer& transfer, const Pointee& dst) {
  if (!dst.is_device_only()) return Wait::kPromised;
  return fill_returns_early(check, dst.block, transfer.dst.address) ? Wait::kNone
                                                                    : Wait::kIncidental;
}

Wait wait_of_sync_copy(Check& check, const Transfer& transfer, const Pointee& dst,
                       const Pointee& src) {
  if (!dst.is_device_only() || !src.is_device_only() || transfer.dst.is_array ||
      transfer.src.is_array || dst.block->device != src.block->device) {
    return Wait::kPromised;
  }
  const bool says_so = transfer.dst.side == Side::kDevice && transfer.src.side == Side::kDevice;
  if ((!transfer.is_1d() && !says_so) || dst.block->has(kFineGrained) ||
      src.block->has(kFineGrained)) {
    return Wait::kIncidental;
  }
  return wait_before(check, HipChange::kDeviceWorkReturnsEarly);
}

Wait wait_of_async_copy(Check& check, const Transfer& transfer, const Pointee& dst,
                        const Pointee& src) {
  if (is_pageable(dst)) return Wait::kPromised;
  if (is_pageable(src)) {
    if (!dst.is_device_only()) return Wait::kPromised;
    const bool is_staged = transfer.is_1d() && transfer.extent.width <= kLargestStagedUpload;
    return is_staged ? wait_before(check, HipChange::kSmallUploadsAreStaged) : Wait::kIncidental;
  }
  if (!dst.is_host_visible() || !src.is_host_visible()) return Wait::kNone;
  const bool blocks = transfer.is_1d()
                          ? check.runtime.has(HipChange::kAsyncCopyBetweenHostBuffersWaits)
                          : transfer.src.side != Side::kDevice;
  return blocks ? Wait::kIncidental : Wait::kNone;
}

Wait wait_of(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
             Blocking blocking) {
  const Pointee &dst = checked.dst(), &src = checked.src();
  switch (blocking) {
    case Blocking::kAsync:
      return transfer.is_fill() ? Wait::kNone : wait_of_async_copy(check, transfer, dst, src);
    case Blocking::kSync:
      if (is_synchronous(dst) || is_synchronous(src)) return Wait::kPromised;
      return transfer.is_fill() ? wait_of_fill(check, transfer, dst)
                                : wait_of_sync_copy(check, transfer, dst, src);
    case Blocking::kPeer:
      break;
  }
  return is_pageable(dst) || is_pageable(src)
             ? Wait::kPromised
             : wait_before(check, HipChange::kDeviceWorkReturnsEarly);
}

// The runtime moves a copy whose device memory is all on another GPU to that GPU's null stream.
Stream* stand_in_for(const Stream& stream, const Pointee& dst, const Pointee& src) {
  const Pointee &first = dst.is_device_only() ? dst : src,
                &second = src.is_device_only() ? src : dst;
  if (!first.is_device_only() || first.block->device == stream.device ||
      first.block->device != second.block->device || src.is == Pointee::Is::kFaulty) {
    return nullptr;
  }
  return &ordering().null_stream(first.block->device);
}

void make_follow(Stream& later, Stream& earlier) {
  VectorClock progress;
  ordering().record(earlier, progress);
  ordering().wait_on_stream(later, progress);
}

bool reads_back_guarded(const CheckedTransfer& checked) {
  if (checked.accesses().empty()) return false;
  const Access& source = checked.accesses().back();
  return source.use == AccessKind::kRead && source.block->has(kGuarded) &&
         !checked.dst().is_device_only() && checked.dst().is != Pointee::Is::kForeign;
}

[[gnu::noinline]] void capture_transfer(Check& check, const Transfer& transfer, Stream& stream,
                                        Blocking blocking, FunctionRef<bool()> forward) {
  NodeWork work = work_of_transfer(check, transfer);
  const CapturedCall captured = capture_call(check, stream, forward);
  if (captured.ran_at_once() && work.as<Transfer>()) {
    const CheckedTransfer checked(check, *work.as<Transfer>());
    enqueue_transfer(check, checked, stream);
    complete_transfer(check, transfer, checked, stream, blocking);
  }
  captured.keep(check, std::move(work));
}

}  // namespace

bool fill_returns_early(Check& check, Block block, uint64_t address) {
  return address == block->base && !block->has(kFineGrained) &&
         check.runtime.has(HipChange::kDeviceWorkReturnsEarly);
}

Epoch enqueue_transfer(Check& check, const CheckedTransfer& checked, Stream& stream) {
  Stream* stand_in = stand_in_for(stream, checked.dst(), checked.src());
  if (stand_in) make_follow(stream, *stand_in);
  const Epoch epoch = enqueue_work(check, stream, checked.accesses());
  if (stand_in) make_follow(*stand_in, stream);
  if (options().deep) [[unlikely]] {
    guarded_blocks().record_writes(checked.accesses());
    if (reads_back_guarded(checked))
      guarded_blocks().record_readback(checked.accesses().back(), check.origin, epoch);
  }
  if (looks_like_a_flag(checked)) stream.mark(HiddenSync::kSignal);
  return epoch;
}

void complete_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                       Stream& stream, Blocking blocking) {
  if (const Wait wait = wait_of(check, transfer, checked, blocking); wait != Wait::kNone) {
    ordering().host_waited(stream, wait);
  }
  if (blocking == Blocking::kAsync && is_pageable(checked.dst()) && options().races) {
    watch_host_buffer(transfer.dst.address);
    add_pending_download(stream, transfer.dst.address, check.origin);
  }
  if (blocking == Blocking::kPeer && checked.dst().block) {
    make_follow(ordering().null_stream(checked.dst().block->device), stream);
  }
}

[[gnu::flatten]] void submit_transfer(Check& check, const Transfer& transfer, Stream* stream,
                                      Blocking blocking, FunctionRef<bool()> forward) {
  if (stream && stream->is_capturing()) [[unlikely]] {
    return capture_transfer(check, transfer, *stream, blocking, forward);
  }
  const CheckedTransfer checked(check, transfer);
  const bool runs_now = stream && !transfer.extent.empty();
  const Epoch epoch = runs_now ? enqueue_transfer(check, checked, *stream) : Epoch{};
  if (forward()) [[likely]] {
    if (runs_now) complete_transfer(check, transfer, checked, *stream, blocking);
    return;
  }
  if (runs_now) retract_work(checked.accesses(), epoch);
}

}  // namespace hipcheck
