#include "jvmti/thread_state.h"

#include <algorithm>
#include <unordered_map>

#include "jvmti/events.h"
#include "jvmti/frame_exits.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

struct Record {
  ThreadState state;
  std::vector<std::pair<const Environment*, const void*>> storage;
};

struct Records {
  Mutex<LockRank::kAgentThreads> lock;
  std::unordered_map<int64_t, Record> by_id GUARDED_BY(lock);
  std::vector<ThreadState*> special;
};

Records& TheRecords() {
  static auto* records = new Records();
  return *records;
}

}  // namespace

EventSet ThreadState::EventsOf(const Environment& env) const {
  const auto found = std::ranges::find(enabled, &env, &Enabled::env);
  return found != enabled.end() ? found->events : 0;
}

ThreadState& StateOf(Ref<> java_thread) {
  Records& records = TheRecords();
  const MutexLock lock(records.lock);
  ThreadState& state = records.by_id[IdOf(java_thread)].state;
  state.id = IdOf(java_thread);
  return state;
}

void FreeStateOf(Thread& self) {
  Records& records = TheRecords();
  const int64_t id = IdOf(Decode(self.current_thread));
  if (ThreadState* special = FindSpecialState(id)) {
    const SafepointScope safepoint(self, "EndAgentsThreadState");
    special->enabled.clear();
    DropDiversion(*special);
    DropFramePops(*special, nullptr);
    UpdateListeners();
  }
  const MutexLock lock(records.lock);
  if (const auto record = records.by_id.extract(id)) {
    DeleteGlobalHandle(record.mapped().state.in_flight);
  }
}

const std::vector<ThreadState*>& SpecialStates() { return TheRecords().special; }

ThreadState* FindSpecialState(int64_t id) {
  const auto found = std::ranges::find(SpecialStates(), id, &ThreadState::id);
  return found != SpecialStates().end() ? *found : nullptr;
}

void NoteChange(ThreadState& state) {
  std::erase_if(state.enabled, [](const ThreadState::Enabled& entry) { return entry.events == 0; });
  std::vector<ThreadState*>& special = TheRecords().special;
  std::erase(special, &state);
  if (!state.enabled.empty() || !state.frame_pops.empty() || state.diversion) {
    special.push_back(&state);
  }
}

const void* StorageOf(const Environment& env, Ref<> java_thread) {
  Records& records = TheRecords();
  const MutexLock lock(records.lock);
  const auto found = records.by_id.find(IdOf(java_thread));
  if (found == records.by_id.end()) return nullptr;
  for (const auto& [owner, data] : found->second.storage) {
    if (owner == &env) return data;
  }
  return nullptr;
}

void SetStorage(const Environment& env, Ref<> java_thread, const void* data) {
  Records& records = TheRecords();
  const MutexLock lock(records.lock);
  auto& storage = records.by_id[IdOf(java_thread)].storage;
  std::erase_if(storage, [&](const auto& entry) { return entry.first == &env; });
  storage.emplace_back(&env, data);
}

}  // namespace siphon::jvmti
