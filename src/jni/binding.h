// Which code a native method runs.
//
// NativeBinding(method) is 0 until the method is bound. Then it is the function of a VmNative, or
// the negated address of a JniBinding.
#pragma once

#include <string>
#include <vector>

#include "codegen/method_state.h"
#include "codegen/native_call.h"
#include "jni/entry.h"

namespace siphon {

// A JNI function, and where its arguments go, worked out once from the descriptor.
struct JniBinding {
  const void* function;  // Null after UnregisterNatives.
  uint16_t word_count;
  uint16_t env_word;
  uint16_t receiver_word;  // Or that of the class.
  uint16_t result_word;
  uint16_t calls;  // Counted loosely, until the method gets a stub.
  uint8_t argument_count;
  bool loads_library;  // So its initialisers and JNI_OnLoad run inside the call.

  std::span<NativeArgument> arguments() {
    return {reinterpret_cast<NativeArgument*>(this + 1), argument_count};
  }
};

// Makes an agent's library the last place to look, for the methods of every loader.
void SearchAgentLibrary(void* handle);

using VmFunction = decltype(VmNative::function);
// Null unless the VM implements the method itself.
VmFunction FindVmNative(const Method& method);

// Throws UnsatisfiedLinkError if there is no such code.
ThrowOr<void> BindNativeMethod(Thread& self, Method& method);
// For an image, which may hold no address of a function or of a stub.
void UnbindNativeMethod(Method& method);
// RegisterNatives and, with null, UnregisterNatives. A VmNative stays as it is, but for the one
// that is named here, with a JNI function that does the same.
void SetJniFunction(Method& method, const void* function);
void AllowRebinding(VmFunction native, const void* jni_form);

// At a safepoint. An agent may wrap a native method in one with bytecode, and give it its old name
// behind a prefix. These are in the order in which they were applied.
void SetNativePrefixes(std::vector<std::string> prefixes);
// The native method that `wrapper` wraps, or null.
Method* FindWrappedNative(Method& wrapper);

// For Tiers::run_native_method.
uint64_t RunNativeMethod(Thread& self, Method& method, uint64_t* first_argument);
// Its core, which binds the method on first use. In running mode and inside a HandleScope, with the
// lock taken if the method is synchronized.
ThrowOr<Value> InvokeNativeMethod(Thread& self, Method& method, Arguments arguments);

}  // namespace siphon
