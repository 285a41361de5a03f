#include "jvmti/code_events.h"

#include <utility>

#include "codegen/code_cache.h"
#include "codegen/code_space.h"
#include "codegen/stubs.h"
#include "jvmti/event_thread.h"
#include "jvmti/events.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

// The code may be gone by the time that it is posted.
struct News {
  jmethodID method;
  const void* address;
  jint size = 0;                 // Zero if it is unloaded.
  LoaderData* pinned = nullptr;  // So that the method can be asked about.
  std::vector<jvmtiAddrLocationMap> locations;
};

constinit Mutex<LockRank::kAgentEvents> queue_lock;
constinit std::vector<News>* queue GUARDED_BY(queue_lock) = nullptr;

// The positions of optimized code are of its calls alone, and of inlined methods, so it has no map.
News NewsOfLoad(const CompiledCode& code) {
  const auto* start = reinterpret_cast<const char*>(code.start());
  News news{IdOf(code.method),
            start,
            static_cast<jint>(code.code_size),
            code.method->version()->owner,
            {}};
  FetchAdd(news.pinned->pins, 1U);
  if (code.tier != Tier::kBaseline) return news;
  for (const CodePosition& position : code.positions) {
    news.locations.push_back({start + position.pc_offset, std::max(position.info, 0)});
  }
  return news;
}

// With no environment, to all.
void Deliver(Thread& self, const News& news, const Environment* only) {
  const auto* map = news.locations.empty() ? nullptr : news.locations.data();
  ForEachEnvironment([&](Environment& env) {
    if (only != nullptr && only != &env) return;
    if (news.size == 0) {
      PostTo(self, env, JVMTI_EVENT_COMPILED_METHOD_UNLOAD, news.method, news.address);
    } else {
      PostTo(self, env, JVMTI_EVENT_COMPILED_METHOD_LOAD, news.method, news.size, news.address,
             static_cast<jint>(news.locations.size()), map, static_cast<const void*>(nullptr));
    }
  });
  if (news.pinned != nullptr) FetchAdd(news.pinned->pins, -1U);
}

void Enqueue(News news) {
  const MutexLock lock(queue_lock);
  if (queue == nullptr) queue = new std::vector<News>();
  queue->push_back(std::move(news));
  WakeEventThread();
}

void OnInstalled(const CompiledCode& code) { Enqueue(NewsOfLoad(code)); }

void OnFreed(const CompiledCode& code) {
  Enqueue({IdOf(code.method), reinterpret_cast<const void*>(code.start())});
}

jvmtiError GenerateEvents(Caller caller, jvmtiEvent event) {
  if (event == JVMTI_EVENT_DYNAMIC_CODE_GENERATED) {
    PostPermanentCode(caller.self, caller.env);
    return kOk;
  }
  if (event != JVMTI_EVENT_COMPILED_METHOD_LOAD) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (!caller.env.Has(Capability::kCompiledMethodLoadEvents))
    return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  std::vector<News> all;
  {
    const SafepointScope safepoint(caller.self, "GenerateEvents");
    ForEachCode([&](const CompiledCode& code) { all.push_back(NewsOfLoad(code)); });
  }
  for (const News& news : all) Deliver(caller.self, news, &caller.env);
  return kOk;
}

}  // namespace

void PostPermanentCode(Thread& self, Environment& env) {
  const auto post = [&](const char* name, uintptr_t start, uintptr_t end) {
    PostTo(self, env, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, name,
           reinterpret_cast<const void*>(start), static_cast<jint>(end - start));
  };
  post("Stubs", bases.code_cache, stubs.interpreter_start);
  post("Interpreter", stubs.interpreter_start, stubs.interpreter_end);
  post("Later stubs", stubs.interpreter_end, bases.code_cache + kPermanentCodeBytes);
}

void PostQueuedCode(Thread& self) {
  std::vector<News> taken;
  {
    const MutexLock lock(queue_lock);
    if (queue != nullptr) taken.swap(*queue);
  }
  for (const News& news : taken) Deliver(self, news, nullptr);
}

void UpdateCodeListeners() {
  Listen(vm_events.code_installed, OnInstalled, IsWanted({JVMTI_EVENT_COMPILED_METHOD_LOAD}));
  Listen(vm_events.code_freed, OnFreed, IsWanted({JVMTI_EVENT_COMPILED_METHOD_UNLOAD}));
}

void AddCodeFunctions(Table& table) {
  Offer({Capability::kCompiledMethodLoadEvents});
  table.GenerateEvents = Function<GenerateEvents>;
}

}  // namespace siphon::jvmti
