#include "base/log.h"

#include <gmock/gmock.h>

#include "base/log_options.h"
#include "base/testing/scratch_folder.h"

namespace siphon {
namespace {

using testing::HasSubstr;

class Log : public testing::Test {
 protected:
  void TearDown() override { ConfigureLog("disable"); }
  void Send(std::string_view selections, std::string_view rest) {
    ASSERT_EQ(ConfigureLog(fmt::format("{}:file={}/log:{}", selections, folder_.path(), rest)), "");
  }

  ScratchFolder folder_;
};

TEST_F(Log, SelectsByTagsAndLevel) {
  Send("gc*,heap+gc=off,class+load=debug", "tags,level");
  LOG(kGcAge, kInfo, "a");
  LOG(kGcAge, kDebug, "too fine");
  LOG(kGcHeap, kInfo, "turned off");
  LOG(kGc, kInfo, "b");
  LOG(kClassLoad, kDebug, "c");
  LOG(kClassInit, kInfo, "not selected");
  EXPECT_EQ(folder_.Read("log"), "[info][gc,age] a\n[info][gc    ] b\n[debug][class,load] c\n");
}

TEST_F(Log, RotatesBySizeAndKeepsAnEarlierRun) {
  folder_.Write("log", "earlier\n");
  Send("gc", "none:filecount=2,filesize=4");
  LOG(kGc, kInfo, "one");
  EXPECT_EQ(folder_.Read("log.0"), "earlier\n");
  LOG(kGc, kInfo, "two");
  LOG(kGc, kInfo, "3");
  EXPECT_EQ(folder_.Read("log.1") + folder_.Read("log.0") + folder_.Read("log"), "one\ntwo\n3\n");
}

TEST_F(Log, ListsOutputsAndFindsThemByNumber) {
  Send("gc*=debug,safepoint", "none:filecount=2");
  ASSERT_EQ(ConfigureLog("gc*=trace:#2:pid,tags"), "");
  EXPECT_THAT(ListLogOutputs(),
              HasSubstr(fmt::format(" #2: file={}/log all=off,safepoint=info,gc*=trace pid,tags "
                                    "filecount=2,filesize=20480K",
                                    folder_.path())));
  ASSERT_EQ(ConfigureLog("all=off:#2"), "");
  EXPECT_THAT(ConfigureLog("gc:#2"), HasSubstr("index '#2'"));
}

TEST_F(Log, RotatesOnRequest) {
  Send("gc", "none");
  LOG(kGc, kInfo, "old");
  RotateLogFiles();
  LOG(kGc, kInfo, "new");
  EXPECT_EQ(folder_.Read("log.0"), "old\n");
  EXPECT_EQ(folder_.Read("log"), "new\n");
}

TEST_F(Log, FoldsLinesOnRequest) {
  Send("gc", "none:foldmultilines=true");
  LOG(kGc, kInfo, "a\nb\\c");
  EXPECT_EQ(folder_.Read("log"), "a\\nb\\\\c\n");
}

TEST_F(Log, NamesWhatIsWrong) {
  EXPECT_THAT(ConfigureLog("gc+nope"), HasSubstr("tag 'nope'"));
  EXPECT_THAT(ConfigureLog("gc=loud"), HasSubstr("level 'loud'"));
  EXPECT_THAT(ConfigureLog("gc::colour"), HasSubstr("decorator 'colour'"));
  EXPECT_THAT(ConfigureLog("gc:::filesize=big"), HasSubstr("'filesize=big'"));
  EXPECT_FALSE(IsLogged(LogTags::kGc));
}

}  // namespace
}  // namespace siphon
