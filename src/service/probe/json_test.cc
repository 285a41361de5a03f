#include "service/probe/json.h"

#include <gtest/gtest.h>

namespace siphon::probe {
namespace {

std::string Quoted(std::string_view text) {
  Json json;
  json.Text(nullptr, text);
  return json.text();
}

TEST(ProbeJson, SeparatesMembersAndElements) {
  Json json;
  json.Object(nullptr, [&] {
    json.Array("a", [&] {
      json.Text(nullptr, "{");
      json.Number(nullptr, -1);
    });
    json.Null("b");
  });
  EXPECT_EQ(json.text(), R"({"a":["{",-1],"b":null})");
}

TEST(ProbeJson, KeepsTextOnOneLine) { EXPECT_EQ(Quoted("\"\\\n"), R"("\"\\\u000a")"); }

TEST(ProbeJson, ReadsBothKindsOfUtf8) {
  EXPECT_EQ(Quoted("\xc0\x80"), R"("\u0000")");
  EXPECT_EQ(Quoted("\xf0\x9f\x98\x80"), R"("\ud83d\ude00")");
  EXPECT_EQ(Quoted("\xed\xa0\xbd\xed\xb8\x80"), R"("\ud83d\ude00")");
}

TEST(ProbeJson, ReplacesWhatIsNoCharacter) {
  EXPECT_EQ(Quoted("\xed\xa0\xbdx\x80\xe4"), R"("\ufffdx\ufffd\ufffd")");
}

}  // namespace
}  // namespace siphon::probe
