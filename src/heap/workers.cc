#include "heap/workers.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <string>
#include <utility>

#include "base/check.h"
#include "base/flags.h"
#include "base/native_memory.h"
#include "base/processor.h"
#include "base/profiled_threads.h"
#include "heap/backing.h"
#include "heap/cards.h"

namespace siphon {
namespace {

constexpr int kSpinsBeforeSleep = 4000;
constexpr size_t kHelperStackSize = 256 * 1024;

struct Gang {
  Mutex<LockRank::kWorkerGang> lock;
  Condition job_posted;
  Condition helper_finished;
  const FunctionRef<void(bool)>* job GUARDED_BY(lock) =
      nullptr;  // Null once it is too late to join.
  uint64_t job_number GUARDED_BY(lock) = 0;
  int callers_processor GUARDED_BY(lock) = 0;
  int helpers = 0;
  int joined GUARDED_BY(lock) = 0;
  int running GUARDED_BY(lock) = 0;
  uintptr_t populate_start GUARDED_BY(lock) = 0;
  uintptr_t populate_end GUARDED_BY(lock) = 0;
  uintptr_t commit_end GUARDED_BY(lock) = 0;
  int populating GUARDED_BY(lock) = 0;  // Threads.
  int holds GUARDED_BY(lock) = 0;
};
constinit Gang gang;

bool ShouldPopulate() REQUIRES(gang.lock) {
  return gang.holds == 0 && gang.populate_start < gang.populate_end;
}

// MADV_POPULATE_WRITE would lock the whole address space meanwhile, and with it any pause that
// calls malloc. A fault locks only its own mapping. The program may be using the pages already.
[[gnu::no_sanitize("thread")]] void TouchPages(AddressRange range) {
  for (uintptr_t page = AlignDown(range.start, kPageSize); page < range.end; page += kPageSize) {
    __atomic_fetch_or(reinterpret_cast<volatile char*>(page), 0, __ATOMIC_RELAXED);
  }
}

void TouchOldPages(AddressRange range) {
  if (range.size() == 0) return;
  TouchPages(range);
  TouchPages(
      {AddressOf(&object_starts[range.start]), AddressOf(&object_starts[range.end - 1]) + 1});
}

AddressRange CommittedPart(uintptr_t start, uintptr_t end) {
  end = std::min(end, LoadAcquire(spaces.old.committed_end));
  return start < end ? AddressRange{start, end} : AddressRange{};
}

// In steps, since a collection may need the helper.
void PopulateOneStep() REQUIRES(gang.lock) {
  const uintptr_t start = gang.populate_start;
  const uintptr_t end = std::min(AlignUp(start + 1, kHugePageSize), gang.populate_end);
  gang.populate_start = end;
  const uintptr_t commit_end = std::exchange(gang.commit_end, 0);
  ++gang.populating;
  gang.lock.Unlock();
  // If the kernel refuses, whoever needs the memory finds that out.
  if (commit_end != 0) static_cast<void>(CommitUpTo(spaces.old, commit_end));
  TouchOldPages(CommittedPart(start, end));
  gang.lock.Lock();
  --gang.populating;
}

// The kernel may wake a helper on its caller's processor although another is idle, as one of a
// virtual machine can look busy. There it would only hold the caller up.
void LeaveProcessor(int processor) {
  cpu_set_t allowed;
  if (processor < 0 || sched_getcpu() != processor) return;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t others = allowed;
  CPU_CLR(processor, &others);
  // Both fail only if none of the processors may be used, and then the kernel's choice stands.
  if (sched_setaffinity(0, sizeof others, &others) == 0)
    static_cast<void>(sched_setaffinity(0, sizeof allowed, &allowed));
}

void* RunHelper(void* /*unused*/) {
  ShowHelperToProfilers();
  uint64_t last_job = 0;
  for (gang.lock.Lock();;) {
    while (gang.job == nullptr || gang.job_number == last_job) {
      if (ShouldPopulate()) {
        PopulateOneStep();
      } else {
        gang.job_posted.Wait(gang.lock);
      }
    }
    last_job = gang.job_number;
    const int callers_processor = gang.callers_processor;
    gang.lock.Unlock();
    LeaveProcessor(callers_processor);
    gang.lock.Lock();
    if (gang.job == nullptr || gang.job_number != last_job) continue;
    const FunctionRef<void(bool)> job = *gang.job;
    ++gang.joined;
    StoreRelease(gang.running, gang.running + 1);
    gang.lock.Unlock();
    job(false);
    gang.lock.Lock();
    StoreRelease(gang.running, gang.running - 1);
    if (gang.running == 0) gang.helper_finished.NotifyAll();
  }
}

// If the OS refuses a thread, collections make do with fewer.
void StartMissingHelpers() {
  sigset_t blocked, saved;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &saved);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, kHelperStackSize) == 0);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_t thread;
  while (gang.helpers < flags.parallel_gc_threads - 1 &&
         pthread_create(&thread, &attributes, RunHelper, nullptr) == 0) {
    pthread_setname_np(thread, fmt::format("GC Thread#{}", gang.helpers++).c_str());
  }
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &saved, nullptr);
}

}  // namespace

void StartHelpers() {
  if (gang.helpers < flags.parallel_gc_threads - 1) StartMissingHelpers();
}

int RunOnWorkers(FunctionRef<void(bool)> job) {
  StartHelpers();
  {
    const MutexLock lock(gang.lock);
    gang.job = &job;
    ++gang.job_number;
    gang.joined = 0;
    gang.callers_processor = sched_getcpu();
  }
  gang.job_posted.NotifyAll();
  job(true);
  for (int i = 0; i < kSpinsBeforeSleep && LoadWithoutLock(&gang.running) != 0; ++i) SpinPause();
  const MutexLock lock(gang.lock);
  gang.job = nullptr;
  while (gang.running != 0) gang.helper_finished.Wait(gang.lock);
  return gang.joined + 1;
}

void PopulateInBackground(uintptr_t start, uintptr_t end) {
  if (flags.parallel_gc_threads == 1) return;
  const MutexLock lock(gang.lock);
  // What is left of a request that reaches up to this one is still wanted.
  if (start < gang.populate_start || start > gang.populate_end + kPageSize)
    gang.populate_start = AlignUp(start, kPageSize);
  gang.populate_end = AlignDown(end, kPageSize);
  // Enough for an Eden that doubles, and for the top to rise until the next request.
  const size_t margin = 3 * spaces.eden.capacity() + 2 * BytesToPopulateAhead();
  gang.commit_end = BytesToPopulateAhead() >= kHugePageSize ? end + margin : 0;
  if (ShouldPopulate()) gang.job_posted.NotifyAll();
}

PopulatingOnHold::PopulatingOnHold() {
  const MutexLock lock(gang.lock);
  ++gang.holds;
}

PopulatingOnHold::~PopulatingOnHold() {
  const MutexLock lock(gang.lock);
  --gang.holds;
  if (ShouldPopulate()) gang.job_posted.NotifyAll();
}

AddressRange BeginPopulating(AddressRange range) {
  const MutexLock lock(gang.lock);
  ++gang.populating;
  return CommittedPart(range.start, range.end);
}

void FinishPopulating(AddressRange range) {
  TouchOldPages(range);
  const MutexLock lock(gang.lock);
  --gang.populating;
}

bool TryBetweenPopulating(FunctionRef<void()> uncommit) {
  const MutexLock lock(gang.lock);
  if (gang.populating != 0) return false;
  uncommit();
  return true;
}

void AfterPopulating(FunctionRef<void()> uncommit) {
  PopulateInBackground(0, 0);
  while (!TryBetweenPopulating(uncommit)) sched_yield();
}

void SpinUntilSet(const bool& flag) {
  for (int spins = 0; !LoadAcquire(flag); ++spins) {
    if (spins < kSpinsBeforeSleep) {
      SpinPause();
    } else {
      sched_yield();
    }
  }
}

TaskStack::~TaskStack() { free(bottom); }

void TaskStack::Grow() {
  const size_t count = size();
  const size_t capacity = std::max<size_t>(2 * count, 1024);
  bottom = static_cast<Task*>(
      Reallocate(bottom, (capacity + kHeadroom) * sizeof(Task), "native memory for the collector"));
  top = bottom + count;
  limit_ = bottom + capacity;
}

bool TaskExchange::Join() {
  const MutexLock lock(lock_);
  if (busy_ == 0) return false;
  ++busy_;
  return true;
}

// Every other task: those near the bottom lead to far more work than those near the top.
void TaskExchange::Share(TaskStack& stack) {
  const MutexLock lock(lock_);
  if (!is_asked_) return;
  Task* kept = stack.bottom;
  for (size_t i = 0; i < stack.size(); ++i) {
    if (i % 2 == 0) {
      offered_.push_back(stack.bottom[i]);
    } else {
      *kept++ = stack.bottom[i];
    }
  }
  stack.top = kept;
  StoreRelease(is_asked_, false);
  Announce();
}

bool TaskExchange::Steal(TaskStack& stack) {
  const MutexLock lock(lock_);
  --busy_;
  ++idle_;
  while (offered_.empty()) {
    if (busy_ == 0) {
      Announce();
      return false;
    }
    StoreRelease(is_asked_, true);
    AwaitNews();
  }
  const size_t left = offered_.size() - (offered_.size() + idle_ - 1) / idle_;
  for (size_t i = left; i < offered_.size(); ++i) stack.Push(offered_[i]);
  offered_.resize(left);
  --idle_;
  ++busy_;
  return true;
}

void TaskExchange::Announce() {
  StoreRelease(news_, news_ + 1);
  if (sleeping_ != 0) FutexWake(news_);
}

void TaskExchange::AwaitNews() {
  const uint32_t seen = news_;
  lock_.Unlock();
  for (int i = 0; i < kSpinsBeforeSleep && LoadAcquire(news_) == seen; ++i) SpinPause();
  lock_.Lock();
  if (news_ != seen) return;
  ++sleeping_;
  lock_.Unlock();
  FutexWait(news_, seen);
  lock_.Lock();
  --sleeping_;
}

}  // namespace siphon
