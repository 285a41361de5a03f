#include <gmock/gmock.h>

#include "service/commands/command.h"

namespace siphon {
namespace {

using testing::HasSubstr;

constexpr Parameter kParameters[] = {
    {"file", "", Parameter::kText, Parameter::kMandatory},
    {"-all", ""},
    {"-level", "", Parameter::kInteger},
};

std::string ProblemWith(std::string_view text) {
  return CommandArguments().Parse(kParameters, text);
}

TEST(CommandArguments, TakesOptionsAndPositionsInAnyOrder) {
  CommandArguments arguments;
  ASSERT_EQ(arguments.Parse(kParameters, " -level=3  'a b=c' -all=TRUE"), "");
  EXPECT_EQ(arguments.Text("file"), "a b=c");
  EXPECT_EQ(arguments.Text("-level"), "3");
  EXPECT_TRUE(arguments.IsTrue("-all"));
}

TEST(CommandArguments, APositionMayBeGivenByName) {
  CommandArguments arguments;
  ASSERT_EQ(arguments.Parse(kParameters, "file=x"), "");
  EXPECT_EQ(arguments.Text("file"), "x");
  EXPECT_FALSE(arguments.IsTrue("-all"));
}

TEST(CommandArguments, NamesEachMistake) {
  EXPECT_THAT(ProblemWith("-all"), HasSubstr("'file' is mandatory"));
  EXPECT_THAT(ProblemWith("x y"), HasSubstr("Unknown argument 'y'"));
  EXPECT_THAT(ProblemWith("x -all=maybe"), HasSubstr("Boolean parsing error"));
  EXPECT_THAT(ProblemWith("x -level=3k"), HasSubstr("Integer parsing error"));
  EXPECT_THAT(ProblemWith("x -all -all"), HasSubstr("Duplicates"));
  EXPECT_THAT(ProblemWith("'x"), HasSubstr("Format error"));
}

}  // namespace
}  // namespace siphon
