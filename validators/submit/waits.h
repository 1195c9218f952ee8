// Which calls make the host wait, and for what. tests/e2e/waits.cpp measures all of this on each
// runtime. Only a wait that HIP's documentation gives counts as promised.
#pragma once
#include "validators/checks/transfers/checked_transfer.h"
#include "validators/ordering/host_wait.h"

namespace hipcheck {

// What a copy or fill is by its name. The runtime does not always agree.
enum class Blocking : uint8_t { kAsync, kSync, kPeerAsync, kPeerSync };

constexpr bool is_async(Blocking blocking) {
  return blocking == Blocking::kAsync || blocking == Blocking::kPeerAsync;
}

// The commonest case of wait_of_transfer, in which there is no wait.
inline bool plainly_returns_early(const CheckedTransfer& checked, Blocking blocking) {
  return blocking == Blocking::kAsync && checked.dst().is_device_only() &&
         checked.src().is != Pointee::Is::kPageable;
}

// How the call waits for its stream.
Wait wait_of_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                      Blocking blocking);

// Whether the runtime returns from a synchronous fill at this address before it is done.
bool fill_returns_early(Check& check, Block block, uint64_t address);

// `is_default` says that the stream was named by handle 0.
HostWait wait_of_stream_query(Check& check, Stream& stream, bool is_default);

// For a call that frees, unregisters, unmaps or destroys such a block on `device`. `of_free` is
// the wait that counts for ordinary memory.
HostWait wait_of_release(Check& check, BlockKind kind, int device,
                         Wait of_free = Wait::kIncidental);

}  // namespace hipcheck
