// Java's arithmetic rounds to nearest, keeps subnormal numbers and never traps. The processor holds
// that mode for each thread, and native code is free to set another.
#pragma once

#include <cstdint>

namespace siphon {

enum class FloatingPointMode : uint32_t {};

bool IsJavaMode(FloatingPointMode mode);
// Returns the mode that the thread had.
FloatingPointMode UseJavaFloatingPointMode();
void UseFloatingPointMode(FloatingPointMode mode);

// Around work for a native caller, which gets its own mode back.
class JavaFloatingPointScope {
 public:
  JavaFloatingPointScope() = default;
  ~JavaFloatingPointScope() { UseFloatingPointMode(callers_); }
  JavaFloatingPointScope(const JavaFloatingPointScope&) = delete;

 private:
  FloatingPointMode callers_ = UseJavaFloatingPointMode();
};

}  // namespace siphon
