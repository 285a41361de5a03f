#include "snapshot/classes/class_source.h"

#include <gmock/gmock.h>

namespace siphon {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ClassSourceTest, ReadsTheUrlsOfFilesAndFolders) {
  EXPECT_THAT(StepsOfSource("file:/a/b.jar"), ElementsAre("/a/b.jar"));
  EXPECT_THAT(StepsOfSource("file:///a/classes/"), ElementsAre("/a/classes/"));
  EXPECT_THAT(StepsOfSource("file://localhost/a"), ElementsAre("/a"));
  EXPECT_THAT(StepsOfSource("file:/my%20f%c3%b6lder/50%/%2"), ElementsAre("/my földer/50%/%2"));
}

TEST(ClassSourceTest, ReadsTheUrlsOfNestedArchives) {
  EXPECT_THAT(StepsOfSource("jar:file:/a.jar!/"), ElementsAre("/a.jar"));
  EXPECT_THAT(StepsOfSource("jar:file:/a.jar!/lib/b.jar!/"), ElementsAre("/a.jar", "lib/b.jar"));
  EXPECT_THAT(StepsOfSource("jar:nested:/a.jar/!classes/!/"), ElementsAre("/a.jar", "classes"));
  EXPECT_THAT(StepsOfSource("jar:war:file:/a.war*/lib/b.jar!/"),
              ElementsAre("/a.war", "lib/b.jar"));
}

TEST(ClassSourceTest, NamesNothingElsewhere) {
  for (const char* url : {"", "Main", "http://user:word@host/a.jar", "file://host/a.jar",
                          "file:relative.jar", "jar:https://host/a.jar!/"}) {
    EXPECT_THAT(StepsOfSource(url), IsEmpty()) << url;
  }
}

}  // namespace
}  // namespace siphon
