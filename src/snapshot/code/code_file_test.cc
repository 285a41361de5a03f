#include "snapshot/code/code_file.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include "base/testing/scratch_folder.h"

namespace siphon {
namespace {

constexpr uint64_t kImage = 77;

int NextDescriptor() {
  const int file = open("/dev/null", O_RDONLY);
  close(file);
  return file;
}

class CodeFileTest : public testing::Test {
 protected:
  void SetUp() override { ASSERT_TRUE(CodeFile::Write(path_, kImage, contents_)); }

  // Each entry must be as it was written, or else missing.
  int CountWholeEntries(const std::string& bytes) {
    folder_.Write("a.code", bytes);
    CodeFile file;
    const int descriptor = NextDescriptor();
    if (file.Open(path_, kImage) != nullptr) return 0;
    int whole = 0;
    for (const CodeFile::Content& content : contents_) {
      const std::string read = file.Read(*file.Find(content.key));
      EXPECT_TRUE(read.empty() || read == content.bytes);
      whole += !read.empty();
    }
    close(descriptor);
    return whole;
  }

  const ScratchFolder folder_;
  const std::string path_ = folder_.path() + "/a.code";
  const std::vector<CodeFile::Content> contents_ = {
      {{16, 5}, "loop"}, {{8, -1}, "other"}, {{16, -2}, "profile", 1}};
};

TEST_F(CodeFileTest, FindsEntriesByKeyAndBySubject) {
  CodeFile file;
  ASSERT_EQ(file.Open(path_, kImage), nullptr);
  EXPECT_EQ(file.Read(*file.Find({16, 5})), "loop");
  EXPECT_EQ(file.Find({16, -1}), nullptr);
  EXPECT_EQ(file.Find({24, 5}), nullptr);
  EXPECT_TRUE(file.EntriesOf(12).empty());
  ASSERT_EQ(file.EntriesOf(16).size(), 2);
  EXPECT_EQ(file.EntriesOf(16)[0].marks, 1);
}

TEST_F(CodeFileTest, IsOnlyForItsImage) {
  CodeFile file;
  EXPECT_STREQ(file.Open(path_, kImage + 1), "it is for another image");
  EXPECT_TRUE(file.entries().empty());
}

TEST_F(CodeFileTest, NoticesAnyChangedByteAndAnyCut) {
  const std::string good = folder_.Read("a.code");
  EXPECT_EQ(CountWholeEntries(good), 3);
  for (size_t at = 0; at < good.size(); ++at) {
    std::string damaged = good;
    damaged[at] ^= 1;
    EXPECT_LT(CountWholeEntries(damaged), 3) << at;
    EXPECT_LT(CountWholeEntries(good.substr(0, at)), 3) << at;
  }
}

TEST_F(CodeFileTest, KeepsReadingAFileThatWasReplaced) {
  CodeFile file;
  ASSERT_EQ(file.Open(path_, kImage), nullptr);
  ASSERT_TRUE(CodeFile::Write(path_, kImage, {}));
  EXPECT_EQ(file.Read(*file.Find({8, -1})), "other");
}

TEST_F(CodeFileTest, ReadsNothingFromADescriptorThatTheProgramHasReused) {
  CodeFile file;
  const int descriptor = NextDescriptor();
  ASSERT_EQ(file.Open(path_, kImage), nullptr);
  ASSERT_GE(dup2(open("/dev/zero", O_RDONLY), descriptor), 0);
  EXPECT_EQ(file.Read(*file.Find({8, -1})), "");
}

TEST_F(CodeFileTest, NeverBecomesAStandardStream) {
  const int input = dup(STDIN_FILENO);
  close(STDIN_FILENO);
  CodeFile file;
  EXPECT_EQ(file.Open(path_, kImage), nullptr);
  EXPECT_EQ(NextDescriptor(), STDIN_FILENO);
  dup2(input, STDIN_FILENO);
}

}  // namespace
}  // namespace siphon
