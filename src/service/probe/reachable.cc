#include "service/probe/reachable.h"

namespace siphon::probe {

inline bool Reachable::Claim(NarrowRef object) {
  const size_t number = numbers_(object);
  uint64_t& word = seen_[number / 64];
  if ((word >> number % 64 & 1) != 0) return false;
  word |= uint64_t{1} << number % 64;
  return true;
}

inline void Reachable::Reach(NarrowRef object, uint32_t parent) {
  if (Claim(object)) nodes_[count_++] = {object, parent};
}

bool Reachable::Search(const Request& request, Pause& stopped, FunctionRef<bool(Ref<>)> visit) {
  if (seen_.is_null() || nodes_.is_null()) return request.Fail(kNoMemory), false;
  // The library's statics list every thread, but it is by running that a thread keeps its locals.
  std::vector<Node> threads;
  for (uint32_t i = 0; i < roots_.size(); ++i) {
    if (roots_[i].kind == Root::kThread && Claim(roots_[i].object)) {
      threads.push_back({roots_[i].object, i | kRootBit});
    }
  }
  size_t words = 0;
  const auto goes_on = [&] {
    return stopped.IsInTime() && stopped.ReportProgress(words, numbers_.count());
  };
  uint32_t next = 0;
  for (const Root::Kind kind :
       {Root::kClass, Root::kThread, Root::kFrame, Root::kHandleOfThread, Root::kGlobalHandle}) {
    if (kind == Root::kThread) {
      for (const Node& thread : threads) nodes_[count_++] = thread;
    }
    for (uint32_t i = 0; i < roots_.size(); ++i) {
      if (roots_[i].kind == kind) Reach(roots_[i].object, i | kRootBit);
    }
    for (; next < count_; ++next) {
      if (next % kProgressStep == 0 && !goes_on()) return false;
      if (!visit(object(next))) return !request.has_failed();
      constexpr size_t kAhead = 8;
      if (next + kAhead < count_) __builtin_prefetch(object(next + kAhead).raw(NoGcScope()));
      words += object(next)->Size() / kWordSize;
      ForEachEdge(object(next), goes_on, [&](NarrowRef target) { Reach(target, next); });
    }
  }
  return !request.has_failed();
}

}  // namespace siphon::probe
