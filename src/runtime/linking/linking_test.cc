// Vtables, selection, access control and initialisation.
#include "runtime/linking/linking.h"

#include <gmock/gmock.h>

#include <vector>

#include "runtime/linking/access.h"
#include "runtime/linking/resolution.h"
#include "runtime/testing/running_vm.h"

namespace siphon {
namespace {

using testing::HasSubstr;

constexpr int kPackagePrivate = 0;

class SelectionTest : public VmTest {
 protected:
  // Each declares `void run()`.
  static ClassBuilder WithRun(ClassBuilder builder, int flags) {
    builder.AddMethod({.flags = flags, .code = (flags & kAccAbstract) != 0 ? "" : "return"});
    return builder;
  }
  Class* DefineClass(const char* name, const Class* super, int flags) {
    return Define(WithRun(Named(name, super->name->view()), flags));
  }
  Class* DefineInterface(const char* name, std::vector<std::string> supers, int flags) {
    ClassBuilder builder = WithRun(Named(name), kAccPublic | flags);
    builder.flags = kAccPublic | kAccInterface | kAccAbstract;
    builder.interfaces = std::move(supers);
    return Define(builder);
  }
  Class* Implement(const char* name, std::vector<std::string> interfaces) {
    ClassBuilder builder = Named(name);
    builder.interfaces = std::move(interfaces);
    return Define(builder);
  }

  static Method* RunOf(const Class* klass) { return klass->FindDeclaredMethod("run", "()V"); }
  // The class whose method runs when that of `resolved` is called.
  std::string_view Selected(Class* receiver, const Class* resolved) {
    return Must(SelectMethod(self, receiver, RunOf(resolved)))->holder->name->view();
  }

  Class* const object = BootClass("java/lang/Object");
};

TEST_F(SelectionTest, AnOverrideTakesTheSlotAndOtherMethodsNeedNone) {
  Class* base = DefineClass("Base", object, kAccPublic);
  Class* derived = DefineClass("Derived", base, kAccPublic);
  EXPECT_EQ(base->vtable_length, object->vtable_length + 1);
  EXPECT_EQ(derived->vtable_length, base->vtable_length);
  EXPECT_EQ(derived->vtable()[RunOf(base)->dispatch_key].get(), RunOf(derived));
  EXPECT_TRUE(RunOf(base)->is_overridden);
  EXPECT_FALSE(RunOf(derived)->is_overridden);
  for (const int flags : {kAccPrivate, kAccStatic, kAccFinal}) {
    const Class* klass = DefineClass(fmt::format("Direct{}", flags).c_str(), object, flags);
    EXPECT_EQ(klass->vtable_length, object->vtable_length);
    EXPECT_EQ(RunOf(klass)->dispatch, Dispatch::kDirect);
  }
}

TEST_F(SelectionTest, APackagePrivateMethodIsOverriddenOnlyFromItsPackage) {
  const Class* base = DefineClass("a/Base", object, kPackagePrivate);
  Class* stranger = DefineClass("b/Stranger", base, kAccPublic);
  Class* relative = DefineClass("a/Relative", stranger, kAccPublic);
  EXPECT_EQ(Selected(stranger, base), "a/Base");
  EXPECT_EQ(Selected(relative, base), "a/Relative");
  EXPECT_EQ(Selected(relative, stranger), "a/Relative");
}

TEST_F(SelectionTest, OverridingIsTransitiveThroughAWiderMethod) {
  const Class* base = DefineClass("a/Base", object, kPackagePrivate);
  const Class* wider = DefineClass("a/Wider", base, kAccProtected);
  EXPECT_EQ(Selected(DefineClass("b/Far", wider, kAccPublic), base), "b/Far");
}

TEST_F(SelectionTest, APrivateMethodOverridesNothing) {
  const Class* base = DefineClass("Base", object, kAccPublic);
  EXPECT_EQ(Selected(DefineClass("Secretive", base, kAccPrivate), base), "Base");
}

TEST_F(SelectionTest, AFinalMethodBindsOnlyThoseWhoCouldOverrideIt) {
  DefineClass("a/Base", object, kAccFinal);
  EXPECT_THAT(ThrownBy(TryDefine(WithRun(Named("a/Near", "a/Base"), kAccPublic), loader)),
              HasSubstr("overrides final method"));
  EXPECT_EQ(ThrownBy(TryDefine(WithRun(Named("b/Far", "a/Base"), kAccPublic), loader)), "");
}

TEST_F(SelectionTest, TheMostSpecificDefaultMethodWins) {
  const Class* top = DefineInterface("Top", {}, 0);
  DefineInterface("Left", {"Top"}, 0);
  DefineInterface("Right", {"Top"}, 0);
  DefineInterface("Again", {"Top"}, kAccAbstract);
  EXPECT_EQ(Selected(Implement("One", {"Top", "Left"}), top), "Left");
  EXPECT_EQ(Selected(Implement("Rescued", {"Again", "Right"}), top), "Right");
  EXPECT_THAT(ThrownBy(SelectMethod(self, Implement("Both", {"Left", "Right"}), RunOf(top))),
              HasSubstr("Conflicting default methods"));
  EXPECT_THAT(ThrownBy(SelectMethod(self, Implement("None", {"Again"}), RunOf(top))),
              HasSubstr("AbstractMethodError"));
}

class AccessTest : public VmTest {
 protected:
  bool MayUse(Class* from, const Class* referenced, int flags) {
    return Must(IsMemberAccessible(self, from, referenced, holder, flags));
  }
  Class* DefineClaimant(const char* name, const char* host) {
    ClassBuilder builder = Named(name);
    builder.attributes = {{"NestHost", Shorts({builder.Class(host)})}};
    return Define(builder);
  }
  Class* DefineHolder() {
    ClassBuilder builder = Named("a/Holder");
    builder.attributes = {
        {"NestMembers", Shorts({2, builder.Class("a/Inner"), builder.Class("b/Inner")})}};
    return Define(builder);
  }

  Class* const holder = DefineHolder();
};

TEST_F(AccessTest, APackageIsANameAndALoader) {
  EXPECT_TRUE(MayUse(Define(Named("a/Near")), holder, kPackagePrivate));
  EXPECT_FALSE(MayUse(Define(Named("b/Far")), holder, kPackagePrivate));
  EXPECT_FALSE(MayUse(Must(TryDefine(Named("a/Near"), NewLoader())), holder, kPackagePrivate));
}

TEST_F(AccessTest, AProtectedMemberIsNotReachedThroughASibling) {
  Class* child = Define(Named("b/Child", "a/Holder"));
  const Class* sibling = Define(Named("c/Sibling", "a/Holder"));
  EXPECT_TRUE(MayUse(child, holder, kAccProtected));
  EXPECT_TRUE(MayUse(child, child, kAccProtected));
  EXPECT_FALSE(MayUse(child, sibling, kAccProtected));
  EXPECT_TRUE(MayUse(child, sibling, kAccProtected | kAccStatic));
  EXPECT_FALSE(MayUse(Define(Named("b/Far")), holder, kAccProtected | kAccStatic));
}

TEST_F(AccessTest, ANestNeedsBothSidesAndOnePackage) {
  EXPECT_TRUE(MayUse(DefineClaimant("a/Inner", "a/Holder"), holder, kAccPrivate));
  for (Class* refused :
       {DefineClaimant("a/Unlisted", "a/Holder"), DefineClaimant("b/Inner", "a/Holder"),
        DefineClaimant("a/Orphan", "a/Missing")}) {
    EXPECT_FALSE(MayUse(refused, holder, kAccPrivate)) << refused->ExternalName();
    EXPECT_EQ(Must(NestHost(self, refused)), refused);
  }
}

TEST_F(AccessTest, AClassMustBePublicAndExported) {
  EXPECT_TRUE(IsClassAccessible(holder, BootClass("java/lang/String")));
  Class* hidden = BootClass("java/lang/AbstractStringBuilder");
  EXPECT_FALSE(IsClassAccessible(holder, hidden));
  EXPECT_FALSE(IsClassAccessible(holder, Must(ArrayClassOf(self, hidden))));
  EXPECT_THAT(ThrownBy(CheckClassAccess(self, holder, BootClass("jdk/internal/misc/Unsafe"))),
              HasSubstr("module java.base does not export jdk.internal.misc"));
}

using InitializationTest = VmTest;

TEST_F(InitializationTest, AFailureIsRememberedAndReachesSubclasses) {
  ClassBuilder builder = Named("Failing");
  builder.AddMethod({.name = "<clinit>", .flags = kAccStatic, .code = "aconst_null athrow"});
  Class* failing = Define(builder);
  EXPECT_THAT(ThrownBy(EnsureInitialized(self, failing)), HasSubstr("ExceptionInInitializerError"));
  EXPECT_EQ(failing->state, ClassState::kFailed);
  EXPECT_THAT(ThrownBy(EnsureInitialized(self, Define(Named("Child", "Failing")))),
              HasSubstr("Could not initialize class Failing"));
}

TEST_F(InitializationTest, AClassThatFailsVerificationStaysUnlinked) {
  ClassBuilder builder = Named("Unsound");
  builder.AddMethod({.code = "iconst_0 athrow"});
  Class* unsound = Define(builder);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(ThrownBy(LinkClass(self, unsound)), HasSubstr("VerifyError"));
    EXPECT_EQ(unsound->state, ClassState::kLoaded);
  }
}

}  // namespace
}  // namespace siphon
