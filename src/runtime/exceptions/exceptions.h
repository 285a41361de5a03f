// Throwing, beyond Thread::Throw, and stack traces.
#pragma once

#include <string>
#include <vector>

#include "thread/exhausted.h"
#include "thread/handles.h"

namespace siphon {

// For ThreadSupport. Others call Thread::Throw and Thread::ThrowStackOverflow.
Thrown ThrowCoreClass(Thread& self, CoreClass type, const char* message);
Thrown ThrowStackOverflowError(Thread& self);

// Replaces the pending exception with a new one that has it as its cause. `message` may be null.
Thrown ThrowWithCause(Thread& self, CoreClass type, const char* message);
Thrown ThrowNew(Thread& self, Class* type, const char* message);
bool IsPending(const Thread& self, CoreClass type);

Thrown ThrowClassCast(Thread& self, const Class* actual, const Class* wanted);
Thrown ThrowIndexOutOfBounds(Thread& self, int32_t index, int32_t length);
Thrown ThrowArrayStore(Thread& self, const Class* stored);

// Needs no free memory.
Thrown ThrowOutOfMemory(Thread& self, Exhausted area);
// Once the library can run the constructors.
ThrowOr<void> PreallocateErrors(Thread& self);

struct TraceFrame {
  Method* method;
  int bci;
};
// Records the stack in the throwable, and keeps its classes loaded. It never throws.
void FillInStackTrace(Thread& self, Handle<> throwable);
// `backtrace` is the value of Throwable.backtrace.
std::vector<TraceFrame> ReadBacktrace(Ref<> backtrace);
// Whether the newest frame was left out as hidden, so that the first one did not raise it.
bool BacktraceHidesTopFrame(Ref<> backtrace);
ThrowOr<void> FillStackTraceElement(Thread& self, Handle<> element, TraceFrame frame);
ThrowOr<Ref<ObjectArray>> NewStackTrace(Thread& self, std::span<const TraceFrame> frames);
// "java.lang.Thread.run(Thread.java:840)"
std::string DescribeFrame(TraceFrame frame);
// Class, message, frames and causes, without running Java code.
std::string DescribeThrowable(Ref<> throwable);

}  // namespace siphon
