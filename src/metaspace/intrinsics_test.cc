#include "metaspace/intrinsics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "base/flags.h"
#include "metaspace/class.h"
#include "metaspace/member_index.h"
#include "releases/jdk_version.h"

namespace siphon {
namespace {

class IntrinsicsTest : public testing::Test {
 protected:
  void SetUp() override { linked_jdk = {17, 15}; }
  void TearDown() override {
    arena_.Release();
    linked_jdk = {};
    flags.skip_intrinsics = nullptr;
  }

  // The only method of a class that has just been defined.
  Method& Define(std::string_view holder, std::string_view name, std::string_view descriptor) {
    auto* klass = arena_.New<Class>();
    klass->name = Intern(holder);
    klass->methods = NewMembers<Method>(arena_, 1);
    Method& method = klass->methods[0];
    method.holder = klass;
    method.name = Intern(name);
    method.descriptor = Intern(descriptor);
    IndexMembers(klass->methods);
    IdentifyIntrinsics(*klass);
    return method;
  }

  Arena arena_;
};

TEST_F(IntrinsicsTest, GoByClassNameAndExactDescriptor) {
  constexpr std::string_view kPreconditions = "jdk/internal/util/Preconditions";
  constexpr std::string_view kOfInts = "(IILjava/util/function/BiFunction;)I";
  EXPECT_EQ(Define(kPreconditions, "checkIndex", kOfInts).intrinsic, Intrinsic::kCheckIndex);
  EXPECT_EQ(Define(kPreconditions, "checkSize", kOfInts).intrinsic, Intrinsic::kNone);
  EXPECT_EQ(Define(kPreconditions, "checkIndex", "(II)I").intrinsic, Intrinsic::kNone);
  EXPECT_EQ(Define("java/util/Objects", "checkIndex", kOfInts).intrinsic, Intrinsic::kNone);
}

TEST_F(IntrinsicsTest, EachRowHasAMethodOfItsOwn) {
  std::set<Intrinsic> found;
  const auto expect = [&](Intrinsic id, Intrinsic wanted) {
    EXPECT_EQ(id, wanted);
    EXPECT_TRUE(found.insert(id).second);
  };
  std::string_view holder;
#define SIPHON_HOLDER(name) holder = name;
#define SIPHON_EXPECT(id, name, descriptor, versions, ...)                                       \
  if ((versions).Contains(linked_jdk)) {                                                         \
    expect(                                                                                      \
        IsLinker(Intrinsic::id) ? FindLinker(name) : Define(holder, name, descriptor).intrinsic, \
        Intrinsic::id);                                                                          \
  }
  SIPHON_INTRINSICS(SIPHON_HOLDER, SIPHON_EXPECT)
  EXPECT_EQ(found.size(), std::ranges::count(ListIntrinsics(), '\n'));
  EXPECT_EQ(FindLinker("invokeExact"), Intrinsic::kNone);
}

TEST_F(IntrinsicsTest, ARowOutsideItsVersionsIsNotUsed) {
  const auto compress = [&](std::string_view version) {
    linked_jdk = JdkVersion::Parse(version);
    return Define("java/lang/StringUTF16", "compress", "([CI[BII)I").intrinsic;
  };
  EXPECT_EQ(compress("17"), Intrinsic::kCompressChars);
  EXPECT_EQ(compress("17.0.21.1"), Intrinsic::kCompressChars);
  EXPECT_EQ(compress("17.0.200"), Intrinsic::kNone);
  EXPECT_EQ(compress("21.0.2"), Intrinsic::kNone);
  EXPECT_EQ(ListIntrinsics().find("StringUTF16.compress"), std::string::npos);
}

TEST_F(IntrinsicsTest, ASkippedMethodKeepsItsId) {
  const Method& sin = Define("java/lang/Math", "sin", "(D)D");
  const Method& cos = Define("java/lang/Math", "cos", "(D)D");
  flags.skip_intrinsics = "Math.sin";
  EXPECT_EQ(sin.intrinsic, Intrinsic::kSin);
  EXPECT_EQ(IntrinsicToUse(sin), Intrinsic::kNone);
  EXPECT_EQ(IntrinsicToUse(cos), Intrinsic::kCos);
}

TEST(JdkVersionsTest, HaveARangeOfUpdatesForEachRelease) {
  constexpr JdkVersions kSet = Jdk(17).From(2).Through(9) | Jdk(21).From(3);
  for (const char* inside : {"17.0.2", "17.0.9.1", "17.0.9-ea", "21.0.3+9", "21.0.99"}) {
    EXPECT_TRUE(kSet.Contains(JdkVersion::Parse(inside))) << inside;
  }
  for (const char* outside : {"", "17", "17-ea", "17.0.1", "17.0.10", "19.0.2", "21.0.2", "25"}) {
    EXPECT_FALSE(kSet.Contains(JdkVersion::Parse(outside))) << outside;
  }
}

}  // namespace
}  // namespace siphon
