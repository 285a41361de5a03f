// The entry of a JNI method that is called often. It moves the arguments straight from the Java
// frame to their words, and leaves every rare case to the common entry.
#pragma once

#include "jni/binding.h"

namespace siphon {

// Methods whose arguments and results are of the same types share one. 0 if there is no memory.
uintptr_t JniMethodStub(const Method& method, JniBinding& binding);

// Each architecture defines it. The code may be copied anywhere.
std::vector<uint8_t> GenerateJniMethodStub(const Method& method, JniBinding& binding);

// For such code, back in running mode, if it must poll, throw, tidy its local frame or tell a tool.
// Gives the bits of the Java result.
uint64_t FinishJniCall(Thread& self, Method& method, uint64_t result);

}  // namespace siphon
