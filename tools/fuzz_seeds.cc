// Writes the fuzzers' seed corpus into the current directory.
#include <cstdio>

#include "base/check.h"
#include "classfile/testing/harness.h"

int main() {
  int number = 0;
  for (const siphon::ByteString& bytes : siphon::SampleClasses()) {
    std::FILE* file = std::fopen(fmt::format("seed{}.class", number++).c_str(), "wb");
    CHECK(file != nullptr && std::fwrite(bytes.data(), bytes.size(), 1, file) == 1);
    CHECK(std::fclose(file) == 0);
  }
}
