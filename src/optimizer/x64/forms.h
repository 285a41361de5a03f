// The instructions of the low code. Each is one instruction of x86 or a fixed sequence, and its
// node says which of a family. Emitter has a function for each.
#pragma once

#include <cstdint>

namespace siphon::optimizer {

// Each comment gives the operands. A `test` is two, which Selector::AddTest describes.
// clang-format off
#define SIPHON_FORMS(V) \
  V(Nothing)        /* (any): it only keeps the value alive. */ \
  V(Lea)            /* (memory) */ \
  V(Binary)         /* (any, any), of integers. */ \
  V(MulByConstant)  /* (any, immediate) */ \
  V(ZeroExtend)     /* (any, immediate): the And of a mask of 8, 16 or 32 bits. */ \
  V(Shift)          /* (any, count) */ \
  V(Divide)         /* (any, register); also the upper half of a product. */ \
  V(Unary)          /* (integer) */ \
  V(RealBinary)     /* (register, any) */ \
  V(MultiplyAdd)    /* (addend, register, any) */ \
  V(RealExtreme)    /* (any, register) */ \
  V(RealUnary)      /* (register) */ \
  V(Convert)        /* (value) */ \
  V(Compare)        /* (register, any) */ \
  V(Select)         /* (test, if true, if false) */ \
  V(Load)           /* (memory) */ \
  V(Store)          /* (memory, value) */ \
  V(Update)         /* (memory, value): the store of a Binary of what was there. */ \
  V(Atomic)         /* (memory, any[, register]) */ \
  V(Fence) \
  V(Allocate)       /* ([length]) */ \
  V(Monitor)        /* (object, temp, temp) */ \
  V(CopyShort)      /* (source, index, target, index, length[, temp]) */ \
  V(Vector)         /* (the node's inputs) */ \
  V(Check)          /* (test): it deoptimizes unless the condition holds. */ \
  V(Poll) \
  V(ReserveSlots)   /* (immediate): for the arguments that go in registers. */ \
  V(Push)           /* (any) */ \
  V(Call)           /* (fixed registers), with any other arguments pushed. */ \
  V(CallJava)       /* The same, through the register entry. */ \
  V(CallLeaf)       /* The same. */ \
  V(CallNative)     /* (one for each argument) */ \
  V(Result) \
  V(Goto) \
  V(Branch)         /* (test) */ \
  V(Switch)         /* (index, temp) */ \
  V(Return)         /* ([any]) */ \
  V(Deoptimize) \
  V(Unreachable)
// clang-format on

enum class Form : uint8_t {
#define SIPHON_FORM(name) k##name,
  SIPHON_FORMS(SIPHON_FORM)
#undef SIPHON_FORM
};

}  // namespace siphon::optimizer
