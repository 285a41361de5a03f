#include "metaspace/class.h"

#include <gtest/gtest.h>

#include "metaspace/attributes.h"
#include "metaspace/member_index.h"

namespace siphon {
namespace {

class ClassTest : public testing::Test {
 protected:
  void TearDown() override { arena_.Release(); }

  Class* NewClass(std::string_view name) {
    auto* klass = arena_.New<Class>();
    klass->name = Intern(name);
    return klass;
  }
  AttributeWriter NewWriter() { return AttributeWriter(arena_.NewArray<uint8_t>(40'000).begin()); }

  Arena arena_;
};

TEST_F(ClassTest, FindsEachMethodWithAndWithoutAnIndex) {
  for (const size_t count : {1, 32, 33, 65'535}) {
    Class* klass = NewClass("Many");
    klass->methods = NewMembers<Method>(arena_, count);
    for (size_t i = 0; i < count; ++i) {
      klass->methods[i].name = Intern("m" + std::to_string(i / 3));
      klass->methods[i].descriptor = Intern(std::string("()") + "IJV"[i % 3]);
    }
    IndexMembers(klass->methods);
    for (Method& method : klass->methods) {
      ASSERT_EQ(klass->FindDeclaredMethod(method.name, method.descriptor), &method);
    }
    EXPECT_EQ(klass->FindDeclaredMethod(Intern("m0"), Intern("()Z")), nullptr);
    EXPECT_EQ(klass->FindDeclaredMethod("never interned", "()I"), nullptr);
  }
}

TEST_F(ClassTest, AHiddenClassShowsItsSuffixAfterASlash) {
  Class* hidden = NewClass("a/B+C+0x28");
  EXPECT_EQ(hidden->ExternalName(), "a.B+C+0x28");
  hidden->flags = Class::kHidden;
  EXPECT_EQ(hidden->ExternalName(), "a.B+C/0x28");
  Class* array = NewClass("[La/B+C+0x28;");
  array->kind = ObjectKind::kReferenceArray;
  array->component = hidden;
  EXPECT_EQ(array->ExternalName(), "[La.B+C/0x28;");
}

TEST_F(ClassTest, AttributeListsKeepBodiesOfAnyLength) {
  AttributeWriter writer = NewWriter();
  EXPECT_EQ(writer.EndList(), nullptr);
  for (const size_t length : {0, 127, 128, 16'384}) {
    const std::vector<uint8_t> body(length, 0x80);
    writer.Add(AttributeKind::kRecord, body);
    writer.Add(AttributeKind::kSignature, std::array<uint8_t, 2>{0, 9});
    const AttributeList* list = writer.EndList();
    const Bytes found = FindAttribute(list, "Record");
    EXPECT_EQ(found.size(), length);
    EXPECT_EQ(found.data() + length,
              reinterpret_cast<const uint8_t*>(list) + AttributeWriter::SizeOf(body));
    EXPECT_EQ(FindAttribute(list, "Signature")[1], 9);
    EXPECT_EQ(FindAttribute(list, "NestHost").data(), nullptr);
    EXPECT_EQ(FindAttribute(list, "StackMapTable").data(), nullptr);
  }
}

TEST_F(ClassTest, AnAttributeCountsFromItsVersionOn) {
  EXPECT_EQ(AttributeKindOf("NestHost", 54), AttributeKind::kDropped);
  EXPECT_EQ(AttributeKindOf("NestHost", 55), AttributeKind::kNestHost);
}

TEST_F(ClassTest, LinesComeFromAllTablesInAnyOrder) {
  AttributeWriter writer = NewWriter();
  writer.Add(AttributeKind::kLineNumberTable, std::vector<uint8_t>{0, 2, 0, 20, 0, 3, 0, 2, 0, 1});
  writer.Add(AttributeKind::kLineNumberTable, std::vector<uint8_t>{0, 1, 0, 10, 1, 0});
  auto* code = arena_.New<Code>();
  code->attributes = writer.EndList();
  Method method;
  EXPECT_EQ(method.LineAt(0), -1);
  method.code = code;
  EXPECT_EQ(method.LineAt(1), -1);
  EXPECT_EQ(method.LineAt(9), 1);
  EXPECT_EQ(method.LineAt(10), 256);
  EXPECT_EQ(method.LineAt(99), 3);
}

}  // namespace
}  // namespace siphon
