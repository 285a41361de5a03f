#include "snapshot/files/spool.h"

#include <gtest/gtest.h>

namespace siphon {
namespace {

TEST(SpoolTest, KeepsWhatIsNoLongerResident) {
  Spool spool(1 << 20);
  std::string all;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    const std::string piece(30'001, letter);
    EXPECT_TRUE(spool.Append(piece) == piece);
    all += piece;
  }
  EXPECT_TRUE(spool.contents() == all);
}

TEST(SpoolTest, TakesAPieceWhollyOrNotAtAll) {
  Spool spool(5);
  EXPECT_EQ(spool.Append("abc"), "abc");
  EXPECT_EQ(spool.Append("def"), "");
  EXPECT_EQ(spool.Append("gh"), "gh");
  EXPECT_EQ(spool.contents(), "abcgh");
}

TEST(SpoolTest, HasAllItsRoomAgainOnceCleared) {
  Spool spool(5);
  EXPECT_EQ(spool.Append("abcde"), "abcde");
  spool.Clear();
  EXPECT_EQ(spool.contents(), "");
  EXPECT_EQ(spool.Append("fghij"), "fghij");
}

}  // namespace
}  // namespace siphon
