// The native half of Redefiner.java.
#include <jvmti.h>

#include <cstring>
#include <string>
#include <vector>

namespace {

jvmtiEnv* jvmti;
jclass redefiner;
jmethodID transform;
jmethodID remembered;

void OnClassFile(jvmtiEnv*, JNIEnv* env, jclass, jobject, const char* name, jobject, jint size,
                 const unsigned char* bytes, jint* new_size, unsigned char** new_bytes) {
  if (name == nullptr ||
      (std::strncmp(name, "Hooked", 6) != 0 && std::strcmp(name, "java/util/StringJoiner") != 0)) {
    return;
  }
  const jbyteArray given = env->NewByteArray(size);
  env->SetByteArrayRegion(given, 0, size, reinterpret_cast<const jbyte*>(bytes));
  const auto made =
      static_cast<jbyteArray>(env->CallStaticObjectMethod(redefiner, transform, given));
  if (made == nullptr) return;
  *new_size = env->GetArrayLength(made);
  if (jvmti->Allocate(*new_size, new_bytes) != JVMTI_ERROR_NONE) env->FatalError("Allocate");
  env->GetByteArrayRegion(made, 0, *new_size, reinterpret_cast<jbyte*>(*new_bytes));
}

jstring NameOf(JNIEnv* env, jvmtiError error) {
  char* name = nullptr;
  jvmti->GetErrorName(error, &name);
  const jstring text = env->NewStringUTF(name + std::strlen("JVMTI_ERROR_"));
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
  return text;
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_8);
  redefiner = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Redefiner")));
  transform = env->GetStaticMethodID(redefiner, "transform", "([B)[B");
  jvmtiCapabilities wanted{};
  wanted.can_redefine_classes = wanted.can_retransform_classes = 1;
  wanted.can_set_native_method_prefix = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassFileLoadHook = OnClassFile;
  const bool failed = vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2) != JNI_OK ||
                      jvmti->AddCapabilities(&wanted) != 0 ||
                      jvmti->SetNativeMethodPrefix("wrapped_") != 0 ||
                      jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) != 0;
  return failed ? JNI_ERR : JNI_VERSION_1_8;
}

JNIEXPORT jstring Java_Redefiner_startHook(JNIEnv* env, jclass) {
  return NameOf(env, jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK,
                                                     nullptr));
}

JNIEXPORT jstring Java_Redefiner_redefineAll(JNIEnv* env, jclass, jobjectArray classes,
                                             jobjectArray files) {
  std::vector<jvmtiClassDefinition> definitions(env->GetArrayLength(classes));
  std::vector<std::vector<unsigned char>> copies(definitions.size());
  for (size_t i = 0; i < definitions.size(); ++i) {
    const auto file = static_cast<jbyteArray>(env->GetObjectArrayElement(files, i));
    const jint size = env->GetArrayLength(file);
    copies[i].resize(size);
    env->GetByteArrayRegion(file, 0, size, reinterpret_cast<jbyte*>(copies[i].data()));
    definitions[i] = {static_cast<jclass>(env->GetObjectArrayElement(classes, i)), size,
                      copies[i].data()};
  }
  return NameOf(env, jvmti->RedefineClasses(definitions.size(), definitions.data()));
}

JNIEXPORT jstring Java_Redefiner_retransform(JNIEnv* env, jclass, jclass klass) {
  return NameOf(env, jvmti->RetransformClasses(1, &klass));
}

JNIEXPORT void Java_Redefiner_remember(JNIEnv* env, jclass, jobject method) {
  remembered = env->FromReflectedMethod(method);
}

JNIEXPORT jobject Java_Redefiner_callRemembered(JNIEnv* env, jclass, jobject receiver) {
  return env->CallObjectMethod(receiver, remembered);
}

JNIEXPORT jstring Java_Redefiner_describeCaller(JNIEnv* env, jclass) {
  jmethodID method = nullptr;
  jlocation location = 0;
  jboolean is_obsolete = JNI_FALSE;
  jvmtiError error = jvmti->GetFrameLocation(nullptr, 1, &method, &location);
  if (error == JVMTI_ERROR_NONE) error = jvmti->IsMethodObsolete(method, &is_obsolete);
  if (error != JVMTI_ERROR_NONE) return NameOf(env, error);
  const std::string text = is_obsolete ? "obsolete" : "current";
  return env->NewStringUTF((method == remembered ? text + ", by the remembered id" : text).c_str());
}

// Every address around a method stands for what may come to lie at a stale id.
JNIEXPORT jstring Java_Redefiner_namesNearRemembered(JNIEnv* env, jclass) {
  constexpr int kReach = 1 << 20;
  std::string names = " ";
  for (int offset = -kReach; offset < kReach; offset += 8) {
    const auto id = reinterpret_cast<jmethodID>(reinterpret_cast<intptr_t>(remembered) + offset);
    char* name = nullptr;
    if (jvmti->GetMethodName(id, &name, nullptr, nullptr) != JVMTI_ERROR_NONE) continue;
    names += std::string(name) + ' ';
    jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
  }
  return env->NewStringUTF(names.c_str());
}

JNIEXPORT jint Java_WrappedNative_byName(JNIEnv*, jclass) { return 10; }
JNIEXPORT jint Java_BecomesNative1_answer(JNIEnv*, jclass) { return 2; }

JNIEXPORT void Java_WrappedNative_register(JNIEnv* env, jclass own) {
  jint (*const function)(JNIEnv*, jclass) = [](JNIEnv*, jclass) { return 20; };
  char name[] = "registered", type[] = "()I";
  const JNINativeMethod method{name, type, reinterpret_cast<void*>(function)};
  env->RegisterNatives(own, &method, 1);
}
}
