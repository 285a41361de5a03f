#include "jni/call_check.h"

#include <utility>

#include "classfile/descriptor.h"
#include "classfile/grammar.h"
#include "jni/complaints.h"
#include "metaspace/blocks.h"

namespace siphon {
namespace {

constexpr int kStrictUtfVersion = 61;
constexpr std::string_view kBadReference = "Bad global or local ref passed to JNI";
constexpr std::string_view kBadMethod = "Wrong object class or methodID passed to JNI call";
constexpr std::string_view kBadField = "Wrong field ID passed to JNI";

constinit thread_local const char* unchecked_function = nullptr;

Thread& OwnerOf(JNIEnv* env) {
  Thread* self = Thread::Current();
  if (self == nullptr) DieInNativeMethod(nullptr, "Using JNIEnv in non-Java thread");
  if (EnvOf(*self) != env) {
    const RunningScope running(*self);
    DieInNativeMethod(self, "Using JNIEnv in the wrong thread");
  }
  return *self;
}

bool IsMetadata(const void* pointer) { return IsInMetaspace(reinterpret_cast<uintptr_t>(pointer)); }

// Also catches most references that were deleted, or kept after their native method returned.
bool IsLive(const Thread& self, jobject reference) {
  const NarrowRef* slot = PeekHandle(reference).slot();
  const jobjectRefType kind = KindOfReference(self, reference);
  if (kind == JNIInvalidRefType) return false;
  if (kind == JNIWeakGlobalRefType) return true;
  const auto address = reinterpret_cast<uintptr_t>(slot);
  // Arguments lie in Java frames.
  const bool is_on_stack = address >= self.stack_low && address < self.stack_high;
  if (is_on_stack && (self.anchor.fp == 0 || address < self.anchor.sp)) return false;
  return *slot != kNullRef;
}

// Null if `id` is not one of the `members` of a class.
template <typename Member>
const Member* MemberAt(const void* id, Array32<Member> Class::*members) {
  const auto* member = static_cast<const Member*>(id);
  if (!IsMetadata(member) || !IsMetadata(member->holder.get())) return nullptr;
  const Array32<Member>& all = member->holder.get()->*members;
  return member >= all.begin() && member < all.end() ? member : nullptr;
}

}  // namespace

CallCheck::CallCheck(JNIEnv* env, const char* function, Allowed allowed)
    : self_(OwnerOf(env)), running_(self_), function_(function) {
  if (self_.critical_depth != 0 && allowed != Allowed::kInCritical && allowed != Allowed::kAlways) {
    PrintComplaintWithStack(
        self_, fmt::format("Warning: Calling other JNI functions in the scope of "
                           "Get/ReleasePrimitiveArrayCritical or Get/ReleaseStringCritical ({})",
                           function));
  }
  if (allowed == Allowed::kWithException || allowed == Allowed::kAlways) return;
  if (self_.has_exception()) {
    WarnInNativeMethod(self_, fmt::format("JNI call made with exception pending ({})", function));
  }
  if (const char* earlier = std::exchange(unchecked_function, nullptr)) {
    WarnInNativeMethod(
        self_,
        fmt::format("JNI call made without checking exceptions when required to from {}", earlier));
  }
}

void CallCheck::Fail(std::string_view what, std::string_view detail) const {
  DieInNativeMethod(
      &self_, fmt::format("{} ({}{}{})", what, function_, detail.empty() ? "" : ": ", detail));
}

Ref<> CallCheck::ObjectAt(jobject reference) const {
  if (reference != nullptr && !IsLive(self_, reference)) Fail(kBadReference);
  return HandleOf(reference).get();
}

Ref<> CallCheck::NonNull(jobject reference) const {
  Ref<> object = ObjectAt(reference);
  if (object == nullptr) Fail("Null object passed to JNI");
  return object;
}

const Class* CallCheck::ClassAt(jclass reference) const {
  Ref<> object = ObjectAt(reference);
  if (object == nullptr) Fail("JNI received a null class");
  if (object->klass != ClassOf(CoreClass::kClass)) {
    Fail("JNI received a class argument that is not a class", object->klass->ExternalName());
  }
  return DescribedClass(reference);
}

void CallCheck::IsString(jstring reference) const {
  Ref<> object = ObjectAt(reference);
  if (object == nullptr || object->klass != ClassOf(CoreClass::kString)) {
    Fail("JNI string operation received a non-string",
         object != nullptr ? object->klass->ExternalName() : "null");
  }
}

void CallCheck::IsThrowable(const Class* klass) const {
  if (!klass->IsSubtypeOf(ClassOf(CoreClass::kThrowable))) {
    Fail(
        "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable "
        "subclass",
        klass->ExternalName());
  }
}

BasicType CallCheck::ElementTypeOf(jarray reference) const {
  Ref<> object = ObjectAt(reference);
  if (object == nullptr || !object->klass->is_array()) {
    Fail("Non-array passed to JNI array operations",
         object != nullptr ? object->klass->ExternalName() : "null");
  }
  return object->klass->element_type;
}

void CallCheck::IsArrayOf(jarray reference, BasicType type) const {
  if (ElementTypeOf(reference) == type) return;
  Fail(type == BasicType::kReference
           ? "Object array expected but not received for JNI array operation"
           : "Array element type mismatch in JNI",
       SourceTypeName(HandleOf(reference)->klass->name->view()));
}

void CallCheck::IsOfKind(jobject reference, jobjectRefType kind) const {
  if (reference == nullptr || KindOfReference(self_, reference) == kind) return;
  DieInNativeMethod(&self_, fmt::format("Invalid {} JNI handle passed to {}",
                                        kind == JNILocalRefType    ? "local"
                                        : kind == JNIGlobalRefType ? "global"
                                                                   : "weak global",
                                        function_));
}

void CallCheck::IsUtf(const char* text) const {
  if (text != nullptr && !IsModifiedUtf8(text, kStrictUtfVersion)) {
    WarnInNativeMethod(self_, fmt::format("text is not modified UTF-8 ({})", function_));
  }
}

void CallCheck::IsClassName(const char* name) const {
  if (name == nullptr) return;
  const std::string_view text = name;
  if (!IsModifiedUtf8(text, kStrictUtfVersion)) Fail("JNI class name is not a valid UTF8 string");
  if (text.starts_with('L') && text.ends_with(';')) {
    WarnInNativeMethod(self_, fmt::format("JNI FindClass received class descriptor \"{}\" in "
                                          "place of a class name",
                                          text));
  }
}

const Method* CallCheck::MethodAt(jmethodID id) const {
  const Method* method = MemberAt(id, &Class::methods);
  if (method == nullptr) Fail(kBadMethod);
  return method;
}

const Field* CallCheck::FieldAt(jfieldID id) const {
  const Field* field = MemberAt(id, &Class::fields);
  if (field == nullptr) Fail(kBadField);
  return field;
}

void CallCheck::HasField(const Class* klass, jfieldID id, bool is_static, BasicType type) const {
  const Field* field = FieldAt(id);
  const auto require = [&](bool condition, std::string_view otherwise) {
    if (condition) return;
    Fail(otherwise, fmt::format("{} {}.{}", SourceTypeName(field->descriptor->view()),
                                field->holder->ExternalName(), field->name->view()));
  };
  require(field->is_static() == is_static,
          is_static ? "Non-static field ID passed to JNI" : "Static field ID passed to JNI");
  require(klass->IsSubtypeOf(field->holder),
          is_static ? "Wrong static field ID passed to JNI" : kBadField);
  require(field->type == type,
          is_static ? "Field type (static) mismatch in JNI get/set field operations"
                    : "Field type (instance) mismatch in JNI get/set field operations");
}

void CallCheck::HasMethod(const Class* klass, jmethodID id, bool is_static) const {
  const Method* method = MethodAt(id);
  if (method->is_static() != is_static || !klass->IsSubtypeOf(method->holder)) {
    Fail(kBadMethod, fmt::format("{}{} on {}", method->is_static() ? "static " : "",
                                 method->FullName(), klass->ExternalName()));
  }
}

void CallCheck::AreArguments(jmethodID id, const jvalue* array) const {
  for (ParameterReader in(MethodAt(id)->descriptor->view()); !in.done(); ++array) {
    if (array == nullptr) Fail("Null argument array passed to JNI");
    if (in.NextType() == BasicType::kReference) ObjectAt(array->l);
  }
}

void CallCheck::AreArguments(jmethodID id, va_list list) const {
  va_list rest;
  va_copy(rest, list);
  for (ParameterReader in(MethodAt(id)->descriptor->view()); !in.done();) {
    const BasicType type = in.NextType();
    if (type == BasicType::kReference) {
      ObjectAt(va_arg(rest, jobject));
    } else if (type == BasicType::kFloat || type == BasicType::kDouble) {
      va_arg(rest, jdouble);
    } else if (type == BasicType::kLong) {
      va_arg(rest, jlong);
    } else {
      va_arg(rest, jint);
    }
  }
  va_end(rest);
}

void ExpectExceptionCheck(const char* function) { unchecked_function = function; }

void CheckNativeReturn(Thread& self, jobject result) {
  unchecked_function = nullptr;
  if (!IsJavaMode(UseJavaFloatingPointMode())) {
    WarnInNativeMethod(self, "MXCSR changed by native JNI code, use -XX:+RestoreMXCSROnJNICalls");
  }
  if (self.critical_depth != 0) WarnInNativeMethod(self, "returned inside a critical section");
  if (result != nullptr && !self.has_exception() && !IsLive(self, result)) {
    DieInNativeMethod(&self, "Bad global or local ref returned by a native method");
  }
}

}  // namespace siphon
