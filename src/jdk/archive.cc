// jdk.internal.misc.CDS. Siphon neither reads nor writes HotSpot's class data archives, so the
// library builds everything itself.
#include "jdk/natives.h"

namespace siphon {
namespace {

ThrowOr<void> RefuseDump(Thread& self) {
  return self.Throw(CoreClass::kUnsupportedOperationException,
                    "Siphon does not write class data sharing archives");
}

// Zero is the answer to each of these questions. They are bound here to spare boot the search.
constexpr VmNative kNatives[] = {
    {"isDumpingClassList0", "", DoNothing},     {"isDumpingArchive0", "", DoNothing},
    {"isSharingEnabled0", "", DoNothing},       {"initializeFromArchive", "", DoNothing},
    {"getRandomSeedForDumping", "", DoNothing}, {"getCDSConfigStatus", "", DoNothing},
};

}  // namespace

void RegisterArchiveNatives() { RegisterVmNatives("jdk/internal/misc/CDS", kNatives); }

SIPHON_EXPORT jboolean JVM_IsSharingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
SIPHON_EXPORT jboolean JVM_IsCDSDumpingEnabled(JNIEnv* /*env*/) { return JNI_FALSE; }
SIPHON_EXPORT jboolean JVM_IsDumpingClassList(JNIEnv* /*env*/) { return JNI_FALSE; }
SIPHON_EXPORT jint JVM_GetCDSConfigStatus() { return 0; }
SIPHON_EXPORT jboolean JVM_NeedsClassInitBarrierForCDS(JNIEnv* /*env*/, jclass /*klass*/) {
  return JNI_FALSE;
}
SIPHON_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
SIPHON_EXPORT void JVM_InitializeFromArchive(JNIEnv* /*env*/, jclass /*klass*/) {}
SIPHON_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(JNIEnv* /*env*/, ...) { return nullptr; }

// The library calls these only if one of the answers above was yes, or for a tool.
SIPHON_EXPORT void JVM_DefineArchivedModules(JNIEnv* env, ...) { Enter(env, RefuseDump); }
SIPHON_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(JNIEnv* env, ...) {
  Enter(env, RefuseDump);
}
SIPHON_EXPORT void JVM_LogLambdaFormInvoker(JNIEnv* env, jstring /*line*/) {
  Enter(env, RefuseDump);
}
SIPHON_EXPORT void JVM_DumpClassListToFile(JNIEnv* env, jstring /*path*/) {
  Enter(env, RefuseDump);
}
SIPHON_EXPORT void JVM_DumpDynamicArchive(JNIEnv* env, jstring /*path*/) { Enter(env, RefuseDump); }

}  // namespace siphon
