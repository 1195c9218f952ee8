// Preloaded, it prints "@called NAME" whenever the program calls an entry point of the table.
#include <dlfcn.h>

#include <cstdio>
#include <cstring>

#include "intercept/runtime/entry_point_table.h"

namespace {
int not_supported() { return 801; }
}  // namespace

extern "C" [[gnu::visibility("hidden")]] void* record(const char* name, const void* caller) {
  Dl_info module{};
  dladdr(caller, &module);
  if (!module.dli_fname || !std::strstr(module.dli_fname, "libamdhip64")) {
    dprintf(1, "\n@called %s\n", name);
  }
  void* function = dlsym(RTLD_NEXT, name);
  return function ? function : reinterpret_cast<void*>(not_supported);
}

asm(R"(
  .text
record_and_jump:
  .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
  push %\register
  .endr
  mov %r11, %rdi
  mov 56(%rsp), %rsi
  call record
  .irp register, r11, r9, r8, rcx, rdx, rsi, rdi
  pop %\register
  .endr
  jmp *%rax
)");

#define RECORD(symbol, ...)                                               \
  asm(".text; .globl " #symbol "; .type " #symbol ", @function; " #symbol \
      ":"                                                                 \
      "lea 1f(%rip), %r11; jmp record_and_jump; 1: .asciz \"" #symbol "\"");
HIPCHECK_ENTRY_POINTS(RECORD)
