#include "intercept/decode/symbols.h"

#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"
#include "intercept/runtime/last_error.h"
#include "validators/code/variables.h"

namespace hipcheck {
namespace {

template <auto decode, Blocking blocking>
void copy_on(Call& call, Address dst, Address src, uint64_t bytes, uint64_t offset,
             hip::CopyKind kind, Handle stream) {
  if (const auto transfer = decode(call, dst, src, bytes, offset, kind)) {
    submit(call, *transfer, stream, blocking);
  } else if (Stream* on = call.stream(stream); on && blocking == Blocking::kSync) {
    HostWait(*on, Wait::kPromised).complete_if(call.forward());
  } else {
    call.forward();
  }
  explain_bad_kind(call, kind);
  call.report_if_refused(call.status() == hip::kErrorInvalidMemcpyDirection, "kind", kind,
                         "is not a direction in which this runtime copies that symbol",
                         Rule::kWrongCopyKind, Severity::kWarning);
}

template <auto decode>
void copy(Call& call, Address dst, Address src, uint64_t bytes, uint64_t offset,
          hip::CopyKind kind) {
  copy_on<decode, Blocking::kSync>(call, dst, src, bytes, offset, kind, 0);
}

void query_symbol(Call& call, const uint64_t* result, Address symbol) {
  call.require_pointer(result, "the pointer for the answer");
  require_symbol(call, symbol);
}

// The program may pass null for the address or the size, so hipcheck queries both itself.
template <BlockKind kind>
void get_global(Call& call, const Address*, const uint64_t*, Handle module, const char* name) {
  if (!call.forward() || !name) return call.report_null_if_refused(name, "name");
  NewBlock variable{.kind = kind, .base = 0, .device = call.device()};
  InternalHipCalls()(static_cast<Api>(call.origin.api), &variable.base, &variable.size, module,
                     name);
  add_variable(call.thread, call.origin, variable, module, name);
}

}  // namespace

HIPCHECK_SYMBOL_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
