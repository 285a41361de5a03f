// The names of native methods, local frames, and the references that the functions hand out.
#include <gmock/gmock.h>

#include <set>

#include "jni/entry.h"
#include "jni/mangling.h"
#include "runtime/objects/collection.h"
#include "runtime/testing/running_vm.h"

namespace siphon {
namespace {

using testing::HasSubstr;

TEST(ManglingTest, EscapesAllButLettersAndDigits) {
  EXPECT_EQ(ShortJniName("java/io/File", "list0"), "Java_java_io_File_list0");
  EXPECT_EQ(ShortJniName("a_b/Outer$Inner", "_run"), "Java_a_1b_Outer_00024Inner__1run");
  EXPECT_EQ(ShortJniName("A", "@`{"), "Java_A__00040_00060_0007b");
}

TEST(ManglingTest, EscapesEachUtf16Unit) {
  EXPECT_EQ(ShortJniName("\u00e9", "\u4e2d"), "Java__000e9__04e2d");
  EXPECT_EQ(ShortJniName("A", "\xed\xa0\xbd\xed\xb8\x80"), "Java_A__0d83d_0de00");
}

TEST(ManglingTest, AnOverloadAddsItsParametersAlone) {
  EXPECT_EQ(JniOverloadSuffix("()I"), "__");
  EXPECT_EQ(JniOverloadSuffix("(I[[Ljava/lang/String;)[B"), "__I_3_3Ljava_lang_String_2");
  EXPECT_EQ(JniOverloadSuffix("(I)La)b;"), "__I");
}

class JniTest : public NativeTest {
 protected:
  JniTest() { CHECK(env->PushLocalFrame(16) == JNI_OK); }
  ~JniTest() override { env->PopLocalFrame(nullptr); }

  jobject NewText() { return env->NewStringUTF("text"); }
  void Collect() {
    const RunningScope running(self);
    CollectFully(self, "Test");
  }
};

TEST_F(JniTest, DeletedReferencesAreReusedInAnyOrder) {
  const ptrdiff_t room = LocalFrame::Room(self);
  const jobject made[] = {NewText(), NewText(), NewText(), NewText()};
  env->DeleteLocalRef(made[2]);
  env->DeleteLocalRef(made[0]);
  EXPECT_EQ((std::set{NewText(), NewText()}), (std::set{made[0], made[2]}));
  for (const int i : {1, 0, 3, 2}) env->DeleteLocalRef(made[i]);
  EXPECT_EQ(LocalFrame::Room(self), room);
}

TEST_F(JniTest, AnInnerFrameLeavesTheHolesOfAnOuterOne) {
  const jobject hole = NewText();
  NewText();
  env->DeleteLocalRef(hole);
  ASSERT_EQ(env->PushLocalFrame(1), JNI_OK);
  EXPECT_NE(NewText(), hole);
  env->PopLocalFrame(nullptr);
  EXPECT_EQ(NewText(), hole);
}

TEST_F(JniTest, PoppingAFrameKeepsOnlyItsResult) {
  ASSERT_EQ(env->PushLocalFrame(2), JNI_OK);
  const jweak dropped = env->NewWeakGlobalRef(NewText());
  const jobject inner = NewText();
  const jweak kept = env->NewWeakGlobalRef(inner);
  const jobject result = env->PopLocalFrame(inner);
  Collect();
  EXPECT_TRUE(env->IsSameObject(dropped, nullptr));
  EXPECT_FALSE(env->IsSameObject(kept, nullptr));
  EXPECT_TRUE(env->IsSameObject(kept, result));
  env->DeleteWeakGlobalRef(dropped);
  env->DeleteWeakGlobalRef(kept);
}

TEST_F(JniTest, ANativeMethodsFrameClosesThoseThatItLeftOpen) {
  const ptrdiff_t room = LocalFrame::Room(self);
  {
    const RunningScope running(self);
    const LocalFrame frame(self);
    const NativeScope native(self);
    for (int depth = 0; depth < 3; ++depth) {
      ASSERT_EQ(env->PushLocalFrame(1), JNI_OK);
      NewText();
    }
    EXPECT_EQ(LocalFrame::Room(self), room - 3);
  }
  EXPECT_EQ(LocalFrame::Room(self), room);
}

TEST_F(JniTest, EachReferenceKnowsItsKind) {
  const jobject local = NewText();
  const jobject global = env->NewGlobalRef(local);
  const jweak weak = env->NewWeakGlobalRef(local);
  EXPECT_EQ(env->GetObjectRefType(local), JNILocalRefType);
  EXPECT_EQ(env->GetObjectRefType(global), JNIGlobalRefType);
  EXPECT_EQ(env->GetObjectRefType(weak), JNIWeakGlobalRefType);
  env->DeleteLocalRef(local);
  Collect();
  EXPECT_TRUE(env->IsSameObject(weak, global));
  env->DeleteGlobalRef(global);
  Collect();
  EXPECT_EQ(env->NewLocalRef(weak), nullptr);
  env->DeleteWeakGlobalRef(weak);
}

TEST_F(JniTest, ElementsAreWrittenBackUnlessAborted) {
  const jintArray array = env->NewIntArray(1);
  jint* elements = env->GetIntArrayElements(array, nullptr);
  elements[0] = 1;
  env->ReleaseIntArrayElements(array, elements, JNI_COMMIT);
  elements[0] = 2;
  env->ReleaseIntArrayElements(array, elements, JNI_ABORT);
  jint value = 0;
  env->GetIntArrayRegion(array, 0, 1, &value);
  EXPECT_EQ(value, 1);
  env->GetIntArrayRegion(array, 1, INT32_MAX, &value);
  EXPECT_THAT(TakeThrown(), HasSubstr("ArrayIndexOutOfBoundsException"));
}

jdouble Weigh(JNIEnv* /*env*/, jclass /*klass*/, jbyte a, jdouble b, jlong c, jfloat d, jint e,
              jchar f, jshort g, jlong h) {
  return a + 10 * (b + 10 * (c + 10 * (d + 10 * (e + 10 * (f + 10 * (g + 10.0 * h))))));
}

TEST_F(JniTest, ARegisteredFunctionGetsArgumentsFromRegistersAndTheStack) {
  char name[] = "weigh";
  char descriptor[] = "(BDJFICSJ)D";
  ClassBuilder builder;
  builder.name = "Registered";
  builder.AddMethod({name, descriptor, kAccStatic | kAccNative});
  const ByteString bytes = builder.Build();
  const jclass klass = env->DefineClass(
      nullptr, nullptr, reinterpret_cast<const jbyte*>(bytes.data()), std::ssize(bytes));
  const jmethodID method = env->GetStaticMethodID(klass, name, descriptor);
  const auto call = [&] {
    return env->CallStaticDoubleMethod(klass, method, 1, 2.0, jlong{3}, 4.0, 5, 6, 7, jlong{8});
  };
  const JNINativeMethod entry{name, descriptor, reinterpret_cast<void*>(Weigh)};
  ASSERT_EQ(env->RegisterNatives(klass, &entry, 1), JNI_OK);
  EXPECT_EQ(call(), 87654321);
  ASSERT_EQ(env->UnregisterNatives(klass), JNI_OK);
  call();
  EXPECT_THAT(TakeThrown(), HasSubstr("UnsatisfiedLinkError"));
}

}  // namespace
}  // namespace siphon
