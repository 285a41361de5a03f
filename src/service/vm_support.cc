// The entry points behind jdk.internal.vm.VMSupport.
#include "jni/entry.h"
#include "runtime/objects/strings.h"
#include "service/process.h"

namespace siphon {
namespace {

ThrowOr<void> SetProperty(Thread& self, Handle<> properties, std::string_view key,
                          std::string_view value) {
  const Handle<String> java_key = NewHandle(self, TRY(NewString(self, key)));
  Ref<String> java_value = TRY(NewString(self, value));
  TRY(CallVirtual(self, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;",
                  {properties, java_key, java_value}));
  return {};
}

}  // namespace

SIPHON_EXPORT jobject JVM_InitAgentProperties(JNIEnv* env, jobject reference) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    const Handle<> properties = HandleOf(reference);
    TRY(SetProperty(self, properties, "sun.java.command", InitialProperty("sun.java.command")));
    TRY(SetProperty(self, properties, "sun.jvm.flags", ""));
    TRY(SetProperty(self, properties, "sun.jvm.args", JvmArguments()));
    return properties.get();
  });
}

SIPHON_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv* env) {
  return EnterVm(env, [](Thread& self) { return NewString(self, kToolDirectory); });
}

}  // namespace siphon
