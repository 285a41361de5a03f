// What start-up, signal handling and the tools need of generated code.
#pragma once

#include <string>

#include "thread/stack_walk.h"

namespace siphon {

// For SIGSEGV, SIGBUS and SIGFPE. If generated code faulted on purpose (a null check, a bad access
// through Unsafe), redirects `context`, a ucontext_t, to raise the Java exception and returns true.
bool HandleFaultInGeneratedCode(Thread& self, int signal, void* fault_address, void* context);

// For the crash report: the name of the generated code at `pc`, or nothing.
std::string DescribeGeneratedCode(uintptr_t pc);
// Points the anchor at the interrupted frame if that is a Java frame, so that it can be walked.
void AnchorInterruptedFrame(Thread& self, void* context);

struct CodeCacheUsage {
  size_t used, peak_used, committed, limit;
  int64_t baseline_methods, optimized_methods;
  int64_t compilations, compile_nanos, deoptimizations;
};
CodeCacheUsage GetCodeCacheUsage();

}  // namespace siphon
