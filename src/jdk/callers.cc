// Who called: Reflection.getCallerClass and its relatives.
#include <vector>

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "metaspace/intrinsics.h"
#include "runtime/linking/access.h"
#include "runtime/loading/loading.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

bool Extends(const Class* klass, CoreClass id) {
  const Class* base = ClassOf(id);
  return base != nullptr && klass->IsSubtypeOf(base);
}

ThrowOr<Class*> GetCallerClass(Thread& self) {
  const Method* asker = nullptr;
  Class* caller = nullptr;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (asker == nullptr) {
      if (frame.method->intrinsic != Intrinsic::kGetCallerClass) asker = frame.method;
    } else if (!IsGoBetween(*frame.method)) {
      caller = frame.method->holder;
    }
    return caller == nullptr;
  });
  if (asker != nullptr && !asker->Has(Method::kCallerSensitive)) {
    return self.Throw(CoreClass::kInternalError, "CallerSensitive annotation expected at frame 1");
  }
  return caller;
}

ThrowOr<Ref<ObjectArray>> GetClassContext(Thread& self) {
  std::vector<Class*> classes;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    const Method& method = *frame.method;
    if (!method.Is(kAccNative) && !IsGoBetween(method)) classes.push_back(method.holder);
    return true;
  });
  return NewClassArray(self, classes);
}

Ref<> LatestUserDefinedLoader(Thread& self) {
  Ref<> found = nullptr;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    const Class* holder = frame.method->holder;
    Ref<> loader = LoaderOf(holder->loader());
    if (loader != nullptr && !Extends(loader->klass, CoreClass::kPlatformClassLoader) &&
        !Extends(holder, CoreClass::kMethodAccessorImpl) &&
        !Extends(holder, CoreClass::kConstructorAccessorImpl)) {
      found = loader;
    }
    return found == nullptr;
  });
  return found;
}

constexpr VmNative kNatives[] = {{"getCallerClass", "", Native<GetCallerClass>}};

}  // namespace

void RegisterCallerNatives() { RegisterVmNatives("jdk/internal/reflect/Reflection", kNatives); }

SIPHON_EXPORT jclass JVM_GetCallerClass(JNIEnv* env) { return Enter(env, GetCallerClass); }
SIPHON_EXPORT jobject JVM_GetClassContext(JNIEnv* env) { return Enter(env, GetClassContext); }
SIPHON_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv* env) {
  return Enter(env, LatestUserDefinedLoader);
}

}  // namespace siphon
