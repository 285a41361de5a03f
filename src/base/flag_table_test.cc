#include "base/flag_table.h"

#include <gmock/gmock.h>

#include "base/flags.h"
#include "base/text.h"

namespace siphon {
namespace {

using testing::HasSubstr;

std::string Give(std::string_view name, std::string_view value) {
  return SetFlag(name, value, FlagOrigin::kCommandLine);
}

TEST(ParseSize, TakesUnitsAndRefusesTheRest) {
  EXPECT_EQ(ParseSize("12"), 12U);
  EXPECT_EQ(ParseSize("0x10K"), 16U << 10);
  EXPECT_EQ(ParseSize("3g"), 3ULL << 30);
  for (const char* wrong : {"", "m", "1gb", "-1", "1.5g", "16777216t", "99999999999999999999"}) {
    EXPECT_FALSE(ParseSize(wrong)) << wrong;
  }
}

TEST(FlagTable, SetsEachTypeAndRecordsTheOrigin) {
  EXPECT_FALSE(WasGiven(&flags.tlab_size));
  EXPECT_EQ(Give("TLABSize", "4k") + Give("MaxRAMPercentage", "12.5") +
                Give("OptimizeLimit", "-7") + Give("ResizeTLAB", "false") +
                Give("HeapDumpPath", "a b"),
            "");
  EXPECT_TRUE(WasGiven(&flags.tlab_size));
  EXPECT_EQ(flags.tlab_size, 4096U);
  EXPECT_EQ(flags.max_ram_percentage, 12.5);
  EXPECT_EQ(flags.optimize_limit, -7);
  EXPECT_STREQ(flags.heap_dump_path, "a b");
  EXPECT_EQ(ReadFlag("ResizeTLAB")->AsOption(), "-XX:-ResizeTLAB");
}

TEST(FlagTable, ReportsAValueThatStartUpWorkedOut) {
  flags.max_ram = 1 << 30;
  EXPECT_EQ(ReadFlag("MaxRAM")->origin, FlagOrigin::kErgonomic);
  EXPECT_FALSE(WasGiven(&flags.max_ram));
}

TEST(FlagTable, RefusesWrongValues) {
  EXPECT_THAT(Give("MaxTenuringThreshold", "17"), HasSubstr("outside the allowed range"));
  EXPECT_THAT(Give("MinRAMPercentage", "100.5"), HasSubstr("outside the allowed range"));
  for (const char* wrong : {"", "half", "1.2.3", "nan"}) {
    EXPECT_THAT(Give("MinRAMPercentage", wrong), HasSubstr("Improperly")) << wrong;
  }
  EXPECT_THAT(Give("NewSize", "-1"), HasSubstr("Improperly"));
  EXPECT_EQ(flags.max_tenuring_threshold, 15);
}

TEST(FlagTable, ToolsSetOnlyManageableFlags) {
  EXPECT_EQ(SetFlag("HeapDumpOnOutOfMemoryError", "1", FlagOrigin::kAttach), "");
  EXPECT_TRUE(flags.heap_dump_on_out_of_memory);
  EXPECT_THAT(SetFlag("NewRatio", "3", FlagOrigin::kAttach), HasSubstr("cannot be changed"));
}

}  // namespace
}  // namespace siphon
