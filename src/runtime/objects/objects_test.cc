// Strings, the string table, allocation and array copies.
#include <gmock/gmock.h>

#include <vector>

#include "runtime/objects/allocation.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/strings.h"
#include "runtime/testing/running_vm.h"

namespace siphon {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class StringTest : public VmTest {
 protected:
  Handle<String> Make(std::string_view text) { return scope.New(Must(NewString(self, text))); }
  Handle<String> Interned(std::string_view text) {
    return scope.New(InternString(Must(NewString(self, text))));
  }
};

TEST_F(StringTest, TextTakesOneByteACharacterWhereItCan) {
  EXPECT_EQ(Make("caf\u00e9")->coder, String::kLatin1);
  EXPECT_EQ(Make("caf\u00e9")->length(), 4);
  EXPECT_EQ(Make("\u0100")->coder, String::kUtf16);
}

TEST_F(StringTest, BothFormsOfUtf8AreReadAndWritten) {
  constexpr auto kStandard = "a\0\U0001f600"sv;
  constexpr auto kModified = "a\xc0\x80\xed\xa0\xbd\xed\xb8\x80"sv;
  for (const std::string_view text : {kStandard, kModified}) {
    const Handle<String> string = Make(text);
    EXPECT_EQ(string->length(), 4);
    EXPECT_EQ(ToUtf8(string.get()), kStandard);
    EXPECT_EQ(ToModifiedUtf8(string.get()), kModified);
  }
}

TEST_F(StringTest, EqualBytesInAnotherCoderAreAnotherString) {
  const Handle<String> narrow = Interned("AA");
  const Handle<String> wide = Interned("\u4141");
  EXPECT_TRUE(narrow.get() != wide.get());
}

TEST_F(StringTest, TheTableGrowsFollowsMovesAndForgetsTheDead) {
  CollectFully(self, "Test");
  const StringTableSize before = GetStringTableSize();
  const size_t count = 2 * before.capacity;
  constexpr size_t kKeptOneIn = 16;
  std::vector<Handle<String>> kept;
  for (size_t i = 0; i < count; i += kKeptOneIn) kept.push_back(Interned(fmt::format("s{}", i)));
  {
    const HandleScope inner(self);
    for (size_t i = 0; i < count; ++i) Interned(fmt::format("s{}", i));
    EXPECT_EQ(GetStringTableSize().strings, before.strings + count);
    EXPECT_GT(GetStringTableSize().capacity, count);
  }
  CollectFully(self, "Test");
  EXPECT_EQ(GetStringTableSize().strings, before.strings + kept.size());
  for (size_t i = 0; i < kept.size(); ++i) {
    const Handle<String> again = Interned(fmt::format("s{}", i * kKeptOneIn));
    ASSERT_TRUE(again.get() == kept[i].get()) << i;
  }
}

class ArrayTest : public VmTest {
 protected:
  Handle<Array> Ints(const std::vector<int32_t>& values) {
    const auto length = static_cast<int32_t>(values.size());
    const auto array = scope.New(Must(NewPrimitiveArray(self, BasicType::kInt, length)));
    std::copy(values.begin(), values.end(), array->data<int32_t>(NoGcScope()));
    return array;
  }
  static std::vector<int32_t> ValuesOf(Handle<Array> array) {
    return {array->data<int32_t>(NoGcScope()), array->data<int32_t>(NoGcScope()) + array->length};
  }
  std::string Copy(Handle<> source, int32_t from, Handle<> target, int32_t to, int32_t length) {
    return ThrownBy(CopyArray(self, source.get(), from, target.get(), to, length));
  }
};

TEST_F(ArrayTest, ImpossibleLengthsThrow) {
  EXPECT_EQ(ThrownBy(NewPrimitiveArray(self, BasicType::kLong, -3)),
            "java.lang.NegativeArraySizeException: -3");
  EXPECT_THAT(ThrownBy(NewPrimitiveArray(self, BasicType::kLong, INT32_MAX)),
              HasSubstr("exceeds VM limit"));
  EXPECT_THAT(ThrownBy(NewPrimitiveArray(self, BasicType::kLong, 1 << 29)),
              HasSubstr("Java heap space"));
}

TEST_F(ArrayTest, ACopyMayOverlapButNotOverrun) {
  const Handle<Array> array = Ints({1, 2, 3, 4, 5});
  EXPECT_EQ(Copy(array, 0, array, 1, 3), "");
  EXPECT_THAT(ValuesOf(array), ElementsAre(1, 1, 2, 3, 5));
  EXPECT_EQ(Copy(array, 2, array, 0, 3), "");
  EXPECT_EQ(Copy(array, 5, array, 5, 0), "");
  EXPECT_THAT(Copy(array, 2, array, 0, INT32_MAX), HasSubstr("ArrayIndexOutOfBoundsException"));
  EXPECT_THAT(Copy(array, 0, array, -1, 1), HasSubstr("ArrayIndexOutOfBoundsException"));
  EXPECT_THAT(ValuesOf(array), ElementsAre(2, 3, 5, 3, 5));
}

TEST_F(ArrayTest, ACheckedCopyStopsAtTheFirstMisfit) {
  const auto source = scope.New(Must(NewObjectArray(self, BootClass("java/lang/Object"), 3)));
  const auto target = scope.New(Must(NewObjectArray(self, BootClass("java/lang/String"), 3)));
  const auto text = scope.New(Must(NewString(self, "text")));
  source->Set(0, text.get());
  source->Set(1, loader.get());
  source->Set(2, text.get());
  EXPECT_THAT(Copy(source, 0, target, 0, 3), HasSubstr("ArrayStoreException"));
  EXPECT_TRUE(target->Get<String>(0) == text.get());
  EXPECT_TRUE(target->Get(1) == nullptr && target->Get(2) == nullptr);
}

}  // namespace
}  // namespace siphon
