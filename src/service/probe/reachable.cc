#include "service/probe/reachable.h"

#include "service/probe/request.h"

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

const char* Reachable::Search(NarrowRef goal) {
  if (seen_.is_null() || nodes_.is_null()) return kNoMemory;
  // The library's statics list every thread, but it is by running that a thread keeps its locals.
  std::vector<Node> threads;
  for (uint32_t i = 0; i < roots_.size(); ++i) {
    if (roots_[i].kind == Root::kThread && Claim(roots_[i].object)) {
      threads.push_back({roots_[i].object, i | kRootBit});
    }
  }
  size_t words = 0;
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
      if (nodes_[next].object == goal) return nullptr;
      if ((next + 1) % kProgressStep == 0 && !ReportProgress(words, numbers_.count())) {
        return kCancelled;
      }
      constexpr size_t kAhead = 8;
      if (next + kAhead < count_) __builtin_prefetch(object(next + kAhead).raw(NoGcScope()));
      words += object(next)->Size() / kWordSize;
      ForEachEdge(object(next), [&](NarrowRef target) { Reach(target, next); });
    }
  }
  return nullptr;
}

}  // namespace siphon::probe
