#include "report/findings/block_words.h"

#include <fmt/core.h>

#include <array>

#include "base/words.h"
#include "report/symbols/names.h"

namespace hipcheck {
namespace {

constexpr std::array kNouns = {"device allocation",
                               "pinned host allocation",
                               "managed allocation",
                               "registered host range",
                               "stream-ordered allocation",
                               "graph allocation",
                               "device variable",
                               "mapping",
                               "IPC mapping",
                               "external buffer",
                               "device view",
                               "sub-allocation",
                               "address reservation",
                               "array",
                               "mipmapped array",
                               "physical allocation",
                               "texture object",
                               "surface object",
                               "memory pool",
                               "external memory object",
                               "graphics resource",
                               "stream",
                               "event",
                               "executable graph"};
static_assert(kNouns.size() == static_cast<size_t>(BlockKind::kGraphExec) + 1);

bool has_device(const BlockRecord& block) {
  return block.device >= 0 && block.kind != BlockKind::kPinned &&
         block.kind != BlockKind::kRegistered && block.kind != BlockKind::kReservation;
}

}  // namespace

const char* noun_of(BlockKind kind) {
  return static_cast<size_t>(kind) < kNouns.size() ? kNouns[static_cast<size_t>(kind)] : "object";
}

std::string describe_block(const BlockRecord& block, std::string_view name) {
  std::string text = block.size ? grouped(block.size) + "-byte " : "";
  if (block.pitch) text += "pitched ";
  text += noun_of(block.kind);
  if (!name.empty()) text += fmt::format(" '{}'", demangled(std::string(name)));
  if (block.pitch) {
    text += fmt::format(" (pitch {}, {})", grouped(block.pitch),
                        counted(block.size / block.pitch, "row"));
  }
  if (has_device(block)) text += fmt::format(" on GPU {}", block.device);
  return with_article(text);
}

std::string locate(uint64_t address, uint64_t base, uint64_t size, std::string_view what) {
  if (address == base) return fmt::format("is the start of {}", what);
  if (address < base) return fmt::format("is {} before {}", bytes_text(base - address), what);
  const uint64_t offset = address - base;
  if (offset < size) return fmt::format("is {} into {}", bytes_text(offset), what);
  if (offset == size) return fmt::format("is the end of {}", what);
  return fmt::format("is {} past the end of {}", bytes_text(offset - size), what);
}

const char* beginning_of(const BlockRecord& block) {
  if (block.kind == BlockKind::kRegistered) return "registered";
  return is_handle(block.kind) && block.size == 0 ? "created" : "allocated";
}

const char* end_of(const BlockRecord& block) {
  return block.state == BlockState::kDroppedByReset ? "dropped" : "freed";
}

}  // namespace hipcheck
