// Field layout, the hierarchy, the dictionary and its constraints.
#include "runtime/loading/loading.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>
#include <set>
#include <vector>

#include "runtime/loading/dictionary.h"
#include "runtime/objects/collection.h"
#include "runtime/testing/running_vm.h"

namespace siphon {
namespace {

using testing::HasSubstr;

uint32_t OffsetIn(const Class* klass, std::string_view field) {
  return klass->FindDeclaredField(field)->offset;
}

using FieldLayoutTest = VmTest;

TEST_F(FieldLayoutTest, ReferencesComeFirstAndThenTheWidest) {
  ClassBuilder builder = Named("Mixed");
  builder.AddField(0, "tiny", "B");
  builder.AddField(0, "wide", "J");
  builder.AddField(0, "link", "LMixed;");
  builder.AddField(0, "half", "S");
  builder.AddField(kAccStatic, "shared", "J");
  const Class* klass = Define(builder);
  EXPECT_EQ(OffsetIn(klass, "link"), 8U);
  EXPECT_EQ(OffsetIn(klass, "half"), 12U);
  EXPECT_EQ(OffsetIn(klass, "tiny"), 14U);
  EXPECT_EQ(OffsetIn(klass, "wide"), 16U);
  EXPECT_EQ(klass->instance_size, 24U);
  EXPECT_GE(OffsetIn(klass, "shared"), ClassOf(CoreClass::kClass)->instance_size);
}

// The offsets that the collector would visit.
std::set<uint32_t> ReferencesByRuns(const Class& klass, uint32_t width) {
  std::set<uint32_t> offsets;
  for (const ReferenceRun run : klass.reference_runs) {
    for (uint32_t i = 0; i < run.count; ++i) offsets.insert(run.offset + i * width);
  }
  return offsets;
}

TEST_F(FieldLayoutTest, RandomHierarchiesArePackedAndDescribeTheirReferences) {
  constexpr const char* kTypes[] = {"Z", "B", "C", "S", "I", "F", "J", "D", "[I", "LAny;", "[J"};
  const uint32_t width = 1U << SizeShift(BasicType::kReference);
  std::mt19937 random(1);
  for (int family = 0; family < 40; ++family) {
    std::string super = "java/lang/Object";
    std::set<uint32_t> bytes;
    std::set<uint32_t> references;
    for (int depth = 0; depth < 4; ++depth) {
      ClassBuilder builder = Named(fmt::format("Family{}_{}", family, depth), super);
      for (int i = static_cast<int>(random() % (2 + 2 * family)); i > 0; --i) {
        builder.AddField(0, fmt::format("f{}", i), kTypes[random() % std::size(kTypes)]);
      }
      const Class* klass = Define(builder);
      super = builder.name;
      SCOPED_TRACE(super);
      for (const Field& field : klass->fields) {
        const uint32_t size = 1U << SizeShift(field.type);
        ASSERT_EQ(field.offset % size, 0U);
        ASSERT_GE(field.offset, sizeof(Object));
        ASSERT_LE(field.offset + size, klass->instance_size);
        for (uint32_t i = 0; i < size; ++i) ASSERT_TRUE(bytes.insert(field.offset + i).second);
        if (field.type == BasicType::kReference) references.insert(field.offset);
      }
      EXPECT_EQ(klass->instance_size, AlignUp(sizeof(Object) + bytes.size(), 8));
      EXPECT_EQ(ReferencesByRuns(*klass, width), references);
      uint64_t bits = 0;
      if (!references.empty() && *references.rbegin() < sizeof(Object) + size_t{64} * width) {
        for (const uint32_t at : references) bits |= uint64_t{1} << (at - sizeof(Object)) / width;
      }
      EXPECT_EQ(klass->reference_bits, bits);
    }
  }
}

using HierarchyTest = VmTest;

TEST_F(HierarchyTest, SubtypesAreKnownBeyondTheDisplay) {
  std::vector<Class*> chain{BootClass("java/lang/Object")};
  constexpr size_t kFirstSerializable = 5;
  for (int i = 0; i < 2 * Class::kDisplaySize; ++i) {
    ClassBuilder builder = Named(fmt::format("Level{}", i), chain.back()->name->view());
    if (chain.size() == kFirstSerializable) builder.interfaces = {"java/io/Serializable"};
    chain.push_back(Define(builder));
  }
  for (size_t a = 0; a < chain.size(); ++a) {
    EXPECT_EQ(chain[a]->IsSubtypeOf(BootClass("java/io/Serializable")), a >= kFirstSerializable);
    const Class* array = Must(ArrayClassOf(self, chain[a]));
    for (size_t b = 0; b < chain.size(); ++b) {
      EXPECT_EQ(chain[a]->IsSubtypeOf(chain[b]), a >= b) << a << " and " << b;
      EXPECT_EQ(array->IsSubtypeOf(Must(ArrayClassOf(self, chain[b]))), a >= b);
    }
  }
}

TEST_F(HierarchyTest, RefusesWhatCannotBeASuperclass) {
  EXPECT_THAT(ThrownBy(TryDefine(Named("A", "java/lang/String"), loader)), HasSubstr("final"));
  EXPECT_THAT(ThrownBy(TryDefine(Named("B", "java/lang/Runnable"), loader)),
              HasSubstr("IncompatibleClassChangeError"));
  EXPECT_THAT(ThrownBy(TryDefine(Named("C", "Missing"), loader)),
              HasSubstr("NoClassDefFoundError: Missing"));
  EXPECT_EQ(FindLoadedClass(Intern("A"), DataOfLoader(loader.get())), nullptr);
}

class DictionaryTest : public VmTest {
 protected:
  static LoaderData* Data(Handle<> of) { return DataOfLoader(of.get()); }
  static const Symbol* Constrain(const char* descriptor, Handle<> a, Handle<> b) {
    return ConstrainLoaders(Intern(descriptor), Data(a), Data(b));
  }

  const Handle<> second = NewLoader();
  const Handle<> third = NewLoader();
};

TEST_F(DictionaryTest, EachLoaderHasOneClassOfAName) {
  Class* ours = Define(Named("Twin"));
  const Class* theirs = Must(TryDefine(Named("Twin"), second));
  EXPECT_NE(ours, theirs);
  EXPECT_EQ(FindLoadedClass(ours->name, Data(loader)), ours);
  EXPECT_EQ(FindLoadedClass(ours->name, Data(second)), theirs);
  EXPECT_EQ(FindLoadedClass(ours->name, Data(third)), nullptr);
  EXPECT_THAT(ThrownBy(TryDefine(Named("Twin"), loader)), HasSubstr("duplicate class definition"));

  EXPECT_EQ(FindLoadedClass(Intern("[LTwin;"), Data(loader)), nullptr);
  const Class* array = Must(ArrayClassOf(self, ours));
  EXPECT_EQ(FindLoadedClass(Intern("[LTwin;"), Data(loader)), array);
}

TEST_F(DictionaryTest, AConstraintNamesTheClassInDispute) {
  const Class* ours = Define(Named("Twin"));
  Must(TryDefine(Named("Twin"), second));
  EXPECT_EQ(Constrain("(ILOther;[[LTwin;)V", loader, second), ours->name);
  EXPECT_EQ(Constrain("(ILOther;)Ljava/lang/String;", loader, second), nullptr);
}

TEST_F(DictionaryTest, ConstraintsAreTransitiveAndBindLaterLoads) {
  ASSERT_EQ(Constrain("LShared;", loader, second), nullptr);
  ASSERT_EQ(Constrain("LShared;", third, second), nullptr);
  Class* shared = Define(Named("Shared"));
  EXPECT_THAT(ThrownBy(TryDefine(Named("Shared"), third)), HasSubstr("constraint violation"));
  EXPECT_EQ(ThrownBy(RecordLoadedClass(self, Data(third), shared)), "");
  EXPECT_EQ(FindLoadedClass(shared->name, Data(third)), shared);
}

TEST_F(DictionaryTest, ConstraintsOutliveTheLoaderBetweenThem) {
  NarrowRef* watch = nullptr;
  {
    const HandleScope inner(self);
    const Handle<> between = NewLoader();
    watch = NewGlobalHandle(between.get(), Strength::kWeak);
    ASSERT_EQ(Constrain("LShared;", loader, between), nullptr);
    ASSERT_EQ(Constrain("LShared;", between, second), nullptr);
  }
  CollectFully(self, "Test");
  EXPECT_TRUE(Handle<>(watch).is_null());
  DeleteGlobalHandle(watch);
  Define(Named("Shared"));
  EXPECT_THAT(ThrownBy(TryDefine(Named("Shared"), second)), HasSubstr("constraint violation"));
}

}  // namespace
}  // namespace siphon
