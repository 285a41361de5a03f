// A request waits on its target's list, which keeps the target's poll limit raised. It is served,
// and only then unlinked, under HandshakeLock(). So a safe thread that resumes while its requester
// is at work finds its list not empty, and waits for the lock: that is all that holds it still.
//
// Nobody waits for another thread while holding the lock, and a requester that waits polls and
// turns safe. So threads may ask each other, and a safepoint or a suspension may come in between.
#include "thread/handshake.h"

#include <span>
#include <vector>

#include "base/events.h"
#include "base/processor.h"
#include "thread/thread_list.h"
#include "thread/threads.h"

namespace siphon {

// It belongs to the requester, who may free it as soon as it is no longer pending.
struct HandshakeRequest {
  enum class State : uint8_t { kPending, kServed, kCancelled };

  Thread* target;
  HandshakeFunction function;
  HandshakeRequest* next GUARDED_BY(HandshakeLock()) = nullptr;
  State state = State::kPending;

  bool is_pending() const { return LoadAcquire(state) == State::kPending; }
};

namespace {

using State = HandshakeRequest::State;

constinit Mutex<LockRank::kHandshake> handshake_lock;

void Post(HandshakeRequest& request) REQUIRES(HandshakeLock()) {
  request.next = request.target->handshakes;
  StoreRelease(request.target->handshakes, &request);
  UpdatePollLimit(*request.target);
}

void End(HandshakeRequest& request, State state) REQUIRES(HandshakeLock()) {
  HandshakeRequest** link = &request.target->handshakes;
  while (*link != &request) link = &(*link)->next;
  StoreRelease(*link, request.next);
  UpdatePollLimit(*request.target);
  StoreRelease(request.state, state);
}

void Serve(HandshakeRequest& request) REQUIRES(HandshakeLock()) {
  const NoGcScope no_gc;
  EndRest(*request.target);
  request.function(*request.target);
  End(request, State::kServed);
}

bool StandsStill(const Thread& self, const Thread& target) {
  return &target == &self || LoadAcquire(target.mode) != ThreadMode::kRunning;
}

void ServeIfTargetStandsStill(Thread& self, HandshakeRequest& request) {
  if (!StandsStill(self, *request.target)) return;
  const MutexLock lock(HandshakeLock());
  if (request.is_pending() && StandsStill(self, *request.target)) Serve(request);
}

void Complete(Thread& self, const char* reason, std::span<HandshakeRequest> requests) {
  // A thread that resumes fences too, so it sees the request or is seen to be running.
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  for (int spins = 0;; ++spins) {
    const uint32_t seen = CountArrivals();
    bool is_over = true;
    for (HandshakeRequest& request : requests) {
      if (!request.is_pending()) continue;
      ServeIfTargetStandsStill(self, request);
      is_over &= !request.is_pending();
      self.Poll();
    }
    if (is_over) break;
    if (spins < kSpinsBeforeSleep) {
      SpinPause();
    } else {
      const BlockedScope blocked(self);
      AwaitArrival(seen);
    }
  }
  NoteEvent(EventLog::kOperations, {"Handshake ", reason});
}

}  // namespace

Mutex<LockRank::kHandshake>& HandshakeLock() { return handshake_lock; }

bool Handshake(Thread& self, const char* reason, FunctionRef<Thread*()> find,
               HandshakeFunction function) {
  self.Poll();
  HandshakeRequest request{nullptr, function};
  {
    const MutexLock lock(HandshakeLock());
    const ThreadListScope list;
    request.target = find();
    if (request.target == nullptr) return false;
    Post(request);
  }
  Complete(self, reason, {&request, 1});
  return request.state == State::kServed;
}

void HandshakeWithEachThread(Thread& self, const char* reason, HandshakeFunction function) {
  std::vector<HandshakeRequest> requests;
  {
    const MutexLock lock(HandshakeLock());
    const ThreadListScope list;
    ForEachThread([&](Thread& thread) { requests.push_back({&thread, function}); });
    for (HandshakeRequest& request : requests) Post(request);
  }
  Complete(self, reason, requests);
}

void ServeHandshakes(Thread& self) {
  {
    const MutexLock lock(HandshakeLock());
    while (self.handshakes != nullptr) Serve(*self.handshakes);
  }
  AnnounceArrival();
}

void CancelHandshakes(Thread& self) {
  while (self.handshakes != nullptr) End(*self.handshakes, State::kCancelled);
}

}  // namespace siphon
