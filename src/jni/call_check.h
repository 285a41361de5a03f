// The rules of -Xcheck:jni. A mistake that would damage the VM ends the process, and the others get
// a warning. Where HotSpot has a message for the mistake, ours begins with it, for builds search
// their logs for those.
#pragma once

#include <cstdarg>
#include <string_view>
#include <type_traits>

#include "jni/functions.h"

namespace siphon {

// When a function may be called, beyond the usual: with no exception and in no critical section.
enum class Allowed { kUsually, kWithException, kInCritical, kAlways };

// The checks of one call of a JNI function. The thread is in running mode meanwhile.
class CallCheck {
 public:
  CallCheck(JNIEnv* env, const char* function, Allowed allowed);

  // Checks what the C type of an argument promises. Only a plain jobject may be null.
  template <typename T>
  void ByType(T argument) const {
    if constexpr (std::is_same_v<T, jclass>) {
      ClassAt(argument);
    } else if constexpr (std::is_same_v<T, jstring>) {
      IsString(argument);
    } else if constexpr (std::is_same_v<T, jthrowable>) {
      IsThrowable(NonNull(argument)->klass);
    } else if constexpr (std::is_same_v<T, jarray>) {
      ElementTypeOf(argument);
    } else if constexpr (std::is_convertible_v<T, jarray>) {
      IsArrayOf(argument, ElementType(argument));
    } else if constexpr (std::is_same_v<T, jobject>) {
      ObjectAt(argument);
    } else if constexpr (std::is_same_v<T, jmethodID>) {
      MethodAt(argument);
    } else if constexpr (std::is_same_v<T, jfieldID>) {
      FieldAt(argument);
    }
  }

  Ref<> NonNull(jobject reference) const;
  const Class* ClassAt(jclass reference) const;
  BasicType ElementTypeOf(jarray reference) const;
  void IsThrowable(const Class* klass) const;
  void IsOfKind(jobject reference, jobjectRefType kind) const;
  void IsUtf(const char* text) const;
  void IsClassName(const char* name) const;
  // `klass` is that of the object, or for a static member the one that was given.
  void HasField(const Class* klass, jfieldID id, bool is_static, BasicType type) const;
  void HasMethod(const Class* klass, jmethodID id, bool is_static) const;
  void AreArguments(jmethodID id, const jvalue* array) const;
  void AreArguments(jmethodID id, va_list list) const;

  // `what` is the sentence, and `detail` what is known of this case.
  [[noreturn]] void Fail(std::string_view what, std::string_view detail = "") const;

 private:
#define SIPHON_ELEMENT_TYPE(Name, type, basic_type) \
  static BasicType ElementType(type##Array) { return BasicType::basic_type; }
  SIPHON_JNI_PRIMITIVES(SIPHON_ELEMENT_TYPE)
  SIPHON_ELEMENT_TYPE(Object, jobject, kReference)
#undef SIPHON_ELEMENT_TYPE

  Ref<> ObjectAt(jobject reference) const;
  void IsString(jstring reference) const;
  void IsArrayOf(jarray reference, BasicType type) const;
  const Method* MethodAt(jmethodID id) const;
  const Field* FieldAt(jfieldID id) const;

  Thread& self_;
  const RunningScope running_;
  const char* function_;
};

// After `function` has run Java code, native code must ask whether that threw. Null once it has.
void ExpectExceptionCheck(const char* function);
// For a native method that has just returned. `result` is null unless it is a reference.
void CheckNativeReturn(Thread& self, jobject result);

// The functions of JniFunctionTable(), each behind its checks.
const void* CheckedJniFunctionTable();

}  // namespace siphon
