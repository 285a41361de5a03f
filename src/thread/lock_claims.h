// Which activation took which lock, for tools.
#pragma once

#include <vector>

#include "thread/stack_walk.h"

namespace siphon {

// Nothing may collect while it lasts.
class LockClaims {
 public:
  // Oldest first.
  explicit LockClaims(std::span<const LockEntry> locks);

  // For each frame in turn, newest first: gives its locks, newest first.
  void Claim(const JavaFrame& frame, FunctionRef<void(Ref<>)> visit);
  // Those that native code took.
  void ForEachOfNoFrame(FunctionRef<void(Ref<>)> visit) const;

 private:
  std::vector<LockEntry> unclaimed_;
};

}  // namespace siphon
