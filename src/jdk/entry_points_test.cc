// The exported functions, called as the JDK's C code calls them. Java code reaches many of them
// only through the VM's own natives, so no Java test covers this way in.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>
#include <ctime>
#include <filesystem>
#include <map>

#include "jdk/natives.h"
#include "runtime/testing/running_vm.h"

extern "C" {
jint JVM_GetArrayLength(JNIEnv*, jobject);
jobject JVM_NewArray(JNIEnv*, jclass, jint);
jobject JVM_NewMultiArray(JNIEnv*, jclass, jintArray);
jvalue JVM_GetPrimitiveArrayElement(JNIEnv*, jobject, jint, jint);
void JVM_SetPrimitiveArrayElement(JNIEnv*, jobject, jint, jvalue, unsigned char);
jclass JVM_FindPrimitiveClass(JNIEnv*, const char*);
jint JVM_GetClassModifiers(JNIEnv*, jclass);
jclass JVM_GetDeclaringClass(JNIEnv*, jclass);
jclass JVM_GetNestHost(JNIEnv*, jclass);
jobject JVM_Clone(JNIEnv*, jobject);
jint JVM_IHashCode(JNIEnv*, jobject);
void JVM_MonitorNotify(JNIEnv*, jobject);
void JVM_GC();
jobject JVM_GetProperties(JNIEnv*);
jlong JVM_GetNanoTimeAdjustment(JNIEnv*, jclass, jlong);
jint JVM_FindSignal(const char*);
int jio_snprintf(char*, size_t, const char*, ...);
}

namespace siphon {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Pair;

class EntryPointTest : public NativeTest {
 protected:
  std::string TextAt(jobject array, jsize index) {
    const auto string =
        static_cast<jstring>(env->GetObjectArrayElement(static_cast<jobjectArray>(array), index));
    std::string text(env->GetStringUTFLength(string), '\0');
    env->GetStringUTFRegion(string, 0, env->GetStringLength(string), text.data());
    return text;
  }
  bool IsClass(jclass klass, const char* name) {
    return env->IsSameObject(klass, env->FindClass(name));
  }
};

TEST_F(EntryPointTest, TheLibrariesOfTheBaseModuleFindEverySymbol) {
  for (const char* name : {"java", "jimage", "net", "nio", "verify", "zip"}) {
    const std::string path = fmt::format("{}/lib/lib{}.so", SIPHON_JDK, name);
    EXPECT_NE(dlopen(path.c_str(), RTLD_NOW), nullptr) << dlerror();
  }
}

TEST_F(EntryPointTest, ArrayElementsWidenButNeverNarrow) {
  const auto code = [](BasicType type) { return static_cast<unsigned char>(type); };
  const jobject array = JVM_NewArray(env, JVM_FindPrimitiveClass(env, "int"), 2);
  EXPECT_EQ(JVM_GetArrayLength(env, array), 2);
  JVM_SetPrimitiveArrayElement(env, array, 1, {.b = -7}, code(BasicType::kByte));
  EXPECT_EQ(JVM_GetPrimitiveArrayElement(env, array, 1, code(BasicType::kDouble)).d, -7);
  JVM_GetPrimitiveArrayElement(env, array, 1, code(BasicType::kShort));
  EXPECT_THAT(TakeThrown(), HasSubstr("argument type mismatch"));
  JVM_SetPrimitiveArrayElement(env, array, 1, {.j = 1}, code(BasicType::kLong));
  EXPECT_THAT(TakeThrown(), HasSubstr("argument type mismatch"));
}

TEST_F(EntryPointTest, AnArrayHasAtMost255Dimensions) {
  const jclass row = env->FindClass("[I");
  EXPECT_NE(JVM_NewMultiArray(env, row, env->NewIntArray(254)), nullptr);
  EXPECT_EQ(JVM_NewMultiArray(env, row, env->NewIntArray(255)), nullptr);
  EXPECT_EQ(TakeThrown(), "java.lang.IllegalArgumentException");
}

TEST_F(EntryPointTest, AnInnerClassIsDescribedAsItWasDeclared) {
  const jclass inner = env->FindClass("java/lang/Integer$IntegerCache");
  EXPECT_EQ(JVM_GetClassModifiers(env, inner), kAccPrivate | kAccStatic);
  EXPECT_TRUE(IsClass(JVM_GetDeclaringClass(env, inner), "java/lang/Integer"));
  EXPECT_TRUE(IsClass(JVM_GetNestHost(env, inner), "java/lang/Integer"));
  EXPECT_EQ(JVM_GetClassModifiers(env, env->FindClass("[Ljava/lang/Integer$IntegerCache;")),
            kAccPrivate | kAccFinal | kAccAbstract);
}

TEST_F(EntryPointTest, AHashSurvivesAMoveAndACloneHasNoLock) {
  const jobject original = env->NewIntArray(1);
  const jint hash = JVM_IHashCode(env, original);
  JVM_GC();
  EXPECT_EQ(JVM_IHashCode(env, original), hash);

  ASSERT_EQ(env->MonitorEnter(original), JNI_OK);
  JVM_MonitorNotify(env, JVM_Clone(env, original));
  EXPECT_THAT(TakeThrown(), HasSubstr("IllegalMonitorStateException"));
  JVM_MonitorNotify(env, original);
  EXPECT_EQ(env->MonitorExit(original), JNI_OK);

  EXPECT_EQ(JVM_Clone(env, env->NewStringUTF("text")), nullptr);
  EXPECT_THAT(TakeThrown(), HasSubstr("CloneNotSupportedException"));
}

TEST_F(EntryPointTest, PropertiesComeInPairsWithEachKeyOnce) {
  const jobject array = JVM_GetProperties(env);
  std::map<std::string, std::string> properties;
  for (jsize i = 0; i < JVM_GetArrayLength(env, array); i += 2) {
    EXPECT_TRUE(properties.emplace(TextAt(array, i), TextAt(array, i + 1)).second);
  }
  EXPECT_THAT(properties, Contains(Pair("java.vm.vendor", "Siphon")));
  EXPECT_TRUE(std::filesystem::exists(properties["sun.boot.library.path"] + "/libjava.so"));
}

TEST_F(EntryPointTest, LimitsAreReportedAsTheLibraryExpects) {
  EXPECT_GT(JVM_GetNanoTimeAdjustment(env, nullptr, std::time(nullptr) - 1000), 0);
  EXPECT_EQ(JVM_GetNanoTimeAdjustment(env, nullptr, INT64_MIN), -1);
  EXPECT_EQ(JVM_FindSignal("TERM"), SIGTERM);
  EXPECT_EQ(JVM_FindSignal("NONE"), -1);
  char buffer[4];
  EXPECT_EQ(jio_snprintf(buffer, sizeof buffer, "%d", 123), 3);
  EXPECT_EQ(jio_snprintf(buffer, sizeof buffer, "%d", 4567), -1);
  EXPECT_STREQ(buffer, "456");
}

double Sum(Thread& /*self*/, int8_t a, int64_t b, Unused /*c*/, double d, float e) {
  return a + static_cast<double>(b) + d + e;
}

using VmNativeTest = VmTest;

TEST_F(VmNativeTest, ParametersAreTakenFromTheirSlots) {
  // The stack grows down, and a long or a double is in the second of its slots.
  uint64_t slots[] = {Value(0.25F).bits, Value(0.5).bits, 0, 99, Value(int64_t{1} << 40).bits, 0,
                      Value(-3).bits};
  const Value sum = Must(Native<Sum>(self, Arguments(std::end(slots) - 1)));
  EXPECT_EQ(sum.as_double(), 0x1p40 - 2.25);
}

}  // namespace
}  // namespace siphon
