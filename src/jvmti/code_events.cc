#include "jvmti/code_events.h"

#include <jvmticmlr.h>

#include <utility>

#include "codegen/code_cache.h"
#include "codegen/origins.h"
#include "codegen/stub_names.h"
#include "jvmti/event_thread.h"
#include "jvmti/events.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

// The code may be gone by the time that it is posted.
struct News {
  jmethodID method;
  const char* address;
  jint size = 0;                        // Zero if it is unloaded.
  std::vector<LoaderData*> pinned;      // So that the methods can be asked about.
  std::vector<CodePosition> positions;  // Of baseline code.
  std::vector<uint8_t> origins;
};

constinit Mutex<LockRank::kAgentEvents> queue_lock;
constinit std::vector<News>* queue GUARDED_BY(queue_lock) = nullptr;

News NewsOfLoad(const CompiledCode& code) {
  News news{.method = IdOf(code.method),
            .address = reinterpret_cast<const char*>(code.start()),
            .size = static_cast<jint>(code.code_size),
            .pinned = {code.loaders.begin(), code.loaders.end()},
            .positions = {},
            .origins = {code.origins.begin(), code.origins.end()}};
  news.pinned.push_back(code.method->version()->owner);
  for (LoaderData* owner : news.pinned) FetchAdd(owner->pins, 1U);
  if (code.tier == Tier::kBaseline)
    news.positions.assign(code.positions.begin(), code.positions.end());
  return news;
}

// The event's `map` and `compile_info`. Each entry holds from its address up to the next one's.
class CodeMaps {
 public:
  explicit CodeMaps(const News& news) {
    for (const auto [pc_offset, bci] : news.positions) {
      methods_.push_back(news.method);
      bcis_.push_back(std::max(bci, 0));
      EndEntry(news.address + pc_offset);
    }
    const OriginReader origins(news.origins);
    origins.ForEachRun([&](uint32_t pc_offset, Origin origin) {
      origins.WalkMethods(origin, [&](Method* method, int bci, bool /*is_inlined*/) {
        methods_.push_back(IdOf(method));
        bcis_.push_back(bci);
        return true;
      });
      EndEntry(news.address + pc_offset);
      return true;
    });
    for (size_t first = 0; PCStackInfo & stack : stacks_) {
      stack.methods = &methods_[first];
      stack.bcis = &bcis_[first];
      first += stack.numstackframes;
    }
    record_ = {
        {JVMTI_CMLR_INLINE_INFO, JVMTI_CMLR_MAJOR_VERSION, JVMTI_CMLR_MINOR_VERSION, nullptr},
        static_cast<jint>(stacks_.size()),
        stacks_.data()};
  }

  jint length() const { return record_.numpcs; }
  const jvmtiAddrLocationMap* locations() const { return locations_.data(); }
  const void* compile_info() const { return &record_; }

 private:
  void EndEntry(const char* pc) {
    const auto count = static_cast<jint>(methods_.size() - std::exchange(ended_, methods_.size()));
    stacks_.push_back({const_cast<char*>(pc), count, nullptr, nullptr});
    locations_.push_back({pc, bcis_.back()});
  }

  std::vector<jmethodID> methods_;
  std::vector<jint> bcis_;
  size_t ended_ = 0;
  std::vector<PCStackInfo> stacks_;
  std::vector<jvmtiAddrLocationMap> locations_;
  jvmtiCompiledMethodLoadInlineRecord record_;
};

// With no environment, to all.
void Deliver(Thread& self, const News& news, const Environment* only) {
  const CodeMaps maps(news);
  const void* address = news.address;
  ForEachEnvironment([&](Environment& env) {
    if (only != nullptr && only != &env) return;
    if (news.size == 0) {
      PostTo(self, env, JVMTI_EVENT_COMPILED_METHOD_UNLOAD, news.method, address);
    } else {
      PostTo(self, env, JVMTI_EVENT_COMPILED_METHOD_LOAD, news.method, news.size, address,
             maps.length(), maps.locations(), maps.compile_info());
    }
  });
  for (LoaderData* owner : news.pinned) FetchAdd(owner->pins, -1U);
}

void Enqueue(News news) {
  const MutexLock lock(queue_lock);
  if (queue == nullptr) queue = new std::vector<News>();
  queue->push_back(std::move(news));
  WakeEventThread();
}

void OnInstalled(const CompiledCode& code) { Enqueue(NewsOfLoad(code)); }

void OnFreed(const CompiledCode& code) {
  Enqueue({IdOf(code.method), reinterpret_cast<const char*>(code.start()), 0, {}, {}, {}});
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
  ForEachStubRange([&](const char* name, AddressRange range) {
    PostTo(self, env, JVMTI_EVENT_DYNAMIC_CODE_GENERATED, name,
           reinterpret_cast<const void*>(range.start), static_cast<jint>(range.size()));
  });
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
