#include "validators/kernels/catalog/variables.h"

#include <fmt/core.h>

#include "report/support/words.h"
#include "validators/kernels/catalog/handle_table.h"
#include "validators/kernels/catalog/modules.h"
#include "validators/memory/place.h"
#include "validators/registry/block_text.h"

namespace hipcheck {
namespace {

struct Symbols {
  HandleTable blocks;
  SpinLock adding;
};

uint64_t pack(Block block) { return static_cast<uint64_t>(block->serial) << 32 | block.id(); }

Block variable_at(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() && block->base == address && block->has(kVariable) ? block
                                                                                      : Block();
}

}  // namespace

Block add_variable(ThreadState& thread, const Origin& origin, NewBlock variable, uint64_t module,
                   const std::string& name) {
  if (variable.base == 0 || variable.size == 0) return {};
  const std::lock_guard hold(per_process<Symbols>().adding);
  if (const Block known = variable_at(variable.base)) return known;
  variable.flags = kVariable | kLeakIgnored;
  variable.name = intern_text(name);
  modules().add_member(module, variable.base, name);
  return registry().add(thread, origin, variable);
}

void add_managed_variables() {
  for (const ManagedVariable& variable : modules().take_placed_managed()) {
    add_variable(thread_state(), {},
                 {.kind = BlockKind::kManaged, .base = *variable.address, .size = variable.size},
                 variable.module, variable.name);
  }
}

void release_variable(uint64_t address, FunctionRef<Origin()> origin) {
  if (const Block block = variable_at(address)) registry().release(thread_state(), block, origin());
}

Block find_symbol(uint64_t shadow, int device) {
  const uint64_t packed = per_process<Symbols>().blocks.find(key_on_device(shadow, device));
  const Block block(static_cast<BlockId>(packed));
  return block && block->is_live() && pack(block) == packed ? block : Block();
}

void remember_symbol(uint64_t shadow, int device, Block block) {
  per_process<Symbols>().blocks.set(key_on_device(shadow, device), pack(block));
}

void report_unknown_symbol(Check& check, uint64_t symbol) {
  check.report(Rule::kUnknownSymbol, [&](Finding& finding) {
    finding.message =
        fmt::format("symbol ({}) is not a __device__ or __constant__ variable", hex(symbol));
    if (const Block block = registry().find(symbol); block && block->is_live()) {
      finding.details = {{"symbol", locate(symbol, *block)},
                         {"fix", "this is an address already: give it to hipMemcpy"}};
      return;
    }
    add_host_location(finding, check, "symbol", symbol,
                      find_host_buffer(symbol, 0, false, check.site));
    finding.details.push_back(
        {"fix", "pass HIP_SYMBOL(variable): no string, cast or element of it"});
  });
}

}  // namespace hipcheck
