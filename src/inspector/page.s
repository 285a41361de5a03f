# The built page, as a C string.
  .section .rodata
  .globl kInspectorPage
kInspectorPage:
  .incbin "page.html"
  .byte 0
  .section .note.GNU-stack, "", @progbits
