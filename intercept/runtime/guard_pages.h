// Memory between two unmapped pages, made with HIP's virtual memory API.
#pragma once
#include <optional>

#include "validators/deep/guarded_block.h"

namespace hipcheck {

// At least `bytes`. Nothing if memory is short, or if the runtime lacks the API, which is said.
std::optional<Backing> map_between_guard_pages(int device, uint64_t bytes);

// Gives back the memory, but keeps its addresses so that a stale pointer faults.
void unmap_guarded(const Backing& backing);
void free_guarded_addresses(const Backing& backing);

}  // namespace hipcheck
