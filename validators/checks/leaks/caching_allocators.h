#pragma once

namespace hipcheck {

// Tells the summary of each loaded framework that hides its blocks from hipcheck, and how to stop
// it.
void remark_on_caching_allocators();

}  // namespace hipcheck
