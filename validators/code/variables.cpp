#include "validators/code/variables.h"

#include <fmt/core.h>

#include "base/handle_table.h"
#include "validators/code/gpu_modules.h"

namespace hipcheck {
namespace {

struct Symbols {
  HandleTable blocks;
  SpinLock adding;
};

uint64_t pack(Block block) { return static_cast<uint64_t>(block->serial) << 32 | block.id(); }

}  // namespace

Block variable_at(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() && block->base == address && block->has(kVariable) ? block
                                                                                      : Block();
}

Block add_variable(RegistryThread& thread, const Origin& origin, NewBlock variable, uint64_t module,
                   const std::string& name) {
  if (variable.base == 0 || variable.size == 0) return {};
  const std::lock_guard hold(per_process<Symbols>().adding);
  if (const Block known = variable_at(variable.base)) return known;
  variable.flags = kVariable | kLeakIgnored;
  variable.name = intern_text(name);
  gpu_modules().add_member(module, variable.base, name);
  return registry().add(thread, origin, variable);
}

void add_managed_variables(RegistryThread& thread) {
  for (const ManagedVariable& variable : gpu_modules().take_placed_managed()) {
    add_variable(thread, {},
                 {.kind = BlockKind::kManaged, .base = *variable.address, .size = variable.size},
                 variable.module, variable.name);
  }
}

Block find_symbol(uint64_t shadow, int device) {
  const uint64_t packed = per_process<Symbols>().blocks.find(key_on_device(shadow, device));
  const Block block(static_cast<BlockId>(packed));
  return block && block->is_live() && pack(block) == packed ? block : Block();
}

void remember_symbol(uint64_t shadow, int device, Block block) {
  per_process<Symbols>().blocks.set(key_on_device(shadow, device), pack(block));
}

}  // namespace hipcheck
