// `hipcheck explain`: says which allocation was at an address.
#pragma once
#include <span>
#include <string>

#include "report/findings/text_renderer.h"

namespace hipcheck {

// A hexadecimal number, or the runtime's whole fault message. Throws InputError.
uint64_t parse_address(std::string_view text);

// Empty if the log has no allocation.
std::string explain_address(uint64_t address, const LogView& log, Symboliser& symboliser,
                            const TextRenderer& renderer);

// Each process has its own address space, so this picks the logs whose allocations come nearest.
std::string explain_address(uint64_t address, std::span<const std::string> logs,
                            Symboliser& symboliser, const TextRenderer& renderer);

}  // namespace hipcheck
