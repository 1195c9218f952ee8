// Memory between two unmapped pages, made with HIP's virtual memory API.
#pragma once
#include <optional>

#include "validators/deep/guarded_block.h"

namespace hipcheck {

// Maps at least `bytes`. Returns nothing if memory is short, or, with a remark, if the runtime
// lacks the API.
std::optional<Backing> map_between_guard_pages(int device, uint64_t bytes);

// Frees the memory but keeps its addresses reserved, so that a stale pointer faults.
void unmap_guarded(const Backing& backing);
void free_guarded_addresses(const Backing& backing);

}  // namespace hipcheck
