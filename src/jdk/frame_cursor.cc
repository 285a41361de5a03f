#include "jdk/frame_cursor.h"

#include <algorithm>

#include "codegen/frozen_frames.h"
#include "thread/lock_claims.h"

namespace siphon {

FrameCursor::FrameCursor(Thread& self, const Request& request)
    : self_(self), shows_hidden_(request.shows_hidden), first_fp_(self.anchor.fp) {
  if (!request.continuation.is_null()) {
    ReadChunks(request);
    return;
  }
  const ContinuationEntry* last = self.continuation;
  while (last != nullptr && !IsOfScope(last->continuation.get(), request.scope.get())) {
    last = last->parent;
  }
  if (last != nullptr) end_fp_ = last->fp;
  if (request.with_monitors) ReadStack(SIZE_MAX, /*with_monitors=*/true);
}

// A stack can be read only from its top, so each read takes twice as many frames as the last: a
// short walk stays cheap, and a long one linear.
const TraceFrame* FrameCursor::Peek() {
  constexpr size_t kFewestFrames = 16;
  if (position_ == frames_.size() && !is_complete_) {
    ReadStack(std::max(kFewestFrames, 2 * frames_.size()), /*with_monitors=*/false);
  }
  return position_ < frames_.size() ? &frames_[position_] : nullptr;
}

void FrameCursor::Note(const JavaFrame& frame) {
  if (shows_hidden_ || !frame.method->Has(Method::kHidden)) {
    frames_.push_back({frame.method, frame.bci});
  }
}

void FrameCursor::ReadStack(size_t wanted, bool with_monitors) {
  frames_.clear();
  LockClaims claims({self_.lock_base, with_monitors ? self_.lock_top : self_.lock_base});
  WalkJavaFrames(self_, [&](const JavaFrame& frame) {
    if (frame.fp < first_fp_) return true;
    if (frame.fp >= end_fp_) return false;
    if (with_monitors) {
      monitors_.resize(frames_.size() + 1);
      claims.Claim(frame, [&](Ref<> lock) { monitors_.back().push_back(NewHandle(self_, lock)); });
    }
    Note(frame);
    return frames_.size() < wanted;
  });
  is_complete_ = frames_.size() < wanted;
}

// The library keeps the continuations from running, and so their classes from being unloaded.
void FrameCursor::ReadChunks(const Request& request) {
  for (Ref<> next = request.continuation.get(); next != nullptr;
       next = next->GetReference(core.offsets.continuation_parent)) {
    LockClaims claims(request.with_monitors ? FrozenLocksOf(next) : std::span<const LockEntry>());
    WalkFrozenFrames(next, [&](const JavaFrame& frame) {
      monitors_.resize(frames_.size() + 1);
      claims.Claim(frame, [&](Ref<> lock) { monitors_.back().push_back(NewHandle(self_, lock)); });
      Note(frame);
      return true;
    });
    if (IsOfScope(next, request.scope.get())) break;
  }
  is_complete_ = true;
}

}  // namespace siphon
