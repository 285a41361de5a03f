// The function table of -Xcheck:jni. Each entry checks its arguments by their C types, then by the
// function's own rule, and calls the plain function.
#include <algorithm>

#include "jni/call_check.h"
#include "jni/guarded_copies.h"

namespace siphon {
namespace {

using enum Allowed;
using Table = JniTable;

constinit const Table* plain = nullptr;

template <size_t kSize>
struct Name {
  constexpr Name(const char (&given)[kSize]) { std::copy_n(given, kSize, text); }
  char text[kSize];
};

void NoRule(const CallCheck& /*check*/, ...) {}

template <Name kName, auto kSlot, Allowed kAllowed, auto kRule, typename Result, typename... Args>
Result Checked(JNIEnv* env, Args... arguments) {
  {
    const CallCheck check(env, kName.text, kAllowed);
    (check.ByType(arguments), ...);
    kRule(check, arguments...);
  }
  return (plain->*kSlot)(env, arguments...);
}

// Rules. Each takes the first arguments of its function.

void NeedsObject(const CallCheck& check, jobject object) { check.NonNull(object); }

template <jobjectRefType kKind>
void DeletesKind(const CallCheck& check, jobject reference) {
  check.IsOfKind(reference, kKind);
}

void SeesException(const CallCheck& /*check*/) { ExpectExceptionCheck(nullptr); }

void NamesClass(const CallCheck& check, const char* name, ...) { check.IsClassName(name); }

void TakesUtf(const CallCheck& check, const char* text) { check.IsUtf(text); }

void MakesThrowable(const CallCheck& check, jclass type, const char* /*message*/) {
  check.IsThrowable(check.ClassAt(type));
}

void NamesMember(const CallCheck& check, jclass /*type*/, const char* /*name*/,
                 const char* descriptor) {
  if (descriptor == nullptr) check.Fail("Null signature passed to JNI");
}

template <BasicType kType>
void UsesField(const CallCheck& check, jobject object, jfieldID id, ...) {
  check.HasField(check.NonNull(object)->klass, id, /*is_static=*/false, kType);
}

template <BasicType kType>
void UsesStaticField(const CallCheck& check, jclass type, jfieldID id, ...) {
  check.HasField(check.ClassAt(type), id, /*is_static=*/true, kType);
}

void TakesPrimitives(const CallCheck& check, jarray array, ...) {
  if (check.ElementTypeOf(array) == BasicType::kReference) {
    check.Fail("Primitive type array expected but not received for JNI array operation");
  }
}

void EndsCritical(const CallCheck& check, jarray array, ...) {
  TakesPrimitives(check, array);
  if (Thread::Current()->critical_depth == 0) check.Fail("Release outside a critical section");
}

// Calls.

void CallsVirtual(const CallCheck& check, jobject receiver, jmethodID id) {
  check.HasMethod(check.NonNull(receiver)->klass, id, /*is_static=*/false);
}

void CallsExact(const CallCheck& check, jobject receiver, jclass type, jmethodID id) {
  CallsVirtual(check, receiver, id);
  check.HasMethod(check.ClassAt(type), id, /*is_static=*/false);
}

void CallsStatic(const CallCheck& check, jclass type, jmethodID id) {
  check.HasMethod(check.ClassAt(type), id, /*is_static=*/true);
}

void Constructs(const CallCheck& check, jclass type, jmethodID id) {
  check.HasMethod(check.ClassAt(type), id, /*is_static=*/false);
}

// `Targets` are the arguments before the method.
template <Name kName, auto kListSlot, auto kArraySlot, auto kRule, typename Result,
          typename... Targets>
struct CheckedCalls {
  struct AfterCall {
    // The null that a failed NewObject gives is check enough.
    ~AfterCall() { ExpectExceptionCheck(kName.text[0] == 'C' ? kName.text : nullptr); }
  };

  template <auto kSlot, typename Arguments>
  static Result Call(JNIEnv* env, Targets... targets, jmethodID id, Arguments arguments) {
    {
      const CallCheck check(env, kName.text, kUsually);
      kRule(check, targets..., id);
      check.AreArguments(id, arguments);
    }
    const AfterCall after;
    return (plain->*kSlot)(env, targets..., id, arguments);
  }
  static Result List(JNIEnv* env, Targets... targets, jmethodID id, va_list list) {
    return Call<kListSlot>(env, targets..., id, list);
  }
  static Result Array(JNIEnv* env, Targets... targets, jmethodID id, const jvalue* array) {
    return Call<kArraySlot>(env, targets..., id, array);
  }
  static Result Variadic(JNIEnv* env, Targets... targets, jmethodID id, ...) {
    va_list list;
    va_start(list, id);
    const ListEnd end{list};
    return List(env, targets..., id, list);
  }
};

// Copies.

template <CopyKind kKind, typename Unit>
size_t BytesOfCopy(JNIEnv* env, jobject source) {
  if (kKind == CopyKind::kElements) {
    return sizeof(Unit) * plain->GetArrayLength(env, static_cast<jarray>(source));
  }
  auto* const string = static_cast<jstring>(source);
  const size_t length = kKind == CopyKind::kChars
                            ? plain->GetStringLength(env, string)
                            : plain->newer().GetStringUTFLengthAsLong(env, string);
  return sizeof(Unit) * (length + 1);
}

template <Name kName, auto kSlot, Allowed kAllowed, CopyKind kKind, typename Source, typename Unit>
Unit* GetGuarded(JNIEnv* env, Source source, jboolean* is_copy) {
  CallCheck(env, kName.text, kAllowed).ByType(source);
  const size_t bytes = BytesOfCopy<kKind, Unit>(env, source);
  return static_cast<Unit*>(GuardCopy(kKind, (plain->*kSlot)(env, source, is_copy), bytes));
}

// An array's function takes a `mode`.
template <Name kName, auto kSlot, Allowed kAllowed, CopyKind kKind, typename Source, typename Unit,
          typename... Mode>
void ReleaseGuarded(JNIEnv* env, Source source, Unit* guarded, Mode... mode) {
  CallCheck(env, kName.text, kAllowed).ByType(source);
  if (kKind != CopyKind::kElements && guarded == nullptr) return;
  const size_t bytes = BytesOfCopy<kKind, Unit>(env, source);
  void* copy = UnguardCopy(CallCheck(env, kName.text, kAlways), kKind, guarded, bytes,
                           ((mode == JNI_COMMIT) || ...));
  (plain->*kSlot)(env, source, static_cast<Unit*>(copy), mode...);
}

#define SIPHON_CHECK(name, allowed, rule) table.name = Checked<#name, &Table::name, allowed, rule>
#define SIPHON_CHECK_TYPES(name) SIPHON_CHECK(name, kUsually, NoRule)
#define SIPHON_GUARD(name, kind, get_allowed, release_allowed)                     \
  table.Get##name = GetGuarded<"Get" #name, &Table::Get##name, get_allowed, kind>; \
  table.Release##name =                                                            \
      ReleaseGuarded<"Release" #name, &Table::Release##name, release_allowed, kind>

void CheckClassFunctions(Table& table) {
  SIPHON_CHECK_TYPES(GetVersion);
  SIPHON_CHECK_TYPES(GetJavaVM);
  SIPHON_CHECK_TYPES(DefineClass);
  SIPHON_CHECK(FindClass, kUsually, NamesClass);
  SIPHON_CHECK_TYPES(GetSuperclass);
  SIPHON_CHECK_TYPES(IsAssignableFrom);
  SIPHON_CHECK(GetMethodID, kUsually, NamesMember);
  SIPHON_CHECK(GetStaticMethodID, kUsually, NamesMember);
  SIPHON_CHECK(GetFieldID, kUsually, NamesMember);
  SIPHON_CHECK(GetStaticFieldID, kUsually, NamesMember);
  SIPHON_CHECK(FromReflectedMethod, kUsually, NeedsObject);
  SIPHON_CHECK(FromReflectedField, kUsually, NeedsObject);
  SIPHON_CHECK_TYPES(ToReflectedMethod);
  SIPHON_CHECK_TYPES(ToReflectedField);
  SIPHON_CHECK_TYPES(RegisterNatives);
  SIPHON_CHECK_TYPES(UnregisterNatives);
}

void CheckExceptionFunctions(Table& table) {
  SIPHON_CHECK_TYPES(Throw);
  SIPHON_CHECK(ThrowNew, kUsually, MakesThrowable);
  SIPHON_CHECK(ExceptionOccurred, kWithException, SeesException);
  SIPHON_CHECK(ExceptionCheck, kWithException, SeesException);
  SIPHON_CHECK(ExceptionClear, kWithException, SeesException);
  SIPHON_CHECK(ExceptionDescribe, kWithException, SeesException);
  SIPHON_CHECK(FatalError, kAlways, NoRule);
}

void CheckObjectFunctions(Table& table) {
  SIPHON_CHECK_TYPES(NewGlobalRef);
  SIPHON_CHECK_TYPES(NewWeakGlobalRef);
  SIPHON_CHECK_TYPES(NewLocalRef);
  SIPHON_CHECK(DeleteGlobalRef, kWithException, DeletesKind<JNIGlobalRefType>);
  SIPHON_CHECK(DeleteWeakGlobalRef, kWithException, DeletesKind<JNIWeakGlobalRefType>);
  SIPHON_CHECK(DeleteLocalRef, kWithException, DeletesKind<JNILocalRefType>);
  SIPHON_CHECK_TYPES(EnsureLocalCapacity);
  SIPHON_CHECK(PushLocalFrame, kWithException, NoRule);
  SIPHON_CHECK(PopLocalFrame, kWithException, NoRule);
  SIPHON_CHECK(IsSameObject, kWithException, NoRule);
  SIPHON_CHECK_TYPES(AllocObject);
  SIPHON_CHECK(GetObjectClass, kUsually, NeedsObject);
  SIPHON_CHECK_TYPES(IsInstanceOf);
  SIPHON_CHECK_TYPES(MonitorEnter);
  SIPHON_CHECK(MonitorExit, kWithException, NoRule);
  table.newer().IsVirtualThread = [](JNIEnv* env, jobject object) {
    CallCheck(env, "IsVirtualThread", kUsually).ByType(object);
    return plain->newer().IsVirtualThread(env, object);
  };
}

void CheckStringFunctions(Table& table) {
  SIPHON_CHECK_TYPES(NewString);
  SIPHON_CHECK(NewStringUTF, kUsually, TakesUtf);
  SIPHON_CHECK_TYPES(GetStringLength);
  SIPHON_CHECK_TYPES(GetStringUTFLength);
  table.newer().GetStringUTFLengthAsLong = [](JNIEnv* env, jstring string) {
    CallCheck(env, "GetStringUTFLengthAsLong", kUsually).ByType(string);
    return plain->newer().GetStringUTFLengthAsLong(env, string);
  };
  SIPHON_CHECK_TYPES(GetStringRegion);
  SIPHON_CHECK_TYPES(GetStringUTFRegion);
  SIPHON_GUARD(StringChars, CopyKind::kChars, kUsually, kWithException);
  SIPHON_GUARD(StringUTFChars, CopyKind::kUtfChars, kUsually, kWithException);
  SIPHON_GUARD(StringCritical, CopyKind::kChars, kInCritical, kAlways);
}

void CheckArrayFunctions(Table& table) {
  SIPHON_CHECK_TYPES(GetArrayLength);
  SIPHON_CHECK_TYPES(NewObjectArray);
  SIPHON_CHECK_TYPES(GetObjectArrayElement);
  SIPHON_CHECK_TYPES(SetObjectArrayElement);
#define SIPHON_ARRAY_FUNCTIONS(Name, type, basic_type) \
  SIPHON_CHECK_TYPES(New##Name##Array);                \
  SIPHON_CHECK_TYPES(Get##Name##ArrayRegion);          \
  SIPHON_CHECK_TYPES(Set##Name##ArrayRegion);          \
  SIPHON_GUARD(Name##ArrayElements, CopyKind::kElements, kUsually, kWithException);
  SIPHON_JNI_PRIMITIVES(SIPHON_ARRAY_FUNCTIONS)
  SIPHON_CHECK(GetPrimitiveArrayCritical, kInCritical, TakesPrimitives);
  SIPHON_CHECK(ReleasePrimitiveArrayCritical, kAlways, EndsCritical);
  SIPHON_CHECK_TYPES(NewDirectByteBuffer);
  SIPHON_CHECK_TYPES(GetDirectBufferAddress);
  SIPHON_CHECK_TYPES(GetDirectBufferCapacity);
}

void CheckFieldFunctions(Table& table) {
#define SIPHON_ACCESSORS(Name, type, basic_type)                                          \
  SIPHON_CHECK(Get##Name##Field, kUsually, UsesField<BasicType::basic_type>);             \
  SIPHON_CHECK(Set##Name##Field, kUsually, UsesField<BasicType::basic_type>);             \
  SIPHON_CHECK(GetStatic##Name##Field, kUsually, UsesStaticField<BasicType::basic_type>); \
  SIPHON_CHECK(SetStatic##Name##Field, kUsually, UsesStaticField<BasicType::basic_type>);
  SIPHON_JNI_PRIMITIVES(SIPHON_ACCESSORS)
  SIPHON_ACCESSORS(Object, jobject, kReference)
}

void CheckCallFunctions(Table& table) {
#define SIPHON_FORMS(name, ...)                                                       \
  {                                                                                   \
    using Forms = CheckedCalls<#name, &Table::name##V, &Table::name##A, __VA_ARGS__>; \
    table.name = Forms::Variadic;                                                     \
    table.name##V = Forms::List;                                                      \
    table.name##A = Forms::Array;                                                     \
  }
#define SIPHON_CALLS(Name, type, basic_type)                                    \
  SIPHON_FORMS(Call##Name##Method, CallsVirtual, type, jobject)                 \
  SIPHON_FORMS(CallNonvirtual##Name##Method, CallsExact, type, jobject, jclass) \
  SIPHON_FORMS(CallStatic##Name##Method, CallsStatic, type, jclass)
  SIPHON_JNI_PRIMITIVES(SIPHON_CALLS)
  SIPHON_CALLS(Object, jobject, kReference)
  SIPHON_CALLS(Void, void, kVoid)
  SIPHON_FORMS(NewObject, Constructs, jobject, jclass)
}

}  // namespace

const void* CheckedJniFunctionTable() {
  static Table table;
  plain = static_cast<const Table*>(JniFunctionTable());
  table = *plain;  // GetObjectRefType and GetModule take any argument.
  CheckArrayFunctions(table);
  CheckCallFunctions(table);
  CheckClassFunctions(table);
  CheckExceptionFunctions(table);
  CheckFieldFunctions(table);
  CheckObjectFunctions(table);
  CheckStringFunctions(table);
  return &table;
}

}  // namespace siphon
