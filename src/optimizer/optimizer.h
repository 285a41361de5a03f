// The optimizing compiler, as the later layers see it.
#pragma once

#include "thread/handles.h"

namespace siphon {

struct CompiledCode;

struct MethodState;

// For new baseline code, which is to be optimized after that many calls.
void BeginBaselineCountdown(MethodState& state, int64_t calls);

// Installs the optimized code that an earlier run left, if it suits this one by now. It may
// collect.
bool ReuseOptimizedCode(Thread& self, Method& method);

// Baseline code ran its countdown out, at its entry (bci is kEntryBci) or at the head of a loop,
// where its whole frame is in memory. Resets the countdown, and asks for a compilation if it pays.
//
// For a loop it may return optimized code to jump to, which takes over the frame as it is. Else 0.
// It may collect.
uintptr_t BaselineCodeIsHot(Thread& self, Method& method, int bci);

// These discard the code whose assumptions a new class, or the new target of a CallSite, breaks.
void HierarchyChanged(Thread& self, Class* added);
void CallSiteChanged(Thread& self, Handle<> call_site);
// At a safepoint, just before the code is freed.
void DropAssumptionsOf(const CompiledCode& code);

}  // namespace siphon
