// Blocks that were never released, by the place that allocated them.
#pragma once
#include <span>

#include "validators/context/check.h"
#include "validators/host/leaks/references.h"

namespace hipcheck {

// Before any destructor or exit handler has run: what can be reached now was kept on purpose.
void search_as_exit_begins(const CallSite& site, SearchAids& aids);

// After them all. Tells what is lost from what the program kept.
void report_leaks(const CallSite& site, SearchAids& aids);

// Only what is lost, and never again. Returns the number of blocks.
size_t report_lost_so_far(const CallSite& site, SearchAids& aids);

void report_dropped(std::span<const Block> blocks);

// Lists the places that hold the most.
void report_out_of_memory(Check& check, uint64_t wanted_bytes);

}  // namespace hipcheck
