#include "intercept/decode/symbols.h"

#include "intercept/decode/transfers.h"
#include "intercept/runtime/last_error.h"
#include "validators/code/gpu_modules.h"
#include "validators/code/variables.h"

namespace hipcheck {
namespace {

Block ask_for_symbol(Call& call, Address symbol) {
  NewBlock variable{.kind = BlockKind::kSymbol, .base = 0, .device = call.device()};
  if (InternalHipCalls()(Api::hipGetSymbolAddress, &variable.base, symbol) ==
      hip::kErrorInvalidSymbol) {
    report_unknown_symbol(call, symbol);
  }
  const auto member = gpu_modules().find(symbol);
  if (!member || !variable.base) return {};
  InternalHipCalls()(Api::hipGetSymbolSize, &variable.size, symbol);
  const Block block = add_variable(call.thread, {}, variable, member->module, member->name);
  if (block) remember_symbol(symbol, call.device(), block);
  return block;
}

std::optional<Transfer> with_symbol(Call& call, Transfer transfer, Endpoint Transfer::* end,
                                    uint64_t offset) {
  static constexpr EndpointNames kSymbol{"symbol"};
  const Block block = require_symbol(call, (transfer.*end).address);
  if (!block) return std::nullopt;
  transfer.*end = {.names = &kSymbol, .address = block->base, .origin = {offset}};
  return transfer;
}

}  // namespace

Block require_symbol(Call& call, Address symbol) {
  const Block known = find_symbol(symbol, call.device());
  return known ? known : ask_for_symbol(call, symbol);
}

std::optional<Transfer> decode_copy_to_symbol(Call& call, Address symbol, Address src,
                                              uint64_t bytes, uint64_t offset, hip::CopyKind kind) {
  return with_symbol(call, copy_1d(symbol, src, bytes, kind), &Transfer::dst, offset);
}

std::optional<Transfer> decode_copy_from_symbol(Call& call, Address dst, Address symbol,
                                                uint64_t bytes, uint64_t offset,
                                                hip::CopyKind kind) {
  return with_symbol(call, copy_1d(dst, symbol, bytes, kind), &Transfer::src, offset);
}

}  // namespace hipcheck
