// Blocks that were never released, by the place that allocated them.
#pragma once
#include <span>

#include "validators/call/check.h"

namespace hipcheck {

// Tells what is lost from what the program still holds. Makes no HIP call.
void report_leaks(const CallSite& site);

// Only what is lost, and never again. Returns the number of blocks.
size_t report_lost_so_far(const CallSite& site);

void report_dropped(std::span<const Block> blocks);

// Lists the places that hold the most.
void report_out_of_memory(Check& check, uint64_t wanted_bytes);

}  // namespace hipcheck
