// The native half of NewerJni.java. It is built once for all JDKs, so it finds the newer functions
// by their places in the table.
#include <initializer_list>

#include "expect.h"

namespace {

constexpr int kIsVirtualThread = 234, kGetStringUtfLengthAsLong = 235;

template <typename Result>
Result Call(JNIEnv* env, int slot, jobject argument) {
  return reinterpret_cast<Result (*const*)(JNIEnv*, jobject)>(env->functions)[slot](env, argument);
}

}  // namespace

// A library may ask for the newest version that there is.
extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  return env->GetVersion();
}

extern "C" JNIEXPORT void Java_NewerJni_versions(JNIEnv* env, jclass, jint feature) {
  EXPECT(env->GetVersion() == (feature == 17 ? 10 : feature == 21 ? 21 : 24) << 16);
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  void* found = nullptr;
  for (const jint version : {10, 19, 20, 21, 24}) {
    EXPECT(vm->GetEnv(&found, version << 16) == (version <= feature ? JNI_OK : JNI_EVERSION));
  }
  for (const jint version : {17, 22, 25}) EXPECT(vm->GetEnv(&found, version << 16) == JNI_EVERSION);
}

extern "C" JNIEXPORT void Java_NewerJni_threads(JNIEnv* env, jclass self, jobject platform,
                                                jobject virtual_thread) {
  EXPECT(Call<jboolean>(env, kIsVirtualThread, virtual_thread) == JNI_TRUE);
  for (jobject other : {platform, jobject{self}, jobject{}}) {
    EXPECT(Call<jboolean>(env, kIsVirtualThread, other) == JNI_FALSE);
  }
}

extern "C" JNIEXPORT void Java_NewerJni_lengths(JNIEnv* env, jclass, jstring text, jlong bytes) {
  EXPECT(Call<jlong>(env, kGetStringUtfLengthAsLong, text) == bytes);
  EXPECT(env->GetStringUTFLength(text) == bytes);
}
