// When a method is optimized, and the threads that do it.
#include "base/flags.h"
#include "base/machine.h"
#include "codegen/frame.h"
#include "metaspace/intrinsics.h"
#include "optimizer/builder/block_map.h"
#include "optimizer/compilation.h"
#include "optimizer/optimizer.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/reuse/reuse.h"
#include "runtime/objects/collection.h"
#include "thread/threads.h"

namespace siphon::optimizer {
namespace {

// Baseline code first reports after this much, for the sake of what earlier runs left.
constexpr int32_t kFirstCountdown = 200;
// Of the usual count, for a method that was hot in earlier runs.
constexpr int32_t kKnownHotDivisor = 10;
constexpr int32_t kReportsBeforeRequest = 4;
// While a request waits, each further countdown of this length makes it more urgent.
constexpr int32_t kWaitingCountdown = 4000;
// While there is code for one of its loops, a frame looks for the way in this often.
constexpr int32_t kEntryCountdown = 101;
constexpr int kMissesBeforeAnotherEntry = 100;
// A method that has been called this often will soon be again, so its loops need no entries.
constexpr uint32_t kCallsForWholeMethod = 3;
constexpr int kLongestMethod = 16'000;
constexpr size_t kRequestsForEachThread = 16;

struct Request {
  Method* method;
  int entry_bci;
  int urgency;
};

// A request keeps its class alive only once it is served. Otherwise a backlog would hold on to
// every loader that came and went.
struct Queue final : CollectionClient {
  Queue() { AddCollectionClient(this); }
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    const MutexLock guard(lock);
    std::erase_if(requests, [](const Request& request) {
      return request.method->version()->owner->is_marked == 0;
    });
  }

  Mutex<LockRank::kCompileQueue> lock;
  siphon::Condition is_filled;
  std::vector<Request> requests GUARDED_BY(lock);
  int threads GUARDED_BY(lock) = 0;
  int64_t started GUARDED_BY(lock) = 0;
  uint8_t misses[64] = {};  // Of the loop entries of methods, hashed.
};

Queue& TheQueue() {
  static auto* queue = new Queue();
  return *queue;
}

void Serve(Thread& self, const Request& request) {
  Method& method = *request.method;
  FetchAdd(method.version()->owner->pins, 1U);
  if (!IsHeldInInterpreter(method)) Compile(self, method, request.entry_bci);
  MethodState& state = StateOf(method);
  if (request.entry_bci >= 0) state.baseline_countdown = kEntryCountdown;
  StoreRelease(state.is_queued, false);
  FetchAdd(method.version()->owner->pins, -1U);
}

void RunCompilerThread(Thread& self) {
  Queue& queue = TheQueue();
  for (;;) {
    {
      const BlockedScope idle(self);
      const MutexLock lock(queue.lock);
      while (queue.requests.empty()) queue.is_filled.Wait(queue.lock);
    }
    Request request;
    {
      const MutexLock lock(queue.lock);
      if (queue.requests.empty()) continue;
      const auto hottest = std::ranges::max_element(queue.requests, {}, &Request::urgency);
      request = *hottest;
      queue.requests.erase(hottest);
    }
    Serve(self, request);
  }
}

void Ask(Thread& self, Method& method, int entry_bci) {
  MethodState& state = StateOf(method);
  Queue& queue = TheQueue();
  bool needs_thread = false;
  {
    const MutexLock lock(queue.lock);
    if (state.is_queued) {
      const auto waiting = std::ranges::find(queue.requests, &method, &Request::method);
      if (waiting != queue.requests.end()) ++waiting->urgency;
      return;
    }
    if (flags.optimize_limit >= 0 && queue.started >= flags.optimize_limit) {
      state.is_not_optimizable = true;
      return;
    }
    ++queue.started;
    state.is_queued = true;
    if (flags.background_compilation) {
      queue.requests.push_back({&method, entry_bci, 0});
      queue.is_filled.NotifyAll();
      needs_thread = queue.threads == 0 ||
                     (queue.requests.size() > queue.threads * kRequestsForEachThread &&
                      queue.threads < (flags.compiler_count > 0 ? flags.compiler_count
                                                                : AvailableProcessors() / 4));
      queue.threads += needs_thread;
    }
  }
  if (!flags.background_compilation) Serve(self, {&method, entry_bci, 0});
  if (needs_thread && !StartInternalThread("Compiler", RunCompilerThread)) {
    const MutexLock lock(queue.lock);
    --queue.threads;
  }
}

bool MayOptimize(const Method& method) {
  // The registration of finalizers is not in the bytecode of Object's constructor.
  if (method.intrinsic == Intrinsic::kObjectInit) return false;
  return !method.state->is_not_optimizable && !method.Has(Method::kSharesSubroutines) &&
         method.code->length <= kLongestMethod &&
         InterpreterSlots(method) <= kMostInterpreterSlots &&
         (flags.optimize_only == nullptr ||
          method.FullName().find(flags.optimize_only) != std::string::npos);
}

const CompiledCode* FindLoopEntry(const MethodState& state, int bci) {
  const CompiledCode* code = LoadAcquire(state.loop_entries);
  while (code != nullptr && code->entry_bci != bci) code = code->next;
  return code;
}

int32_t CountOf(int64_t calls) {
  return static_cast<int32_t>(std::min<int64_t>(calls, INT32_MAX / MethodState::kCallWeight) *
                              MethodState::kCallWeight);
}

// A site keeps the first classes that it meets. In shared code, as that of streams, those are often
// the start-up's, and the classes that matter find no place.
void MakeRoomForTypes(const Profile& profile) {
  constexpr uint32_t kLeastOthers = 100;
  constexpr uint32_t kRareDivisor = 8;
  for (const Profile::Site& site : profile.sites) {
    if (site.second != Profile::kTypeSite) continue;
    auto& types = reinterpret_cast<TypeProfile&>(profile.words[site.first]);
    const uint32_t others = types.other_count;
    if (others < kLeastOthers) continue;
    const auto seen = types.Ranked();
    if (seen.back().count >= others / kRareDivisor) continue;
    // The others are counted anew, and what is kept is scaled down to match.
    TypeProfile kept{.counts = {1}, .other_count = 1};
    for (const auto& [klass, count] : seen) {
      if (count >= others / kRareDivisor) kept.Add(klass, count / kRareDivisor);
    }
    types = kept;
  }
}

// Stored code waits for the classes that it needs, so it is tried at growing intervals.
void CountOn(MethodState& state) {
  const int32_t usual = CountOf(flags.optimizer_threshold);
  int32_t step = state.patience;
  if (code_store->has_stored_code(*state.method)) {
    step = std::min(step, std::max(kFirstCountdown, (usual - step) / 2));
  } else if (code_store->was_hot(*state.method)) {
    state.patience = step = std::min(step, usual / kKnownHotDivisor);
  }
  step = std::min(step, std::max(kFirstCountdown, usual / kReportsBeforeRequest));
  if (const Profile* profile = ProfileOf(*state.method)) MakeRoomForTypes(*profile);
  state.baseline_countdown = step;
  state.patience = std::max(0, state.patience - step);
}

uintptr_t OnHot(Thread& self, Method& method, int bci) {
  MethodState& state = StateOf(method);
  if (!MayOptimize(method)) {
    state.baseline_countdown = INT32_MAX;
    return 0;
  }
  state.baseline_countdown = kWaitingCountdown;
  ReuseOptimizedCode(self, method);
  if (bci != kEntryBci && FindLoopEntry(state, bci) == nullptr && ReuseCode(self, method, bci)) {
    state.patience = 0;
    state.baseline_countdown = kEntryCountdown;
    const CompiledCode* reused = FindLoopEntry(state, bci);
    return reused != nullptr ? reused->start() : 0;
  }
  if (state.patience > 0) {
    CountOn(state);
    return 0;
  }
  // Compiling in the caller needs more stack than a frame near the limit has.
  constexpr size_t kStackToCompile = 256 * kKiB;
  if (!flags.background_compilation && self.anchor.sp - self.stack_limit < kStackToCompile)
    return 0;
  if (state.optimized == nullptr &&
      (bci == kEntryBci || ProfileOf(method)->calls() >= kCallsForWholeMethod)) {
    Ask(self, method, CompiledCode::kNormalEntry);
  } else if (bci != kEntryBci && FindLoopEntry(state, bci) == nullptr) {
    uint8_t& misses = TheQueue().misses[Address32(&method) / sizeof(Method) % 64];
    if (state.loop_entries != nullptr && ++misses % kMissesBeforeAnotherEntry != 0) {
      state.baseline_countdown = kEntryCountdown;
      return 0;
    }
    Ask(self, method, bci);
  }
  const CompiledCode* entry = bci != kEntryBci ? FindLoopEntry(state, bci) : nullptr;
  return entry != nullptr ? entry->start() : 0;
}

}  // namespace

void CodeStayedHot(Thread& self, CompiledCode& code) {
  MethodState& state = StateOf(*code.method);
  state.spared_calls = 0;
  if (state.inlining == Inlining::kQuick) state.inlining = Inlining::kThorough;
  if (code.is_retired || !MayOptimize(*code.method)) return;
  if (flags.background_compilation && code.entry_bci == CompiledCode::kNormalEntry)
    return Ask(self, *code.method, code.entry_bci);
  // Baseline code asks then: a compilation on this thread could collect.
  RetireCode(code);
  state.patience = state.baseline_countdown = 0;
}

}  // namespace siphon::optimizer

void siphon::BeginBaselineCountdown(MethodState& state, int64_t calls) {
  const int32_t count = optimizer::CountOf(calls);
  state.baseline_countdown = std::min(count, optimizer::kFirstCountdown);
  state.patience = count - state.baseline_countdown;
}

bool siphon::ReuseOptimizedCode(Thread& self, Method& method) {
  return method.state->optimized == nullptr &&
         optimizer::ReuseCode(self, method, CompiledCode::kNormalEntry);
}

uintptr_t siphon::BaselineCodeIsHot(Thread& self, Method& method, int bci) {
  return optimizer::OnHot(self, method, bci);
}
