// The mode is in MXCSR. Loading that stalls the processor, so it is only done for a difference.
#include "base/floating_point.h"

namespace siphon {
namespace {

constexpr uint32_t kJavaControl = 0x1f80;  // Every exception masked, and nothing else set.
constexpr uint32_t kStickyFlags = 0x3f;    // They record what happened, and control nothing.

bool ControlsDiffer(uint32_t first, uint32_t second) {
  return ((first ^ second) & ~kStickyFlags) != 0;
}

}  // namespace

bool IsJavaMode(FloatingPointMode mode) {
  return !ControlsDiffer(static_cast<uint32_t>(mode), kJavaControl);
}

FloatingPointMode UseJavaFloatingPointMode() {
  const uint32_t earlier = __builtin_ia32_stmxcsr();
  if (ControlsDiffer(earlier, kJavaControl)) __builtin_ia32_ldmxcsr(kJavaControl);
  return FloatingPointMode{earlier};
}

void UseFloatingPointMode(FloatingPointMode mode) {
  const auto wanted = static_cast<uint32_t>(mode);
  if (ControlsDiffer(__builtin_ia32_stmxcsr(), wanted)) __builtin_ia32_ldmxcsr(wanted);
}

}  // namespace siphon
