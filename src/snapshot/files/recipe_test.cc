#include "snapshot/files/recipe.h"

#include <gtest/gtest.h>

namespace siphon {
namespace {

TEST(RecipeTest, KeepsKindsAndFieldsOfAnyBytes) {
  const uint64_t number = 0x0102'0000'0000'ff00;
  const std::string_view awkward("a\0\nb", 4);
  std::string recipe;
  AppendRecord(recipe, {RecordKind::kClass, {AsField(number), awkward, ""}});
  AppendRecord(recipe, {RecordKind::kProperty, {}});

  const std::vector<Record> records = ParseRecipe(recipe);
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(records[0].kind, RecordKind::kClass);
  EXPECT_EQ(records[0].Number(0), number);
  EXPECT_EQ(records[0].fields[1], awkward);
  EXPECT_EQ(records[0].fields[2], "");
  EXPECT_TRUE(records[1].fields.empty());
}

TEST(RecipeTest, DropsOnlyTheRecordThatWasCutShort) {
  std::string recipe;
  AppendRecord(recipe, {RecordKind::kProperty, {"key", "value"}});
  const size_t first_end = recipe.size();
  AppendRecord(recipe, {RecordKind::kHotMethod, {"name", "index"}});
  for (size_t length = 0; length < recipe.size(); ++length) {
    EXPECT_EQ(ParseRecipe(recipe.substr(0, length)).size(), length < first_end ? 0 : 1) << length;
  }
}

}  // namespace
}  // namespace siphon
