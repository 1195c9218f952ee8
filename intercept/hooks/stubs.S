// Stubs that tail-call their target, because it needs the caller's own return address.

#define FUNCTION(name) .globl name; .type name, @function; name: .cfi_startproc; endbr64
#define END(name) .cfi_endproc; .size name, . - name
#define PUSH(register) push register; .cfi_adjust_cfa_offset 8
#define POP(register) pop register; .cfi_adjust_cfa_offset -8

  .text

// glibc scopes RTLD_NEXT and RTLD_DEFAULT by the return address. See hipcheck_route_dlsym.
FUNCTION(dlsym)
  mov (%rsp), %rdx
  PUSH(%rdi)
  PUSH(%rsi)
  PUSH(%rdx)  // aligns the stack
  call hipcheck_route_dlsym
  POP(%rcx)
  POP(%rsi)
  POP(%rdi)
  test %rdx, %rdx
  jz 1f
  jmp *%rdx
1:
  ret
END(dlsym)

// Reached from an exported name, with its ApiId in r11 and its wrapper in r10. See
// hipcheck_route_call. No wrapped entry point takes a floating-point argument, so xmm registers are
// not saved.
  .hidden hipcheck_route_by_caller
FUNCTION(hipcheck_route_by_caller)
  mov (%rsp), %rax
  PUSH(%rdi)
  PUSH(%rsi)
  PUSH(%rdx)
  PUSH(%rcx)
  PUSH(%r8)
  PUSH(%r9)
  PUSH(%rax)  // aligns the stack
  mov %r11d, %edi
  mov %r10, %rsi
  mov %rax, %rdx
  call hipcheck_route_call
  POP(%r11)
  POP(%r9)
  POP(%r8)
  POP(%rcx)
  POP(%rdx)
  POP(%rsi)
  POP(%rdi)
  jmp *%rax
END(hipcheck_route_by_caller)

  .section .note.GNU-stack, "", @progbits
