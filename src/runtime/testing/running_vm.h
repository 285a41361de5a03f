// Fixtures for tests that need the class library. The VM boots in the test's own process at first
// need, and all tests share it, so each defines its classes in loaders of its own.
#pragma once

#include <gtest/gtest.h>
#include <jni.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "classfile/testing/class_builder.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"

namespace siphon {

inline JNIEnv* BootTestVm() {
  static JNIEnv* const env = [] {
    for (const char* name : {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"}) CHECK(unsetenv(name) == 0);
    std::string texts[] = {"-Xshare:off", "-XX:-UsePerfData", "-XX:+VerifyHeap", "-Xmx64m"};
    JavaVMOption options[std::size(texts)] = {};
    for (size_t i = 0; i < std::size(texts); ++i) options[i].optionString = texts[i].data();
    JavaVMInitArgs arguments{JNI_VERSION_10, std::size(options), options, JNI_FALSE};
    JavaVM* vm = nullptr;
    void* created = nullptr;
    CHECK(JNI_CreateJavaVM(&vm, &created, &arguments) == JNI_OK);
    return static_cast<JNIEnv*>(created);
  }();
  return env;
}

// The test is native code, and uses `env`.
class NativeTest : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(TakeThrown(), ""); }

  // The pending exception as "java.lang.Error: message", or nothing.
  std::string TakeThrown() {
    if (!self.has_exception()) return "";
    const RunningScope running(self);
    return TakeThrownWhileRunning();
  }
  std::string TakeThrownWhileRunning() {
    if (!self.has_exception()) return "";
    const std::string text = DescribeThrowable(self.TakeException());
    return text.substr(0, text.find('\n'));
  }

  JNIEnv* const env = BootTestVm();
  Thread& self = *Thread::Current();
};

// The test is inside the VM: running, and in a HandleScope.
class VmTest : public NativeTest {
 protected:
  void TearDown() override { EXPECT_EQ(TakeThrown(), ""); }
  std::string TakeThrown() { return TakeThrownWhileRunning(); }

  template <typename T>
  T Must(ThrowOr<T> result) {
    if (result.threw()) Fatal("the test threw {}", TakeThrown());
    return result.value();
  }
  // What it threw, or nothing.
  template <typename T>
  std::string ThrownBy(ThrowOr<T> result) {
    EXPECT_EQ(result.threw(), self.has_exception());
    return TakeThrown();
  }

  Class* BootClass(std::string_view name) { return Must(LoadBootClass(self, name)); }
  Handle<> NewLoader() {
    return scope.New(
        Must(Construct(self, BootClass("java/security/SecureClassLoader"), "()V", {})));
  }
  ThrowOr<Class*> TryDefine(ClassBuilder builder, Handle<> defining_loader) {
    const ByteString bytes = builder.Build();
    return DefineClass(self, {.bytes = bytes, .loader = defining_loader});
  }
  // Neither verifies nor links it.
  Class* Define(const ClassBuilder& builder) { return Must(TryDefine(builder, loader)); }

  static ClassBuilder Named(std::string_view name, std::string_view super = "java/lang/Object") {
    ClassBuilder builder;
    builder.name = name;
    builder.super_name = super;
    return builder;
  }

  const RunningScope running{self};
  HandleScope scope{self};
  const Handle<> loader = NewLoader();
};

}  // namespace siphon
