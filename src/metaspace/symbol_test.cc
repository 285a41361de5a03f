#include "metaspace/symbol.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

#include "metaspace/held_symbol.h"
#include "metaspace/symbol_batch.h"

namespace siphon {
namespace {

TEST(Symbol, EqualTextsShareOneSymbol) {
  EXPECT_EQ(FindSymbol("first/Name"), nullptr);
  const size_t count = SymbolCount();
  const Symbol* symbol = Intern("first/Name");
  EXPECT_EQ(Intern(std::string("first/") + "Name"), symbol);
  EXPECT_EQ(FindSymbol("first/Name"), symbol);
  EXPECT_EQ(SymbolCount(), count + 1);
  EXPECT_NE(Intern("first/Nam"), symbol);
  EXPECT_STREQ(symbol->c_str(), "first/Name");
}

TEST(Symbol, HoldsTheShortestAndTheLongestText) {
  EXPECT_EQ(Intern("")->view(), "");
  for (const char letter : std::string_view("abcdef")) {
    const std::string longest(65'535, letter);
    EXPECT_EQ(Intern(longest)->view(), longest);
  }
}

TEST(Symbol, ABatchGivesTheSameSymbols) {
  std::vector<std::string> texts(75);
  for (size_t i = 0; i < texts.size(); ++i) texts[i] = "batch" + std::to_string(i / 2);
  std::vector<uint32_t> addresses(texts.size());
  {
    SymbolBatch batch(SymbolLife::kForGood);
    for (size_t i = 0; i < texts.size(); ++i) batch.Intern(texts[i], addresses[i]);
  }
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(addresses[i], Address32(Intern(texts[i])));
}

TEST(Symbol, IsFreedWithItsLastHold) {
  const size_t bytes = SymbolBytes();
  const Symbol* kept = nullptr;
  {
    const HeldSymbol first("held/Name");
    const HeldSymbol found = HeldSymbol::Find("held/Name");
    EXPECT_TRUE(found == first);
    kept = Hold(HeldSymbol("held/Name"));
  }
  EXPECT_EQ(FindSymbol("held/Name"), kept);
  Release(kept);
  EXPECT_EQ(FindSymbol("held/Name"), nullptr);
  EXPECT_EQ(SymbolBytes(), bytes);
}

TEST(Symbol, InterningKeepsAHeldOneForGood) {
  const size_t held_bytes = HeldSymbolBytes();
  const Symbol* interned = nullptr;
  {
    const HeldSymbol held("promoted/Name");
    EXPECT_GT(HeldSymbolBytes(), held_bytes);
    interned = Intern("promoted/Name");
    EXPECT_TRUE(interned == held);
  }
  EXPECT_EQ(FindSymbol("promoted/Name"), interned);
  EXPECT_EQ(HeldSymbolBytes(), held_bytes);
}

TEST(Symbol, FreeingSomeLeavesTheOthersFindable) {
  std::vector<HeldSymbol> symbols;
  for (int i = 0; i < 20'000; ++i) symbols.emplace_back("some" + std::to_string(i));
  for (size_t i = 0; i < symbols.size(); i += 3) symbols[i] = {};
  for (size_t i = 0; i < symbols.size(); ++i) {
    ASSERT_TRUE(FindSymbol("some" + std::to_string(i)) == symbols[i]) << i;
  }
}

TEST(Symbol, ThreadsHoldAndFreeTheSameOnes) {
  const size_t count = SymbolCount();
  const auto churn = [] {
    for (int i = 0; i < 50'000; ++i) {
      const std::string text = "churn" + std::to_string(i % 7);
      const HeldSymbol symbol(text);
      ASSERT_TRUE(symbol->view() == text && HeldSymbol::Find(text) == symbol);
    }
  };
  std::thread other(churn);
  churn();
  other.join();
  EXPECT_EQ(SymbolCount(), count);
}

TEST(Symbol, ThreadsAgreeWhileTheTableGrows) {
  using Symbols = std::vector<const Symbol*>;
  const auto intern_all = [](Symbols* symbols) {
    for (int i = 0; i < 120'000; ++i) symbols->push_back(Intern("name" + std::to_string(i)));
  };
  Symbols ours;
  Symbols theirs;
  std::thread other(intern_all, &theirs);
  intern_all(&ours);
  other.join();
  EXPECT_TRUE(ours == theirs);
  EXPECT_EQ(FindSymbol("name0"), ours[0]);
  EXPECT_EQ(ours.back()->view(), "name119999");
}

}  // namespace
}  // namespace siphon
