#include "report/formats/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/pages.h"
#include "base/text.h"
#include "base/words.h"
#include "report/findings/block_words.h"
#include "report/formats/formats.h"
#include "report/postmortem/log_file.h"

namespace hipcheck {
namespace {

constexpr size_t kMostBlocks = 8;
constexpr size_t kMostProcesses = 8;
constexpr size_t kMostThreads = 4;
constexpr size_t kMostCalls = 8;

bool is_page(uint64_t address) { return address % kPageSize == 0; }

// 0 if the block contains the address. The driver reports only the page of a fault, so a
// page-aligned address stands for its whole page.
uint64_t distance_from(const BlockRecord& block, uint64_t address) {
  return block.distance_from(address, is_page(address) ? kPageSize : 1);
}

// The blocks at the address, latest first; or else the nearest block on each side.
std::vector<const BlockRecord*> blocks_around(uint64_t address, const LogView& log) {
  const auto rank = [&](const BlockRecord* block) {
    return std::tuple(distance_from(*block, address), !block->contains(address), !block->is_live(),
                      ~block->freed_ms, ~block->serial);
  };
  std::vector<const BlockRecord*> found;
  std::array<const BlockRecord*, 2> nearest{};
  log.for_each_block([&](const BlockRecord& block) {
    if (!is_address_range(block)) return;
    const BlockRecord*& on_this_side = nearest[block.base > address];
    if (distance_from(block, address) == 0) {
      found.push_back(&block);
    } else if (!on_this_side || rank(&block) < rank(on_this_side)) {
      on_this_side = &block;
    }
  });
  if (std::ranges::none_of(found, [&](auto* block) { return block->contains(address); })) {
    std::ranges::remove_copy(nearest, std::back_inserter(found), nullptr);
  }
  std::ranges::sort(found, {}, rank);
  found.resize(std::min(found.size(), kMostBlocks));
  return found;
}

}  // namespace

uint64_t parse_address(std::string_view text) {
  constexpr std::string_view kInMessage = "on address ";
  std::string_view digits = trimmed(text);
  if (const size_t found = digits.find(kInMessage); found != std::string_view::npos) {
    digits.remove_prefix(found + kInMessage.size());
    digits = digits.substr(0, digits.find(' '));
  }
  if (digits.ends_with('.') || digits.ends_with(',')) digits.remove_suffix(1);
  if (digits == "(nil)") return 0;
  if (same_name(digits.substr(0, 2), "0x")) digits.remove_prefix(2);
  if (const auto address = whole_number(digits, 16)) return *address;
  throw InputError(fmt::format("'{}' is not an address, such as 0x7f00c0de0000", text));
}

std::string explain_address(uint64_t address, const LogView& log, Symboliser& symboliser,
                            const TextRenderer& renderer) {
  const std::vector<const BlockRecord*> blocks = blocks_around(address, log);
  if (blocks.empty()) return "";
  const Process process = describe_process(log, "");
  std::string text =
      fmt::format("=={}== {} in {}\n", process.pid, hex(address), printable(process.title()));
  if (address < kPageSize) text += "  is null, or a small offset from null\n";
  if (!blocks[0]->contains(address)) text += "  is in no allocation that the log holds\n";
  if (is_page(address)) text += "  starts a page; a fault may have been anywhere in that page\n";
  for (const BlockRecord* block : blocks) {
    const Allocation allocation = describe_allocation(*block, log, symboliser);
    text +=
        fmt::format("  {} at {}, {}\n",
                    locate(address, block->base, block->size, printable(allocation.description)),
                    hex(allocation.base), allocation.live ? "still live" : "no longer live");
    for (const RelatedStack& place : allocation.places) text += renderer.place(place);
  }
  if (process.finished) return text;
  for (const ThreadHistory& thread : read_threads(log, symboliser, kMostThreads)) {
    text += calls_text(thread, kMostCalls, renderer);
  }
  return text;
}

std::string explain_address(uint64_t address, std::span<const std::string> logs,
                            Symboliser& symboliser, const TextRenderer& renderer) {
  std::vector<std::tuple<uint64_t, bool, std::string>> ranked;
  for (const std::string& path : logs) {
    const LogFile log(path);
    for (const BlockRecord* nearest : blocks_around(address, log.view())) {
      ranked.emplace_back(distance_from(*nearest, address), log.view().header().finished, path);
      break;
    }
  }
  std::ranges::sort(ranked);
  std::string text;
  for (size_t i = 0; i < std::min(ranked.size(), kMostProcesses); ++i) {
    const auto& [distance, finished, path] = ranked[i];
    // A process that died is worth a look even if another's allocations come nearer.
    if (finished && distance > std::get<0>(ranked[0])) continue;
    text += explain_address(address, LogFile(path).view(), symboliser, renderer);
  }
  return text;
}

}  // namespace hipcheck
