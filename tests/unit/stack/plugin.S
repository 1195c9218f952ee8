// void call_back(void (*callback)(void)), with a frame of FRAME_BYTES. Built twice, so that two
// libraries have the same return address and different rules for it.
  .text
  .globl call_back
  .type call_back, @function
call_back:
  .cfi_startproc
  sub $FRAME_BYTES, %rsp
  .cfi_adjust_cfa_offset FRAME_BYTES
  call *%rdi
  add $FRAME_BYTES, %rsp
  .cfi_adjust_cfa_offset -FRAME_BYTES
  ret
  .cfi_endproc
  .size call_back, . - call_back

  .section .note.GNU-stack, "", @progbits
