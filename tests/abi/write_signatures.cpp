// Writes how one runtime's headers declare each entry point, as constants for decoders.h.
// Usage: write_signatures NAMESPACE FILE
#include <hip/hip_version.h>
#include <stdbool.h>  // now, while it still sees C++

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tests/abi/signature.h"
#include ENTRY_POINT_TABLE_HEADER

// Read as C, the headers have no overloads, so that each name has one type.
#pragma push_macro("__cplusplus")
#pragma GCC diagnostic ignored "-Wbuiltin-macro-redefined"
#undef __cplusplus
#define wchar_t c_wchar_t              // clang's stddef.h declares it for C
#define HIP_INCLUDE_HIP_HIP_RUNTIME_H  // the device side, which hip_ext.h does not need
#include <hip/hip_runtime_api.h>
// These rely on the one above.
#undef HIP_PUBLIC_API
#undef HIP_DEPRECATED
#define HIP_PUBLIC_API  // both are misplaced in HIP 6, which GCC remarks on
#define HIP_DEPRECATED(why)
#include <hip/hip_ext.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/amd_detail/amd_hip_gl_interop.h>
#include <hip/hip_deprecated.h>
// Has a type t_NAME for the calls that only the compiler makes.
#include <hip/amd_detail/hip_api_trace.hpp>

#include "intercept/runtime/entry_point_table.h"
#endif
#undef wchar_t
#pragma pop_macro("__cplusplus")

// NOLINTBEGIN(readability-identifier-naming): the symbols' own names
// `::name` is found here only if the headers do not declare it.
namespace undeclared {
#define DECLARE(symbol, ...) \
  std::nullptr_t symbol{};   \
  using t_##symbol = std::nullptr_t;
HIPCHECK_ENTRY_POINTS(DECLARE)
}  // namespace undeclared
using namespace undeclared;

// Entry points with C++ names.
decltype(::hipCreateSurfaceObject) _Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc;
decltype(::hipDestroySurfaceObject) _Z23hipDestroySurfaceObjectP13__hip_surface;
decltype(::hipExtModuleLaunchKernel)
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j;
decltype(::hipHccModuleLaunchKernel)
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_;
// Its header cannot be read as C. The name spells out the parameters.
void _ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv(uintptr_t, const dim3&,
                                                                         const dim3&, unsigned,
                                                                         hipStream_t, void**);
// NOLINTEND(readability-identifier-naming)

namespace hipcheck::abi_test {
namespace {

template <class Function, class Traced>
Signature declared_as() {
  if constexpr (std::is_function_v<Function>) {
    return signature_of(static_cast<Function*>(nullptr));
  } else if constexpr (std::is_pointer_v<Traced>) {
    return signature_of(Traced{});
  } else {
    return {};
  }
}

void write(FILE* out, Value value) {
  std::fprintf(out, "{Kind{%d}, %zu}, ", static_cast<int>(value.kind), value.size);
}

void write(FILE* out, const char* symbol, const Signature& signature) {
  std::fprintf(out, "constexpr Signature of_%s{%s, ", symbol,
               signature.is_declared ? "true" : "false");
  write(out, signature.result);
  std::fprintf(out, "%zu, {", signature.count);
  for (size_t i = 0; i < signature.count; ++i) write(out, signature.parameters[i]);
  std::fputs("}};\n", out);
}

}  // namespace
}  // namespace hipcheck::abi_test

int main(int argc, char** argv) {
  using namespace hipcheck::abi_test;
  FILE* out = argc == 3 ? std::fopen(argv[2], "w") : nullptr;
  if (!out) return 1;
  std::fprintf(out, "namespace hipcheck::abi_test::%s {\n", argv[1]);
#define WRITE(symbol, ...) write(out, #symbol, declared_as<decltype(::symbol), ::t_##symbol>());
  HIPCHECK_ENTRY_POINTS(WRITE)
  // Otherwise a change that hid the declarations would pass every decoder.
  std::fputs("static_assert(of_hipMalloc.is_declared && of_hipMemcpy_spt.is_declared);\n}\n", out);
  return std::fclose(out) != 0;
}
