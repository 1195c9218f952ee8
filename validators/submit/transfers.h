// A transfer on a stream, and what the host has waited for once the call returns.
#pragma once
#include "validators/checks/transfers/checked_transfer.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

enum class Blocking : uint8_t {
  kAsync,
  kSync,  // by its name; the runtime returns early from some of these
  kPeer,  // hipMemcpyPeer
};

// Checks the transfer and its races, forwards it, and records the outcome. `stream` is null if the
// call's stream is bad.
void submit_transfer(Check& check, const Transfer& transfer, Stream* stream, Blocking blocking,
                     FunctionRef<bool()> forward);

// Whether the runtime returns from a synchronous fill at this address before it is done.
bool fill_returns_early(Check& check, Block block, uint64_t address);

// The two halves of that, for a call that carries several transfers.
Epoch enqueue_transfer(Check& check, const CheckedTransfer& checked, Stream& stream);
void complete_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                       Stream& stream, Blocking blocking);

}  // namespace hipcheck
