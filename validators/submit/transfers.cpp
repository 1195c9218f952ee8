#include "validators/submit/transfers.h"

#include "report/options/options.h"
#include "validators/checks/races/races.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"
#include "validators/ordering/pending_downloads.h"
#include "validators/ordering/polled_flags.h"

namespace hipcheck {
namespace {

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
  ordering().wait_on_stream(later, ordering().record(earlier));
}

// The host may poll what this transfer writes, and learn from it that earlier work is done.
[[gnu::noinline]] void mark_as_pollable(const CheckedTransfer& checked, Stream& stream) {
  const Region* written = checked.accesses().empty() || !checked.dst().block
                              ? nullptr
                              : &checked.accesses().front().region;
  const bool is_flag = written && written->end() - written->base <= kLargestFlag;
  stream.mark_as_signal(is_flag);
  if (is_flag && written->rows == 1) expect_flag(stream, {written->base, written->width});
}

bool reads_back_guarded(const CheckedTransfer& checked) {
  if (checked.accesses().empty()) return false;
  const Access& source = checked.accesses().back();
  return source.kind == AccessKind::kRead && source.block->has(kGuarded) &&
         !checked.dst().is_device_only() && checked.dst().is != Pointee::Is::kForeign;
}

[[gnu::noinline]] void capture_transfer(Check& check, const Transfer& transfer, Stream& stream,
                                        Blocking blocking, FunctionRef<bool()> forward) {
  NodeWork work = work_of_transfer(check, transfer);
  const CapturedCall captured = capture_call(check, stream, forward);
  if (captured.ran_at_once() && work.as<Transfer>()) {
    const CheckedTransfer checked(check, *work.as<Transfer>());
    enqueue_transfer(check, checked, stream);
    HostWait(stream, wait_of_transfer(check, transfer, checked, blocking)).complete_if(true);
    complete_transfer(check, transfer, checked, stream, blocking);
  }
  captured.keep(check, std::move(work));
}

}  // namespace

Epoch enqueue_transfer(Check& check, const CheckedTransfer& checked, Stream& stream) {
  Stream* stand_in = stand_in_for(stream, checked.dst(), checked.src());
  if (stand_in) make_follow(stream, *stand_in);
  const Epoch epoch = enqueue_work(check, stream, checked.accesses());
  if (host_can_poll_destination(checked) && options().races) mark_as_pollable(checked, stream);
  if (stand_in) make_follow(*stand_in, stream);
  if (options().deep) [[unlikely]] {
    guarded_blocks().record_writes(checked.accesses());
    if (reads_back_guarded(checked))
      guarded_blocks().record_readback(checked.accesses().back(), check.origin, epoch);
  }

  return epoch;
}

void complete_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                       Stream& stream, Blocking blocking) {
  if (is_async(blocking) && checked.dst().is == Pointee::Is::kPageable && options().races) {
    watch_host_buffer(transfer.dst.address);
    add_pending_download(stream, transfer.dst.address, check.origin);
  }
  if (blocking == Blocking::kPeerSync && transfer.is_1d() && checked.dst().block) {
    make_follow(ordering().null_stream(checked.dst().block->device), stream);
  }
}

[[gnu::flatten]] void submit_transfer(Check& check, const Transfer& transfer, Stream* stream,
                                      Blocking blocking, FunctionRef<bool()> forward) {
  if (stream && stream->is_capturing()) [[unlikely]] {
    return capture_transfer(check, transfer, *stream, blocking, forward);
  }
  const CheckedTransfer checked(check, transfer);
  if (!stream || transfer.extent.empty()) [[unlikely]] {
    forward();
    return;
  }
  const Epoch epoch = enqueue_transfer(check, checked, *stream);
  if (plainly_returns_early(checked, blocking)) {
    if (!forward()) retract_work(checked.accesses(), epoch);
    return;
  }
  const HostWait wait(*stream, wait_of_transfer(check, transfer, checked, blocking));
  if (wait.complete_if(forward())) [[likely]] {
    complete_transfer(check, transfer, checked, *stream, blocking);
  } else {
    retract_work(checked.accesses(), epoch);
  }
}

}  // namespace hipcheck
