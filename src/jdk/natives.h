// Writing a native method once, in C++ types, for both ways into the VM (jni/entry.h).
//
// Such a function takes a Thread&, then one parameter for each Java argument, the receiver first:
// a number, a Handle, or a Class* for a java.lang.Class. It returns the like, or a ThrowOr of it,
// with a Ref for an object.
#pragma once

#include <array>
#include <utility>

#include "jni/entry.h"

namespace siphon {

// A parameter that the function has no use for.
struct Unused {};

namespace natives {

template <typename T>
inline constexpr int kSlots = std::is_same_v<T, int64_t> || std::is_same_v<T, double> ? 2 : 1;

template <typename T>
T FromSlot(NarrowRef* slot) {
  if constexpr (std::is_same_v<T, Unused>) {
    return {};
  } else if constexpr (std::is_same_v<T, Class*>) {
    Ref<Mirror> mirror = Handle<Mirror>(slot).get();
    return mirror != nullptr ? mirror->described.get() : nullptr;
  } else {
    return T(slot);
  }
}

template <typename T>
T FromFrame(Arguments arguments, int slot) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return arguments.Long(slot);
  } else if constexpr (std::is_same_v<T, double>) {
    return arguments.Double(slot);
  } else if constexpr (std::is_same_v<T, float>) {
    return arguments.Float(slot);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(arguments.Int(slot));
  } else {
    return FromSlot<T>(arguments.Reference(slot).slot());
  }
}

template <typename T, typename Given>
T FromJni(Given given) {
  if constexpr (std::is_convertible_v<Given, jobject>) {
    return FromSlot<T>(reinterpret_cast<NarrowRef*>(given));
  } else {
    return given;
  }
}

template <typename T>
struct Outcome {
  using Type = ThrowOr<T>;
};
template <typename T>
struct Outcome<ThrowOr<T>> {
  using Type = ThrowOr<T>;
};

template <typename Result, typename... Parameters, typename... Given>
typename Outcome<Result>::Type Run(Result (*function)(Thread&, Parameters...), Thread& self,
                                   Given... given) {
  if constexpr (std::is_void_v<Result>) {
    function(self, given...);
    return {};
  } else {
    return function(self, given...);
  }
}

template <typename T>
ThrowOr<Value> ToValue(ThrowOr<T> result) {
  if (result.threw()) return Thrown{};
  if constexpr (std::is_void_v<T>) {
    return Value();
  } else if constexpr (std::is_same_v<T, Class*>) {
    return Value(result.value() != nullptr ? MirrorOf(result.value()) : nullptr);
  } else {
    return Value(result.value());
  }
}

template <typename Result, typename... Parameters>
[[gnu::always_inline]] inline ThrowOr<Value> RunOnFrame(Result (*function)(Thread&, Parameters...),
                                                        Thread& self,
                                                        [[maybe_unused]] Arguments arguments) {
  [[maybe_unused]] static constexpr auto kEnds = [] {
    [[maybe_unused]] int end = 0;
    return std::array<int, sizeof...(Parameters)>{(end += kSlots<Parameters>)...};
  }();
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return ToValue(Run(function, self,
                       FromFrame<Parameters>(arguments, kEnds[kIndex] - kSlots<Parameters>)...));
  }
  (std::index_sequence_for<Parameters...>());
}

}  // namespace natives

// For a VmNative table: {"isArray", "", Native<IsArray>}.
template <auto kFunction>
ThrowOr<Value> Native(Thread& self, Arguments arguments) {
  return natives::RunOnFrame(kFunction, self, arguments);
}

// The body of an exported function: `return Enter(env, IsArray, klass);`.
template <typename Result, typename... Parameters, typename... Given>
auto Enter(JNIEnv* env, Result (*function)(Thread&, Parameters...), Given... given) {
  return EnterVm(env, [&](Thread& self) {
    return natives::Run(function, self, natives::FromJni<Parameters>(given)...);
  });
}

// For registerNatives, which the VmNative tables make needless, and for hints.
inline ThrowOr<Value> DoNothing(Thread& /*self*/, Arguments /*arguments*/) { return Value(); }

// Each binds the VmNatives of the file of that name.
void RegisterAccessControllerNatives();
void RegisterArrayNatives();
void RegisterArchiveNatives();
void RegisterAssertionNatives();
void RegisterCallerNatives();
void RegisterClassNatives();
void RegisterClassMemberNatives();
void RegisterDowncallNatives();
void RegisterIncubatorNatives();
void RegisterInnerClassNatives();
void RegisterMemoryNatives();
void RegisterObjectNatives();
void RegisterReflectiveCallNatives();
void RegisterScopedMemoryNatives();
void RegisterScopedValueNatives();
void RegisterStackWalkerNatives();
void RegisterSystemNatives();
void RegisterThreadNatives();
void RegisterThrowableNatives();
void RegisterUnsafeNatives();
void RegisterUnsafeAccessNatives();
void RegisterUpcallNatives();
void RegisterVirtualThreadNatives();

}  // namespace siphon
