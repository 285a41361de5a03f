#include "vm/options.h"

#include <gmock/gmock.h>

#include "base/flags.h"

namespace siphon {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

class Options : public testing::Test {
 protected:
  void TearDown() override { flags = {}; }
  std::string Parse(std::string_view line) {
    std::vector<Option> options;
    EXPECT_TRUE(SplitOptions(line, FlagOrigin::kCommandLine, options));
    flags.max_heap_size = kGiB;  // An earlier test may have marked it as given.
    return ParseOptions(options, false, parsed_);
  }

  VmOptions parsed_;
};

TEST_F(Options, ShortFormsSetFlags) {
  ASSERT_EQ(Parse("-Xmx1g -Xmx64M -Xmn8m -Xss204801 -Xcomp -Xint -Xminf0.2 -XX:MaxRAMFraction=8"),
            "");
  EXPECT_EQ(flags.max_heap_size, 64 * kMiB);
  EXPECT_EQ(flags.max_new_size, 8 * kMiB);
  EXPECT_EQ(flags.thread_stack_size, 201);
  EXPECT_TRUE(flags.use_interpreter && !flags.use_compiler);
  EXPECT_EQ(flags.min_heap_free_ratio, 20);
  EXPECT_EQ(flags.max_ram_percentage, 12.5);
}

TEST_F(Options, ModuleOptionsBecomeNumberedProperties) {
  ASSERT_EQ(Parse("--add-modules=a --module-path=p --add-modules=b -Dk='v w=x' -Dbare"), "");
  EXPECT_THAT(parsed_.library.properties,
              ElementsAre(FieldsAre("jdk.module.addmods.0", "a"), FieldsAre("jdk.module.path", "p"),
                          FieldsAre("jdk.module.addmods.1", "b"), FieldsAre("k", "v w=x"),
                          FieldsAre("bare", "")));
}

TEST_F(Options, AssertionsKeepTheirOrder) {
  ASSERT_EQ(Parse("-esa -ea:app... -da:app.Main -Dsun.java.command=Main"), "");
  EXPECT_TRUE(parsed_.library.enable_system_assertions && !parsed_.library.enable_assertions);
  EXPECT_THAT(parsed_.library.assertions,
              ElementsAre(FieldsAre("app", true, true), FieldsAre("app.Main", false, false)));
  EXPECT_THAT(parsed_.library.jvm_arguments, ElementsAre("-esa", "-ea:app...", "-da:app.Main"));
}

TEST_F(Options, FlagsNeedTheFormOfTheirType) {
  EXPECT_THAT(Parse("-XX:UseTLAB"), HasSubstr("Missing +/-"));
  EXPECT_THAT(Parse("-XX:+NewRatio"), HasSubstr("Unexpected +/-"));
  EXPECT_THAT(Parse("-XX:+UseTLAB=1"), HasSubstr("Improperly"));
  EXPECT_THAT(Parse("-XX:NewRatio"), HasSubstr("Improperly"));
  EXPECT_THAT(Parse("-XX:"), HasSubstr("Unrecognized"));
  EXPECT_THAT(Parse("-XX:MinHeapFreeRatio=50 -XX:MaxHeapFreeRatio=40"), HasSubstr("must be less"));
}

TEST_F(Options, CommandsAccumulate) {
  ASSERT_EQ(Parse("-XX:OnOutOfMemoryError=a -XX:OnOutOfMemoryError=b"), "");
  EXPECT_STREQ(flags.on_out_of_memory_error, "a;b");
}

}  // namespace
}  // namespace siphon
