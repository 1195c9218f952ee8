// Leak reports, grouped by allocation stack.
#pragma once
#include <span>

#include "validators/context/check.h"
#include "validators/host/leaks/references.h"

namespace hipcheck {

// Scans before destructors and exit handlers run: a block reachable now was kept on purpose.
void scan_before_exit_handlers(const CallSite& site, LeakScanSupport& support);

// Call after destructors and exit handlers. Reports lost and still reachable blocks separately.
void report_leaks(const CallSite& site, LeakScanSupport& support);

// A leak check during the run. Reports only lost blocks, each once, and returns their number.
size_t report_lost_so_far(const CallSite& site, LeakScanSupport& support);

void report_dropped(std::span<const Block> blocks);

// Lists the allocation stacks that hold the most memory.
void report_out_of_memory(Check& check, uint64_t wanted_bytes);

}  // namespace hipcheck
