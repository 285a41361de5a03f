#pragma once

#include <string_view>

#include "classfile/bytecodes.h"

namespace siphon {

// What pop, dup, swap and their kin push, in order. Each digit names a popped slot, 0 the deepest.
constexpr std::string_view ShuffleOf(Op op) {
  constexpr std::string_view kResults[] = {"",     "",      "00",     "101", "2012",
                                           "0101", "12012", "230123", "10"};
  return kResults[op - Op::kPop];
}

}  // namespace siphon
