// The addresses of the machine code that all tiers share.
#pragma once

#include <cstdint>

namespace siphon {

// Calls into C++ (codegen/runtime_calls.cc), which may collect and throw. The caller's rbp is its
// frame; the operands go in rsi, rdx and rcx, and the result comes back in rax (and rdx). They keep
// rbx and r12 to r15, without updating references there, and do not return if they throw.
// clang-format off
#define SIPHON_RUNTIME_CALLS(V) \
  V(Poll)                 /* At a back edge. */ \
  V(PollAtEntry)          /* (bytes that the frame needs below rsp); may throw StackOverflowError. */ \
  V(NewInstance)          /* (Class) */ \
  V(NewArray)             /* (array Class, length) */ \
  V(NewMultiArray)        /* (array Class, address of the last of the pushed lengths, their count) */ \
  V(RegisterFinalizer)    /* (object) */ \
  V(MonitorEnter)         /* (object) */ \
  V(MonitorExit)          /* (object) */ \
  V(ExitMethodLocks)      /* (whether synchronized): for a frame that is about to return. */ \
  V(IdentityHash)         /* (object) */ \
  V(SetBacktrace)         /* (throwable, a backtrace or a seed): see trace_seed.h. Never throws. */ \
  V(Throw)                /* (throwable) */ \
  V(ThrowNullPointer)     \
  V(ThrowDivisionByZero)  \
  V(ThrowIndexOutOfBounds) /* (index, length) */ \
  V(ThrowClassCast)       /* (the object's Class, the wanted Class) */ \
  V(ThrowArrayStore)      /* (the value's Class) */ \
  V(ThrowNegativeLength)  /* (length) */ \
  V(ThrowSelectionError)  /* (the receiver's Class, the resolved Method) */ \
  V(ThrowUnsafeFault)     \
  /* These resolve the operand of the calling frame's instruction; not for optimized frames. */ \
  /* All but LoadConstant take a cell, or null, in which they keep an answer that is final. */ \
  V(ResolveClass)         /* Gives the Class; for `new` initialised, for `anewarray` the array's. */ \
  V(ResolveField)         /* Gives the Field, whose class is initialised if it is static. */ \
  V(LoadConstant)         /* Gives the value. */ \
  V(SelectCallee)         /* With the arguments pushed: gives the Method to call, and the appendix. */
// clang-format on

enum class RuntimeCall : uint8_t {
#define SIPHON_RUNTIME_CALL(name) k##name,
  SIPHON_RUNTIME_CALLS(SIPHON_RUNTIME_CALL)
#undef SIPHON_RUNTIME_CALL
      kCount
};

struct Stubs {
  uintptr_t runtime_calls[static_cast<int>(RuntimeCall::kCount)];
  // As a runtime call, of the function in r11. Its first parameter is the Thread.
  uintptr_t call_runtime;
  // Jumped to with an exception pending and the anchor set.
  uintptr_t unwind;
  // Jumped to with an exception pending, rbp a Java frame, and that frame's pc on top of the stack.
  uintptr_t unwind_from_call;

  // Called with a Class in eax and one that is not in the display in ecx. Sets ZF if the first is a
  // subtype of the second. Keeps every register.
  uintptr_t is_secondary_subtype;
  // Called in place of the method when the first probe of the itable fails, with the receiver's
  // Class in eax and the resolved Method in ebx.
  uintptr_t itable_miss;
  // The same search as a subroutine: leaves in ebx what to call, which may be a stub that throws.
  uintptr_t search_itable;
  // Called with a Class in eax and a TypeProfile whose first it is not in ecx. Keeps all but ecx.
  uintptr_t record_type;
  // Called as System.arraycopy's entry would be, but with the five arguments in edi, esi, edx, ecx
  // and r8d. Gives 1 in eax if it copied, or 0 if the runtime must: it never collects or throws.
  // Clobbers the registers that C does.
  uintptr_t try_array_copy;
  // xmm0 = xmm0 % xmm1, as doubles; exact for widened floats too. Clobbers the registers that C
  // does.
  uintptr_t remainder;

  // For an operand that was unresolved when its instruction was compiled. They take in esi a cell
  // of the site's own, and are the runtime calls of the same name until those have filled the cell.
  uintptr_t resolve_class_late, resolve_field_late, select_callee_late;
  uintptr_t baseline_is_hot;  // The runtime call of BaselineCodeIsHot.

  uintptr_t call_from_vm;
  uintptr_t call_from_vm_return;
  uintptr_t native_entry;
  uintptr_t native_return;
  uintptr_t abstract_entry;
  uintptr_t replaced_entry;  // Passes the call on to the current version of a redefined class.
  // The entries of Continuation.enterSpecial, Continuation.doYield and Object.wait0.
  uintptr_t enter_continuation, yield_continuation, wait_unmounted;
  // Return addresses: of a continuation's first frame, of one whose caller is in a chunk, and of a
  // stub whose continuation has been frozen, with the fp of enterSpecial in the anchor.
  uintptr_t continuation_return, return_to_frozen, leave_continuation;
  uintptr_t intrinsics_start, intrinsics_end;

  uintptr_t interpreter_start, interpreter_end;
  uintptr_t interpreter_entry, interpreter_synchronized_entry;
  // Runs the instruction at the frame's bytecode pointer; the whole operand stack is in memory.
  uintptr_t interpreter_resume;
  uintptr_t interpreter_catch;  // The same, with one more operand in rax.
  // The return address of an interpreter frame at an invoke instruction: by whether that is 5 bytes
  // long, and by the slots of its result.
  uintptr_t interpreter_return[2][3];
  uintptr_t interpreter_null_fault;

  uintptr_t operator[](RuntimeCall call) const { return runtime_calls[static_cast<int>(call)]; }
};
extern Stubs stubs;

}  // namespace siphon
