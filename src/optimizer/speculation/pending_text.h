// A StringBuilder or StringBuffer whose appends optimized code has put off, to make the whole
// string at once. It lies only on an operand stack, so nothing but deoptimization ever looks into
// it.
//
// Its `value` is an Object[] with a Latin-1 string or null for each part, and last a long[] with
// the numbers and characters. Its `count` tells how many parts there are so far, and which are
// characters.
#pragma once

#include "thread/handles.h"

namespace siphon::optimizer {

bool IsTextBuilder(const Class& klass);

struct PendingText {
  static constexpr int kPartBits = 4;
  static constexpr int kMostParts = (1 << kPartBits) - 1;

  static int32_t Count(int parts, int characters) { return parts | characters << kPartBits; }
};

// Makes the appends if the object is such a builder. False if even the heap's overdraft is used up.
[[nodiscard]] bool CompletePendingText(Thread& self, Handle<> object);

}  // namespace siphon::optimizer
