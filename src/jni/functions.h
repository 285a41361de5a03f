// What the files of the JNI function table share. Each fills in the functions of one topic.
//
// A jmethodID is the address of a Method, and a jfieldID that of a Field.
#pragma once

#include <cstdarg>

#include "jni/entry.h"

namespace siphon {

// The functions that follow GetModule, of which the jni.h that Siphon is built with may have none,
// the first or both.
struct NewerJniFunctions {
  jboolean (*IsVirtualThread)(JNIEnv* env, jobject object);
  jlong (*GetStringUTFLengthAsLong)(JNIEnv* env, jstring string);
};

struct JniTable : JNINativeInterface_ {
  NewerJniFunctions& newer() { return *reinterpret_cast<NewerJniFunctions*>(&GetModule + 1); }
  const NewerJniFunctions& newer() const { return const_cast<JniTable*>(this)->newer(); }

  NewerJniFunctions room;
};

void AddArrayFunctions(JNINativeInterface_& table);
void AddCallFunctions(JNINativeInterface_& table);
void AddClassFunctions(JNINativeInterface_& table);
void AddExceptionFunctions(JNINativeInterface_& table);
void AddFieldFunctions(JNINativeInterface_& table);
void AddObjectFunctions(JniTable& table);
void AddStringFunctions(JniTable& table);

// V(name in the table, C type, BasicType)
#define SIPHON_JNI_PRIMITIVES(V) \
  V(Boolean, jboolean, kBoolean) \
  V(Byte, jbyte, kByte)          \
  V(Char, jchar, kChar)          \
  V(Short, jshort, kShort)       \
  V(Int, jint, kInt)             \
  V(Long, jlong, kLong)          \
  V(Float, jfloat, kFloat)       \
  V(Double, jdouble, kDouble)

inline Method* MethodOfId(jmethodID id) { return reinterpret_cast<Method*>(id); }
inline Field* FieldOfId(jfieldID id) { return reinterpret_cast<Field*>(id); }

// Java code must not start with an exception pending, but native code that cleans up after one
// calls Java all the same. The exception is put back unless a newer one takes its place.
class SetAsideException {
 public:
  explicit SetAsideException(Thread& self) : self_(self) {
    if (self.has_exception()) earlier_ = NewHandle(self, self.TakeException());
  }
  ~SetAsideException() {
    if (!self_.has_exception()) self_.pending_exception = Encode(earlier_.get());
  }
  SetAsideException(const SetAsideException&) = delete;

 private:
  Thread& self_;
  Handle<> earlier_;
};

// EnterVm for a body that may run Java code.
template <typename Body>
auto EnterJava(JNIEnv* env, Body body) {
  return EnterVm(env, [&](Thread& self) {
    const SetAsideException set_aside(self);
    return body(self);
  });
}

struct ListEnd {
  va_list& list;
  ~ListEnd() { va_end(list); }
};

// What GetObjectRefType answers.
jobjectRefType KindOfReference(const Thread& self, jobject reference);

// The status of a function that returns JNI_OK unless it throws.
inline jint StatusOf(ThrowOr<void> outcome) { return outcome.threw() ? JNI_ERR : JNI_OK; }

// An instance of an initialised class, on which no constructor has run.
ThrowOr<Ref<>> AllocateObject(Thread& self, Class* klass);

}  // namespace siphon
