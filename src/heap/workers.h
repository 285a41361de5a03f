// The threads that help with a collection, and how they share the tracing of a graph.
#pragma once

#include <cstddef>
#include <vector>

#include "base/function_ref.h"
#include "base/placement.h"
#include "base/sync.h"

namespace siphon {

// Runs `job` on the caller, and on each of up to ParallelGCThreads - 1 helpers that wakes before
// the caller's run ends. So a busy machine delays nothing, and one run must be able to do it all.
// Returns how many took part.
int RunOnWorkers(FunctionRef<void(bool is_caller)> job);

// At a safepoint. RunOnWorkers does it too.
void StartHelpers();

// Has a helper back that range of the old generation with memory while the program runs, and commit
// well beyond it: see heap/ready_pages.h. It extends or replaces any earlier request, and starts no
// helper.
void PopulateInBackground(uintptr_t start, uintptr_t end);
// While any of these lasts the helper takes up no more of that, and leaves the processors to a
// pause.
class PopulatingOnHold {
 public:
  PopulatingOnHold();
  ~PopulatingOnHold();
  PopulatingOnHold(const PopulatingOnHold&) = delete;
};
// Populates on the caller. The first is for a running thread, and gives the part that is committed.
// The second must follow, and may overlap a pause.
AddressRange BeginPopulating(AddressRange range);
void FinishPopulating(AddressRange range);
// At a safepoint: runs what uncommits a part of the old generation, unless pages are being touched.
bool TryBetweenPopulating(FunctionRef<void()> uncommit);
// The same, but it drops the helper's request and waits.
void AfterPopulating(FunctionRef<void()> uncommit);

// What it means is up to the collector.
using Task = uint64_t;

// One worker's tasks. No other thread touches it, so pushing and popping need no atomics.
class TaskStack {
 public:
  // A hot loop may push this many straight at `top` after MakeRoom or Push.
  static constexpr size_t kHeadroom = 8192;

  TaskStack() { Grow(); }
  ~TaskStack();
  TaskStack(const TaskStack&) = delete;

  bool empty() const { return top == bottom; }
  size_t size() const { return top - bottom; }
  void MakeRoom() {
    if (top >= limit_) Grow();
  }
  void Push(Task task) {
    *top++ = task;
    MakeRoom();
  }

  Task* bottom = nullptr;
  Task* top = nullptr;

 private:
  void Grow();
  Task* limit_ = nullptr;
};

// Work stealing between private stacks: a worker that runs dry asks, and the next one to look hands
// over half of its tasks.
class TaskExchange {
 public:
  // For a helper; the caller of RunOnWorkers has joined already. False if all is done.
  bool Join();
  // To be called every few microseconds.
  void ShareIfAsked(TaskStack& stack) {
    if (LoadAcquire(is_asked_) && stack.size() >= kFewestToShare) Share(stack);
  }
  // Waits for tasks. False once every worker has run dry.
  bool Steal(TaskStack& stack);

 private:
  static constexpr size_t kFewestToShare = 4;
  void Share(TaskStack& stack);
  void Announce() REQUIRES(lock_);
  void AwaitNews() REQUIRES(lock_);

  alignas(64) bool is_asked_ = false;
  alignas(64) uint32_t news_ = 0;
  Mutex<LockRank::kTaskExchange> lock_;
  int busy_ GUARDED_BY(lock_) = 1;
  int idle_ GUARDED_BY(lock_) = 0;
  int sleeping_ GUARDED_BY(lock_) = 0;
  std::vector<Task> offered_ GUARDED_BY(lock_);
};

// Waits for another worker, which may have lost its processor.
void SpinUntilSet(const bool& flag);

}  // namespace siphon
