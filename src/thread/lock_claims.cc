#include "thread/lock_claims.h"

#include <algorithm>

#include "classfile/bytecodes.h"

namespace siphon {
namespace {

// The lock stack names only physical frames, so those that were inlined into one claim its locks:
// one for a synchronized method, and one for each handler that would release a lock.
int LocksHeldByInlined(const JavaFrame& frame) {
  int count = frame.method->Is(kAccSynchronized) ? 1 : 0;
  if (frame.method->code == nullptr) return count;
  const Code& code = *frame.method->code;
  for (const ExceptionHandler& handler : code.handlers()) {
    if (handler.catch_type != 0 || frame.bci < handler.start_pc || frame.bci >= handler.end_pc)
      continue;
    // Such a handler is a store, a load and monitorexit.
    constexpr int kLongestPrefix = 5;
    const uint8_t* first = code.bytes() + handler.handler_pc;
    const uint8_t* last = std::min(first + kLongestPrefix, code.bytes() + code.length);
    if (std::find(first, last, static_cast<uint8_t>(Op::kMonitorexit)) != last) ++count;
  }
  return count;
}

}  // namespace

LockClaims::LockClaims(std::span<const LockEntry> locks) : unclaimed_(locks.begin(), locks.end()) {
  std::erase_if(unclaimed_, [](const LockEntry& entry) { return entry.object == kNullRef; });
}

void LockClaims::Claim(const JavaFrame& frame, FunctionRef<void(Ref<>)> visit) {
  int wanted = frame.is_inlined ? LocksHeldByInlined(frame) : INT32_MAX;
  for (size_t i = unclaimed_.size(); i-- > 0 && wanted > 0;) {
    const uint32_t locking_frame = unclaimed_[i].frame & ~LockEntry::kRecursiveBit;
    if (locking_frame != static_cast<uint32_t>(frame.fp)) continue;
    visit(Decode(unclaimed_[i].object));
    unclaimed_.erase(unclaimed_.begin() + static_cast<ptrdiff_t>(i));
    --wanted;
  }
}

void LockClaims::ForEachOfNoFrame(FunctionRef<void(Ref<>)> visit) const {
  for (const LockEntry& entry : unclaimed_) {
    if (!entry.is_of_frame()) visit(Decode(entry.object));
  }
}

}  // namespace siphon
