// The native half of Churn.java.
#include <jni.h>

#include <string>
#include <thread>

namespace {

constexpr int kReferences = 64;

void Require(JNIEnv* env, bool holds) {
  if (!holds) env->FatalError("a JNI function gave an unexpected result");
}

void TurnOverReferences(JNIEnv* env) {
  Require(env, env->PushLocalFrame(kReferences) == JNI_OK);
  for (int i = 0; i < kReferences; ++i) {
    jobject local = env->NewByteArray(i);
    jobject global = env->NewGlobalRef(local);
    jweak weak = env->NewWeakGlobalRef(local);
    if (i % 2 == 0) env->DeleteLocalRef(local);
    Require(env, global != nullptr && env->IsSameObject(global, weak) == JNI_TRUE);
    env->DeleteGlobalRef(global);
    env->DeleteWeakGlobalRef(weak);
  }
  env->PopLocalFrame(nullptr);
}

void VisitFromNewThread(JavaVM* vm, JNIEnv* caller) {
  bool has_visited = false;
  std::thread([&] {
    JNIEnv* env = nullptr;
    if (vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr) != JNI_OK) return;
    TurnOverReferences(env);
    // Detaching must drop this frame.
    has_visited = env->PushLocalFrame(1) == JNI_OK && vm->DetachCurrentThread() == JNI_OK;
  }).join();
  Require(caller, has_visited);
}

}  // namespace

extern "C" JNIEXPORT void Java_Churn_references(JNIEnv* env, jclass churn, jstring unique,
                                                jbyteArray array, jboolean attaches_thread) {
  TurnOverReferences(env);
  jbyte* bytes = env->GetByteArrayElements(array, nullptr);
  Require(env, bytes != nullptr);
  env->ReleaseByteArrayElements(array, bytes, 0);

  const char* text = env->GetStringUTFChars(unique, nullptr);
  Require(env, text != nullptr);
  const std::string name = std::string("absent") + text;
  env->ReleaseStringUTFChars(unique, text);
  Require(env,
          env->GetStaticMethodID(churn, name.c_str(), ("(L" + name + ";)V").c_str()) == nullptr);
  env->ExceptionClear();

  JavaVM* vm = nullptr;
  Require(env, env->GetJavaVM(&vm) == JNI_OK);
  if (attaches_thread == JNI_TRUE) VisitFromNewThread(vm, env);
}
