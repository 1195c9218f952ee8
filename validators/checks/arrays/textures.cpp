#include "validators/checks/arrays/textures.h"

#include <fmt/core.h>

#include "validators/context/block_findings.h"
#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct TextureMemory {
  BlockRef block;
};

BlockRef& backing_of(Block object) { return state_of<TextureMemory>(object).block; }

}  // namespace

void set_backing(Block object, Block memory) {
  // Mappings are not tracked: the program may map other memory at the same addresses later.
  backing_of(object) = BlockRef(memory && memory->kind != BlockKind::kMapping ? memory : Block());
}

bool check_texture_argument(Check& check, const char* label, uint64_t value) {
  const Block object = registry().find_handle(value);
  if (!object || (object->kind != BlockKind::kTexture && object->kind != BlockKind::kSurface)) {
    return false;
  }
  if (!object->is_live()) {
    // These handles are device addresses, which the runtime may since have reused for memory.
    if (check.runtime.knows_memory(value)) return false;
    check.report(Rule::kStaleHandle, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} is {} that was destroyed", label, describe(*object));
      add_provenance(finding, *object);
    });
    return true;
  }
  const BlockRef backing = backing_of(object);
  const Block memory = backing.get();
  if (backing.id == 0 || (memory && memory->is_live())) return true;
  const auto explain = [&](Finding& finding) {
    finding.message = fmt::format("{} is {} whose memory was freed", label, describe(*object));
    if (memory) {
      finding.details.push_back({"memory", "was " + describe(*memory)});
      add_provenance(finding, *memory);
    }
    add_provenance(finding, *object);
  };
  check.report(Rule::kTextureBackingFreed, Severity::kWarning, explain, object->allocated_at);
  return true;
}

}  // namespace hipcheck
