// The ends of activations: those that an agent wants to hear of, and those that it brings about.
//
// PopFrame and ForceEarlyReturn only leave a diversion with the thread, and trace it. The thread
// follows that itself, before the activation's next instruction. A frame is popped by returning to
// its caller, in whatever tier, and then putting the interpreted caller back before its call.
#pragma once

#include "interpreter/tracing.h"
#include "jvmti/events.h"
#include "jvmti/thread_state.h"

namespace siphon::jvmti {

// MethodExit and FramePop for the newest activation. With no result, an exception ends it.
void PostExit(Thread& self, Method& method, std::optional<JavaValue> result);

// Whether the newest activation has a diversion, and can follow it from where it is.
bool IsDiverted(Thread& self);
// If so, it sets the event's. The listener must return at once then.
bool FollowDiversion(Thread& self, InstructionEvent& event);

// These two are called at a safepoint, and UpdateListeners() after them.

// With null, those of all environments.
void DropFramePops(ThreadState& state, const Environment* env);
void DropDiversion(ThreadState& state);

}  // namespace siphon::jvmti
