// The two ways into the VM for library code: exported functions that take a JNIEnv, and native
// methods that the VM implements itself, which skip JNI altogether.
#pragma once

#include <jni.h>

#include "base/floating_point.h"
#include "jni/local_frame.h"
#include "runtime/calls.h"

#define SIPHON_EXPORT extern "C" [[gnu::visibility("default")]]

namespace siphon {

inline Thread& ThreadOf(JNIEnv* env) { return *reinterpret_cast<Thread*>(env); }
inline JNIEnv* EnvOf(Thread& thread) { return reinterpret_cast<JNIEnv*>(&thread); }

// Local, global and weak references alike are addresses of slots. This keeps no object alive, so it
// is for the slot itself, and for comparing.
inline Handle<> PeekHandle(jobject reference) {
  return Handle<>(reinterpret_cast<NarrowRef*>(reference));
}
// For using the object.
template <typename T = Object>
Handle<T> HandleOf(jobject reference) {
  const Handle<> handle = PeekHandle(reference);
  if (barrier::is_watching) WatchLoadIfWeak(handle.slot());
  return handle.As<T>();
}
inline Class* DescribedClass(jclass reference) { return HandleOf<Mirror>(reference)->described; }
// A local reference of the calling native frame, so make it outside any HandleScope.
inline jobject NewLocal(Thread& self, Ref<> object) {
  if (object == nullptr) return nullptr;
  return reinterpret_cast<jobject>(LocalFrame::Add(self, object));
}

// Runs `body(self)`, which returns a ThrowOr, in running mode and inside a HandleScope. An object
// or a Class comes back as a local reference, and a call that threw gives zero.
template <typename Body>
auto EnterVm(JNIEnv* env, Body body) {
  Thread& self = ThreadOf(env);
  const JavaFloatingPointScope arithmetic;
  const RunningScope running(self);
  const auto result = [&] {
    const HandleScope scope(self);
    return body(self);
  }();
  using Result = decltype(result.value());
  if constexpr (std::is_convertible_v<Result, Ref<>>) {
    return NewLocal(self, result.value());
  } else if constexpr (std::is_same_v<Result, Class*>) {
    Class* klass = result.value();
    return static_cast<jclass>(NewLocal(self, klass != nullptr ? MirrorOf(klass) : nullptr));
  } else {
    return result.value();
  }
}

// A native method of a boot class. It wins over RegisterNatives and over the JDK's libraries.
struct VmNative {
  const char* name;
  const char* descriptor;  // "" matches any.
  ThrowOr<Value> (*function)(Thread& self, Arguments arguments);
};
// The tables must outlive the VM. A class may have several.
void RegisterVmNatives(std::string_view class_name, std::span<const VmNative> natives);

const void* JniFunctionTable();
// The one that JNI_CreateJavaVM fills in and hands out.
inline constinit JavaVM java_vm{};
// Loads libjava, in which the boot loader's natives are looked up first. Returns what went wrong.
std::string LoadBootNativeLibrary(const std::string& java_home);

}  // namespace siphon
