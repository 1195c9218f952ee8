// A transfer on a stream, and what the host has waited for once the call returns.
#pragma once
#include "validators/checks/transfers/checked_transfer.h"
#include "validators/submit/waits.h"

namespace hipcheck {

// Checks the transfer and its races, forwards it, and records the outcome. `stream` is null if the
// call's stream is bad.
void submit_transfer(Check& check, const Transfer& transfer, Stream* stream, Blocking blocking,
                     FunctionRef<bool()> forward);

// The steps of that before and after forwarding, for a call that carries several transfers.
Epoch enqueue_transfer(Check& check, const CheckedTransfer& checked, Stream& stream);
void complete_transfer(Check& check, const Transfer& transfer, const CheckedTransfer& checked,
                       Stream& stream, Blocking blocking);

}  // namespace hipcheck
