#include <cstdio>

#include "jni/complaints.h"
#include "jni/functions.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

jint Throw(JNIEnv* env, jthrowable throwable) {
  const RunningScope running(ThreadOf(env));
  ThreadOf(env).pending_exception = Encode(HandleOf(throwable).get());
  return JNI_OK;
}

jint ThrowNewOf(JNIEnv* env, jclass type, const char* message) {
  EnterVm(env, [&](Thread& self) -> ThrowOr<void> {
    return ThrowNew(self, DescribedClass(type), message);
  });
  return JNI_OK;
}

jthrowable ExceptionOccurred(JNIEnv* env) {
  Thread& self = ThreadOf(env);
  if (!self.has_exception()) return nullptr;
  const RunningScope running(self);
  return static_cast<jthrowable>(NewLocal(self, self.exception()));
}

void ExceptionDescribe(JNIEnv* env) {
  Thread& self = ThreadOf(env);
  const JavaFloatingPointScope arithmetic;
  const RunningScope running(self);
  Ref<> throwable = self.TakeException();
  if (throwable == nullptr || throwable->klass->name->view() == "java/lang/ThreadDeath") return;
  std::string heading = "Exception ";
  if (Ref<> thread = Decode(self.java_thread)) {
    heading += fmt::format("in thread \"{}\" ",
                           ToUtf8(thread->GetReference<String>(core.offsets.thread_name)));
  }
  std::fputs(heading.c_str(), stderr);
  if (CallVirtual(self, "printStackTrace", "()V", {throwable}).threw()) {
    std::fputs(DescribeThrowable(self.TakeException()).c_str(), stderr);
  }
}

void ExceptionClear(JNIEnv* env) {
  const RunningScope running(ThreadOf(env));
  ThreadOf(env).TakeException();
}

void FatalError(JNIEnv* env, const char* message) {
  const RunningScope running(ThreadOf(env));
  DieInNativeMethod(&ThreadOf(env), message != nullptr ? message : "");
}

}  // namespace

void AddExceptionFunctions(JNINativeInterface_& table) {
  table.Throw = Throw;
  table.ThrowNew = ThrowNewOf;
  table.ExceptionOccurred = ExceptionOccurred;
  table.ExceptionDescribe = ExceptionDescribe;
  table.ExceptionClear = ExceptionClear;
  // A collection may move the exception meanwhile, but never makes it null.
  table.ExceptionCheck = [](JNIEnv* env) -> jboolean { return ThreadOf(env).has_exception(); };
  table.FatalError = FatalError;
}

}  // namespace siphon
