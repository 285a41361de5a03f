#include "metaspace/symbol.h"

#include <gtest/gtest.h>

#include <string>
#include <thread>
#include <vector>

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
    SymbolBatch batch;
    for (size_t i = 0; i < texts.size(); ++i) batch.Intern(texts[i], addresses[i]);
  }
  for (size_t i = 0; i < texts.size(); ++i) EXPECT_EQ(addresses[i], Address32(Intern(texts[i])));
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
