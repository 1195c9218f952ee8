// Describes blocks in words, for both live findings and reports from a log.
#pragma once
#include <string>
#include <string_view>

#include "report/log/records.h"

namespace hipcheck {

// "device allocation", "stream"
const char* noun_of(BlockKind kind);

// "a 23,040-byte pitched device allocation (pitch 512, 45 rows) on GPU 0"
std::string describe_block(const BlockRecord& block, std::string_view name);

// "is the start of <what>", "is 16 bytes into <what>", "is 4 bytes past the end of <what>"
std::string locate(uint64_t address, uint64_t base, uint64_t size, std::string_view what);

// "allocated", "registered", "created"
const char* beginning_of(const BlockRecord& block);
// "freed", "dropped"
const char* end_of(const BlockRecord& block);

}  // namespace hipcheck
