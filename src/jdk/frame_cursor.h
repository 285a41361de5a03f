// The frames that a StackWalker goes through.
#pragma once

#include <vector>

#include "runtime/exceptions/exceptions.h"
#include "thread/stack_walk.h"

namespace siphon {

class FrameCursor {
 public:
  struct Request {
    bool shows_hidden;
    bool with_monitors;
    Handle<> scope;         // The walk ends with the first continuation of this scope, if any.
    Handle<> continuation;  // Null for the frames from the one that began the walk.
  };
  // It makes handles in the current scope.
  FrameCursor(Thread& self, const Request& request);

  // Null at the end.
  const TraceFrame* Peek();
  // Those that this frame has locked, if they were asked for.
  std::span<const Handle<>> monitors() const { return monitors_[position_]; }
  void Advance() { ++position_; }

 private:
  void Note(const JavaFrame& frame);
  void ReadStack(size_t wanted, bool with_monitors);
  void ReadChunks(const Request& request);

  Thread& self_;
  bool shows_hidden_;
  bool is_complete_ = false;
  uintptr_t first_fp_;
  uintptr_t end_fp_ = UINTPTR_MAX;
  size_t position_ = 0;
  std::vector<TraceFrame> frames_;
  std::vector<std::vector<Handle<>>> monitors_;
};

}  // namespace siphon
