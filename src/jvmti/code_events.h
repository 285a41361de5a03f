// Telling agents where machine code lies.
#pragma once

#include "jvmti/environment.h"
#include "thread/thread.h"

namespace siphon::jvmti {

// DynamicCodeGenerated, for the stubs and the interpreter.
void PostPermanentCode(Thread& self, Environment& env);
// CompiledMethodLoad and CompiledMethodUnload, in the order in which they arose.
void PostQueuedCode(Thread& self);

}  // namespace siphon::jvmti
