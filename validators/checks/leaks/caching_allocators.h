#pragma once

namespace hipcheck {

// Adds a remark for each loaded framework whose caching allocator hides blocks from hipcheck, with
// the way to turn it off.
void remark_on_caching_allocators();

}  // namespace hipcheck
