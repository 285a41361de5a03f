#include "base/vm_output.h"

#include <gtest/gtest.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <string>

namespace siphon {
namespace {

std::string& Heard() {
  static std::string heard;
  return heard;
}

int Listen(FILE* stream, const char* format, va_list arguments) {
  std::array<char, 64> text{};
  const int length = std::vsnprintf(text.data(), text.size(), format, arguments);
  Heard() += std::string(stream == stdout ? "out:" : "err:") + text.data();
  return length;
}

TEST(VmOutputTest, GivesAnEmbedderTheTextAndItsStream) {
  vm_output_hook = Listen;
  PrintVmOutput("100%s\n");
  PrintVmProblem("late\n");
  vm_output_hook = nullptr;
  EXPECT_EQ(Heard(), "out:100%s\nerr:late\n");
}

}  // namespace
}  // namespace siphon
