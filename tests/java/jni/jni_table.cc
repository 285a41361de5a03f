// The native half of JniTable.java.
#include <cstring>
#include <string>

#include "expect.h"

#define NATIVE(result, name) extern "C" JNIEXPORT result Java_JniTable_##name

// V(name in the table, C type, descriptor, member of jvalue, a value that needs the full width)
#define PRIMITIVES(V)                     \
  V(Boolean, jboolean, "Z", z, JNI_TRUE)  \
  V(Byte, jbyte, "B", b, -100)            \
  V(Char, jchar, "C", c, 0xfedc)          \
  V(Short, jshort, "S", s, -30000)        \
  V(Int, jint, "I", i, -2000000000)       \
  V(Long, jlong, "J", j, -(1L << 50) + 1) \
  V(Float, jfloat, "F", f, 1.5F)          \
  V(Double, jdouble, "D", d, 1e300)

namespace {

bool Same(JNIEnv* env, jobject a, jobject b) { return env->IsSameObject(a, b); }
template <typename T>
bool Same(JNIEnv*, T a, T b) {
  return a == b;
}

bool Reads(JNIEnv* env, jobject string, const char* text) {
  const char* chars = env->GetStringUTFChars(static_cast<jstring>(string), nullptr);
  const bool is_equal = std::strcmp(chars, text) == 0;
  env->ReleaseStringUTFChars(static_cast<jstring>(string), chars);
  return is_equal;
}

void Collect(JNIEnv* env) {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

bool HoldsLock(JNIEnv* env, jobject object) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(
      thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"), object);
}

jobject loaded_by_hook = nullptr;

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  loaded_by_hook = env->NewGlobalRef(env->FindClass("JniTable$Mute"));
  return JNI_VERSION_10;
}

// JNIEnv's variadic members call the table's V forms, so the table is used for the plain ones.
NATIVE(void, members)(JNIEnv* env, jclass, jobject mute) {
  const JNINativeInterface_& table = *env->functions;
  jclass base = env->FindClass("JniTable$Base");
  jclass derived = env->GetObjectClass(mute);
  jvalue argument;
#define CHECK_MEMBERS(Name, type, letter, member, sample)                                     \
  {                                                                                           \
    const type value = argument.member = sample;                                              \
    const type zero{};                                                                        \
    jfieldID field = env->GetFieldID(derived, #member, letter);                               \
    env->Set##Name##Field(mute, field, value);                                                \
    EXPECT(Same(env, env->Get##Name##Field(mute, field), value));                             \
    field = env->GetStaticFieldID(derived, "s" #member, letter);                              \
    env->SetStatic##Name##Field(derived, field, value);                                       \
    EXPECT(Same(env, env->GetStatic##Name##Field(base, field), value));                       \
    jmethodID id = env->GetMethodID(base, "echo", "(" letter ")" letter);                     \
    EXPECT(Same(env, table.Call##Name##Method(env, mute, id, value), zero));                  \
    EXPECT(Same(env, env->Call##Name##Method(mute, id, value), zero));                        \
    EXPECT(Same(env, env->Call##Name##MethodA(mute, id, &argument), zero));                   \
    EXPECT(Same(env, table.CallNonvirtual##Name##Method(env, mute, base, id, value), value)); \
    EXPECT(Same(env, env->CallNonvirtual##Name##Method(mute, base, id, value), value));       \
    EXPECT(Same(env, env->CallNonvirtual##Name##MethodA(mute, base, id, &argument), value));  \
    id = env->GetStaticMethodID(derived, "same", "(" letter ")" letter);                      \
    EXPECT(Same(env, table.CallStatic##Name##Method(env, base, id, value), value));           \
    EXPECT(Same(env, env->CallStatic##Name##Method(base, id, value), value));                 \
    EXPECT(Same(env, env->CallStatic##Name##MethodA(base, id, &argument), value));            \
  }
  PRIMITIVES(CHECK_MEMBERS)
  CHECK_MEMBERS(Object, jobject, "Ljava/lang/Object;", l, mute)

  jfieldID i = env->GetFieldID(base, "i", "I");
  jfieldID si = env->GetStaticFieldID(base, "si", "I");
  jmethodID mark = env->GetMethodID(base, "mark", "(I)V");
  jmethodID mark_class = env->GetStaticMethodID(base, "markClass", "(I)V");
  argument.i = 3;
  EXPECT(
      (table.CallNonvirtualVoidMethod(env, mute, base, mark, 1), env->GetIntField(mute, i) == 1));
  EXPECT((table.CallVoidMethod(env, mute, mark, 1), env->GetIntField(mute, i) == 0));
  EXPECT((env->CallNonvirtualVoidMethod(mute, base, mark, 2), env->GetIntField(mute, i) == 2));
  EXPECT((env->CallVoidMethod(mute, mark, 2), env->GetIntField(mute, i) == 0));
  env->CallNonvirtualVoidMethodA(mute, base, mark, &argument);
  EXPECT(env->GetIntField(mute, i) == 3);
  EXPECT((env->CallVoidMethodA(mute, mark, &argument), env->GetIntField(mute, i) == 0));
  table.CallStaticVoidMethod(env, base, mark_class, 1);
  EXPECT(env->GetStaticIntField(base, si) == 1);
  EXPECT((env->CallStaticVoidMethod(base, mark_class, 2), env->GetStaticIntField(base, si) == 2));
  env->CallStaticVoidMethodA(base, mark_class, &argument);
  EXPECT(env->GetStaticIntField(base, si) == 3);

  jmethodID constructor = env->GetMethodID(derived, "<init>", "(IDLjava/lang/Object;)V");
  const jvalue arguments[] = {{.i = 4}, {.d = 2.5}, {.l = mute}};
  for (jobject made : {table.NewObject(env, derived, constructor, 4, 2.5, mute),
                       env->NewObject(derived, constructor, 4, 2.5, mute),
                       env->NewObjectA(derived, constructor, arguments)}) {
    EXPECT(env->GetIntField(made, i) == 4);
    EXPECT(env->GetDoubleField(made, env->GetFieldID(base, "d", "D")) == 2.5);
    EXPECT(Same(env, env->GetObjectField(made, env->GetFieldID(base, "l", "Ljava/lang/Object;")),
                mute));
  }
  EXPECT(env->GetIntField(env->AllocObject(derived), i) == 0);
  EXPECT(env->AllocObject(base) == nullptr && Threw(env, "java/lang/InstantiationException"));

  jmethodID name = env->GetMethodID(derived, "name", "()Ljava/lang/String;");
  jmethodID label = env->GetMethodID(base, "label", "()Ljava/lang/String;");
  EXPECT(Reads(env, env->CallObjectMethod(mute, name), "named"));
  EXPECT(Reads(env, env->CallObjectMethod(mute, label), "mute"));
  EXPECT(env->FromReflectedMethod(env->ToReflectedMethod(base, mark, false)) == mark);
  EXPECT(env->FromReflectedMethod(env->ToReflectedMethod(derived, constructor, false)) ==
         constructor);
  EXPECT(env->FromReflectedField(env->ToReflectedField(base, i, false)) == i);
  EXPECT(!env->GetMethodID(base, "markClass", "(I)V") && Threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetMethodID(derived, "<init>", "()V") && Threw(env, "java/lang/NoSuchMethodError"));
  EXPECT(!env->GetFieldID(base, "si", "I") && Threw(env, "java/lang/NoSuchFieldError"));
  EXPECT(!env->GetStaticFieldID(base, "absent!", "I") && Threw(env, "java/lang/NoSuchFieldError"));
  Report("members");
}

NATIVE(void, classes)(JNIEnv* env, jclass self, jbyteArray spare, jobject loader) {
  const auto* functions = reinterpret_cast<void* const*>(env->functions);
  size_t missing = 0;
  for (size_t i = 4; i < sizeof(JNINativeInterface_) / sizeof(void*); ++i) missing += !functions[i];
  EXPECT(missing == 0);
  EXPECT(env->GetVersion() >= JNI_VERSION_10);
  JavaVM* vm = nullptr;
  EXPECT(env->GetJavaVM(&vm) == JNI_OK && vm->DetachCurrentThread() == JNI_ERR);

  jclass base = env->FindClass("JniTable$Base");
  jclass mute = env->FindClass("JniTable$Mute");
  jclass named = env->FindClass("JniTable$Named");
  EXPECT(Same(env, jobject{mute}, loaded_by_hook));
  EXPECT(env->IsSameObject(env->GetSuperclass(mute), base) && !env->GetSuperclass(named));
  EXPECT(env->IsAssignableFrom(mute, named) && !env->IsAssignableFrom(base, mute));
  EXPECT(env->IsInstanceOf(spare, env->FindClass("[B")) && env->IsInstanceOf(nullptr, base));
  EXPECT(!env->FindClass("no/Such") && Threw(env, "java/lang/NoClassDefFoundError"));
  EXPECT(!env->FindClass("java.lang.String") && Threw(env, "java/lang/NoClassDefFoundError"));
  EXPECT(env->IsSameObject(env->GetModule(self), env->GetModule(base)));
  EXPECT(env->IsInstanceOf(env->GetModule(self), env->FindClass("java/lang/Module")));

  jbyte* bytes = env->GetByteArrayElements(spare, nullptr);
  const jsize length = env->GetArrayLength(spare);
  EXPECT(!env->DefineClass(nullptr, loader, bytes, 20) && Threw(env, "java/lang/ClassFormatError"));
  jclass defined = env->DefineClass("JniTable$Spare", loader, bytes, length);
  EXPECT(defined != nullptr && !env->IsSameObject(defined, env->FindClass("JniTable$Spare")));
  env->ReleaseByteArrayElements(spare, bytes, JNI_ABORT);
  Report("classes");
}

NATIVE(void, arrays)(JNIEnv* env, jclass self, jobject on_heap) {
  const char* out_of_bounds = "java/lang/ArrayIndexOutOfBoundsException";
#define CHECK_ARRAY(Name, type, letter, member, sample)                                     \
  {                                                                                         \
    type##Array array = env->New##Name##Array(3);                                           \
    type buffer[3] = {sample, sample, sample};                                              \
    env->Set##Name##ArrayRegion(array, 1, 1, buffer);                                       \
    type* elements = env->Get##Name##ArrayElements(array, nullptr);                         \
    EXPECT(elements[0] == 0 && elements[1] == (sample) && elements[2] == 0);                \
    elements[2] = sample;                                                                   \
    env->Release##Name##ArrayElements(array, elements, JNI_COMMIT);                         \
    elements[0] = sample;                                                                   \
    env->Release##Name##ArrayElements(array, elements, JNI_ABORT);                          \
    env->Get##Name##ArrayRegion(array, 0, 3, buffer);                                       \
    EXPECT(buffer[0] == 0 && buffer[1] == (sample) && buffer[2] == (sample));               \
    EXPECT((env->Get##Name##ArrayRegion(array, 2, 2, buffer), Threw(env, out_of_bounds)));  \
    EXPECT((env->Set##Name##ArrayRegion(array, 0, -1, buffer), Threw(env, out_of_bounds))); \
  }
  PRIMITIVES(CHECK_ARRAY)
  EXPECT(!env->NewIntArray(-1) && Threw(env, "java/lang/NegativeArraySizeException"));

  jintArray numbers = env->NewIntArray(2);
  auto* pinned = static_cast<jint*>(env->GetPrimitiveArrayCritical(numbers, nullptr));
  pinned[1] = 9;
  env->ReleasePrimitiveArrayCritical(numbers, pinned, 0);
  Collect(env);
  jint last = 0;
  EXPECT((env->GetIntArrayRegion(numbers, 1, 1, &last), last == 9));

  jstring text = env->NewStringUTF("x");
  jobjectArray texts = env->NewObjectArray(2, env->GetObjectClass(text), text);
  env->SetObjectArrayElement(texts, 0, nullptr);
  EXPECT(!env->GetObjectArrayElement(texts, 0));
  EXPECT(env->IsSameObject(env->GetObjectArrayElement(texts, 1), text));
  EXPECT(!env->GetObjectArrayElement(texts, 2) && Threw(env, out_of_bounds));
  EXPECT((env->SetObjectArrayElement(texts, 0, self), Threw(env, "java/lang/ArrayStoreException")));

  static char memory[10];
  jobject direct = env->NewDirectByteBuffer(memory, sizeof(memory));
  EXPECT(env->GetDirectBufferAddress(direct) == memory);
  EXPECT(env->GetDirectBufferCapacity(direct) == sizeof(memory));
  EXPECT(!env->GetDirectBufferAddress(on_heap) && env->GetDirectBufferCapacity(on_heap) == -1);
  Report("arrays");
}

NATIVE(void, strings)(JNIEnv* env, jclass) {
  const jchar units[] = {'a', 0, 0xe9, 0x4e2d, 0xd83d, 0xde00};
  const char* utf = "a\xc0\x80\xc3\xa9\xe4\xb8\xad\xed\xa0\xbd\xed\xb8\x80";
  for (jstring string : {env->NewString(units, 6), env->NewStringUTF(utf)}) {
    EXPECT(env->GetStringLength(string) == 6 && env->GetStringUTFLength(string) == 14);
    EXPECT(Reads(env, string, utf));
    const jchar* chars = env->GetStringChars(string, nullptr);
    EXPECT(std::memcmp(chars, units, sizeof(units)) == 0);
    env->ReleaseStringChars(string, chars);
    chars = env->GetStringCritical(string, nullptr);
    EXPECT(std::memcmp(chars, units, sizeof(units)) == 0);
    env->ReleaseStringCritical(string, chars);
    jchar wide[2] = {};
    EXPECT((env->GetStringRegion(string, 2, 1, wide), wide[0] == 0xe9 && wide[1] == 0));
    char narrow[] = "....";
    EXPECT((env->GetStringUTFRegion(string, 2, 1, narrow), std::string(narrow) == "\xc3\xa9"));
    env->GetStringRegion(string, 5, 2, wide);
    EXPECT(Threw(env, "java/lang/StringIndexOutOfBoundsException"));
  }
  EXPECT(env->GetStringLength(env->NewString(nullptr, 0)) == 0);
  Report("strings");
}

NATIVE(void, references)(JNIEnv* env, jclass self) {
  jobject kept = env->NewStringUTF("kept");
  jobject lost = env->NewStringUTF("lost");
  jobject global = env->NewGlobalRef(kept);
  jweak weak_kept = env->NewWeakGlobalRef(kept);
  jweak weak_lost = env->NewWeakGlobalRef(lost);
  EXPECT(env->GetObjectRefType(kept) == JNILocalRefType);
  EXPECT(env->GetObjectRefType(self) == JNILocalRefType);
  EXPECT(env->GetObjectRefType(global) == JNIGlobalRefType);
  EXPECT(env->GetObjectRefType(weak_lost) == JNIWeakGlobalRefType);
  env->DeleteLocalRef(kept);
  env->DeleteLocalRef(lost);
  Collect(env);
  EXPECT(Reads(env, global, "kept") && env->IsSameObject(weak_kept, global));
  EXPECT(env->IsSameObject(weak_lost, nullptr) && env->NewLocalRef(weak_lost) == nullptr);

  EXPECT(env->EnsureLocalCapacity(100) == JNI_OK && env->PushLocalFrame(4) == JNI_OK);
  jweak weak_inner = env->NewWeakGlobalRef(env->NewStringUTF("inner"));
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  Collect(env);
  EXPECT(Reads(env, survivor, "survivor") && env->IsSameObject(weak_inner, nullptr));

  // As in a walk along a list, the reference that is deleted is never the newest.
  jobject current = env->NewLocalRef(global);
  jobject highest = current;
  int rises = 0;
  for (int i = 0; i < 100000; ++i) {
    jobject next = env->NewLocalRef(current);
    env->DeleteLocalRef(current);
    current = next;
    if (current > highest) highest = current, ++rises;
  }
  EXPECT(Reads(env, current, "kept") && rises < 1000);

  EXPECT(env->MonitorEnter(global) == JNI_OK && HoldsLock(env, global));
  EXPECT(env->MonitorExit(global) == JNI_OK && !HoldsLock(env, global));
  EXPECT(env->MonitorExit(global) < 0 && Threw(env, "java/lang/IllegalMonitorStateException"));
  env->DeleteGlobalRef(global);
  for (jweak weak : {weak_kept, weak_lost, weak_inner}) env->DeleteWeakGlobalRef(weak);
  env->PushLocalFrame(1);  // Returning closes it.
  Report("references");
}

NATIVE(void, exceptions)(JNIEnv* env, jclass self) {
  EXPECT(!env->ExceptionCheck() && env->ExceptionOccurred() == nullptr);
  env->CallStaticVoidMethod(self, env->GetStaticMethodID(self, "fail", "()V"));
  EXPECT(env->ExceptionCheck());
  jthrowable thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  EXPECT(env->Throw(thrown) == JNI_OK && Threw(env, "java/lang/IllegalStateException"));

  jclass io = env->FindClass("java/io/IOException");
  jmethodID get_message = env->GetMethodID(io, "getMessage", "()Ljava/lang/String;");
  EXPECT(env->ThrowNew(io, "why") == JNI_OK);
  thrown = env->ExceptionOccurred();
  env->ExceptionClear();
  EXPECT(Reads(env, env->CallObjectMethod(thrown, get_message), "why"));

  jclass quiet = env->FindClass("JniTable$Quiet");
  env->ThrowNew(quiet, nullptr);
  env->ExceptionDescribe();
  EXPECT(!env->ExceptionCheck());
  EXPECT(env->GetStaticIntField(quiet, env->GetStaticFieldID(quiet, "printed", "I")) == 1);
  Report("exceptions");
}

NATIVE(jint, registered)(JNIEnv*, jclass) { return 1; }

NATIVE(void, registration)(JNIEnv* env, jclass self) {
  jmethodID id = env->GetStaticMethodID(self, "registered", "()I");
  char name[] = "registered", not_native[] = "fail", to_int[] = "()I", to_void[] = "()V";
  void* two = reinterpret_cast<void*>(+[](JNIEnv*, jclass) -> jint { return 2; });
  const JNINativeMethod methods[] = {{name, to_int, two}, {not_native, to_void, two}};
  EXPECT(env->CallStaticIntMethod(self, id) == 1);
  EXPECT(env->RegisterNatives(self, methods, 1) == 0 && env->CallStaticIntMethod(self, id) == 2);
  EXPECT(env->UnregisterNatives(self) == 0 && env->CallStaticIntMethod(self, id) == 1);
  EXPECT(env->RegisterNatives(self, methods + 1, 1) < 0);
  EXPECT(Threw(env, "java/lang/NoSuchMethodError"));
  Report("registration");
}

NATIVE(jdouble, many)
(JNIEnv* env, jclass, jbyte b, jdouble d0, jlong j, jfloat f0, jobject none, jdouble d1, jchar c,
 jfloat f1, jstring text, jdouble d2, jshort s, jdouble d3, jboolean z, jdouble d4, jint i,
 jdouble d5, jfloat f2, jdouble d6) {
  Collect(env);
  EXPECT(b == -1 && j == 1L << 40 && c == 0xffff && s == -300 && z == 1 && i == -7);
  EXPECT(d0 == 0.5 && d1 == 1 && d2 == 3 && d3 == 4 && d4 == 5 && d5 == 6 && d6 == 8);
  EXPECT(f0 == 0.25 && f1 == 2 && f2 == 7);
  EXPECT(none == nullptr && Reads(env, text, "four"));
  EXPECT(reinterpret_cast<size_t>(__builtin_frame_address(0)) % 16 == 0);
  Report("arguments");
  return d6 + f0;
}

// A C function may leave anything in the bits above its result.
NATIVE(jint, wideBoolean)(JNIEnv*, jclass, jint bits) { return bits; }
NATIVE(jint, wideByte)(JNIEnv*, jclass, jint bits) { return bits; }
NATIVE(jint, wideChar)(JNIEnv*, jclass, jint bits) { return bits; }
NATIVE(jint, wideShort)(JNIEnv*, jclass, jint bits) { return bits; }

NATIVE(jint, over_1loaded___3I)(JNIEnv* env, jclass, jarray values) {
  return env->GetArrayLength(values);
}
NATIVE(jint, over_1loaded__Ljava_lang_String_2)(JNIEnv* env, jclass, jstring text) {
  return env->GetStringLength(text);
}
NATIVE(jint, gr_000f6_000dfe)(JNIEnv*, jclass) { return 5; }

NATIVE(jint, descend)(JNIEnv* env, jclass self, jint depth) {
  return env->CallStaticIntMethod(self, env->GetStaticMethodID(self, "climb", "(I)I"), depth);
}
NATIVE(jboolean, holdsOwnLock)(JNIEnv* env, jobject self) { return HoldsLock(env, self); }
NATIVE(void, throwLocked)(JNIEnv* env, jclass self) {
  if (HoldsLock(env, self)) {
    env->CallStaticVoidMethod(self, env->GetStaticMethodID(self, "fail", "()V"));
  }
}
