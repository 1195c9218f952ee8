// Keys for deduplicating findings, from the strictest to the loosest.
#pragma once

#include <string>

#include "report/findings/resolved.h"

namespace hipcheck {

// Equal in every process that runs the same code, wherever that was loaded. Needs no symbols.
std::string code_identity(const EventRecord& event, const LogView& log);

// Equal for stacks that differ only in machine code, as when a compiler has unrolled a loop.
uint64_t source_hash(const Stack& stack);

// Equal for findings with the same message and source lines. Empty for a leak, because merging
// would falsify the totals in its message.
std::string source_identity(const ResolvedFinding& finding);

// Equal from one version of a program to the next: it depends on the rule, the call and the names
// of the nearest functions, and not on lines or paths. Baselines store it.
std::string fingerprint(const ResolvedFinding& finding);

}  // namespace hipcheck
