// What optimized code knows of a throwable's stack trace and message without making them.
//
// The callers of a frame stay the same all its life. So a trace that begins in a frame can be made
// at any later time in that frame, from the activations that were inlined at its place of birth.
// These and the operands of the message are a seed. It is a long[]; or, if an operand is a class,
// an Object[] of that long[] and the mirror that keeps the class loaded. Escape analysis treats it
// as any small array, and no seed is ever left in an object that a program can reach.
#pragma once

#include <string>

#include "thread/handles.h"

namespace siphon {

// Which check of an instruction has failed, with the operands of its message.
enum class FailedCheck : uint8_t {
  kNone,  // The program made the throwable.
  kNull,
  kDivisor,
  kIndex,   // (index, length)
  kCast,    // (the object's Class, the wanted Class)
  kStore,   // (the value's Class)
  kLength,  // (length)
};

CoreClass ExceptionFor(FailedCheck check);
// Empty if there is none.
std::string MessageFor(FailedCheck check, int32_t first, int32_t second);
Thrown ThrowFailedCheck(Thread& self, FailedCheck check, int32_t first, int32_t second);

// The elements of the long[].
struct TraceSeed {
  static constexpr int kCheck = 0;
  static constexpr int kOperands = 1;  // Two.
  static constexpr int kFrames = 3;    // The innermost first.

  static int64_t Frame(const Method& method, int bci) {
    return static_cast<int64_t>(uint64_t{Address32(&method)} << 32 | static_cast<uint32_t>(bci));
  }
};

// Sets Throwable.backtrace to `value`, unless that is a seed which was made in the frame at `fp` of
// this thread. Then it makes the trace and the message. It never throws.
void SetOrGrowBacktrace(Thread& self, Handle<> throwable, Ref<> value, uintptr_t fp);

}  // namespace siphon
