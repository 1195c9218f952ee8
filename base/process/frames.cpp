#include "base/process/frames.h"

#include <unwind.h>

#include "base/process/modules.h"

namespace hipcheck {

void for_each_frame(const CallSite& site, FunctionRef<bool(const StackFrame&)> go_on) {
  bool reached = false;
  auto visit = [&](_Unwind_Context* context) {
    reached |= _Unwind_GetCFA(context) == site.stack_pointer;
    if (!reached) return true;
    // By their DWARF numbers: rbp, rbx, and r12 to r15.
    const auto value = [&](int number) { return _Unwind_GetGR(context, number); };
    return go_on({{_Unwind_GetIP(context), _Unwind_GetCFA(context), value(6)},
                  {value(6), value(3), value(12), value(13), value(14), value(15)}});
  };
  const ModuleWalk hold;  // built for glibc before 2.35, libgcc calls dl_iterate_phdr
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* visitor) {
        return (*static_cast<decltype(visit)*>(visitor))(context) ? _URC_NO_REASON
                                                                  : _URC_END_OF_STACK;
      },
      &visit);
}

}  // namespace hipcheck
