// Asynchronous copies into pageable memory that the program has not waited for. Runtimes through
// 6.4 finish them before returning; later ones, and CUDA's, need not.
#pragma once
#include <optional>

#include "base/address_range.h"
#include "validators/ordering/ordering.h"
#include "validators/ordering/vector_clock.h"
#include "validators/registry/origin.h"

namespace hipcheck {

struct PendingDownload {
  Epoch epoch;
  Origin origin;
};

void add_pending_download(Stream& stream, uint64_t address, const Origin& origin);
std::optional<PendingDownload> take_pending_download(AddressRange range);

}  // namespace hipcheck
