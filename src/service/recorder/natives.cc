// The native methods of jdk.jfr.internal.JVM.
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/machine.h"
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "releases/recorder_release.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "service/process.h"
#include "service/recorder/event_class.h"
#include "service/recorder/java_events.h"
#include "service/recorder/library_events.h"
#include "service/recorder/recorder.h"
#include "service/recorder/recording.h"
#include "service/recorder/sources.h"
#include "service/sampler/sampler.h"

namespace siphon::recorder {
namespace {

// For a method that has a receiver in some releases, of which it makes no use.
template <auto kFunction>
ThrowOr<Value> Member(Thread& self, Arguments arguments) {
  if (LinkedRecorder().has_only_static_natives) return Native<kFunction>(self, arguments);
  return Native<kFunction>(self,
                           Arguments(reinterpret_cast<uint64_t*>(arguments.Reference(1).slot())));
}

template <auto kFunction>
auto WithThread(Thread& /*self*/) {
  return kFunction();
}
template <auto kFunction>
void WithThreadAndNumber(Thread& /*self*/, int64_t number) {
  kFunction(number);
}
template <auto kValue>
ThrowOr<Value> Constant(Thread& /*self*/, Arguments /*arguments*/) {
  return Value(kValue);
}
ThrowOr<Value> TicksPerNano(Thread& /*self*/, Arguments /*arguments*/) { return Value(1.0); }

void Prepare(Thread& /*self*/) { WatchCollections(); }

// The log.

constexpr std::pair<std::string_view, LogTags> kTagNames[] = {
    {"JFR", LogTags::kJfr},
    {"JFR_SYSTEM", LogTags::kJfrSystem},
    {"JFR_EVENT", LogTags::kJfrEvent},
    {"JFR_SETTING", LogTags::kJfrSetting},
    {"JFR_DCMD", LogTags::kJfrCommand},
    {"JFR_START", LogTags::kJfrStartup},
};
constinit LogTags tags_by_id[32] = {};

// The library counts from trace, which is 1, up to error.
LogLevel LevelOf(int32_t level) { return static_cast<LogLevel>(6 - std::clamp(level, 1, 5)); }

void SubscribeLogLevel(Thread& /*self*/, Handle<> tag, int32_t id) {
  constexpr int32_t kWarnings = 4;
  const Class* klass = tag->klass;
  const std::string name = ToUtf8(tag->GetReference<String>(OffsetOf(klass->super, "name")));
  const auto* found = std::ranges::find(kTagNames, name, [](auto& row) { return row.first; });
  // Of the finer sets only the warnings are kept.
  const bool is_known = found != std::end(kTagNames);
  const LogTags tags = is_known ? found->second : LogTags::kJfrSystem;
  int32_t level = is_known ? 1 : kWarnings;
  while (level <= 5 && !IsLogged(tags, LevelOf(level))) ++level;
  tag->At<int32_t>(OffsetOf(klass, "tagSetLevel")) = level;
  tags_by_id[id % std::size(tags_by_id)] = tags;
}

void Log(Thread& /*self*/, int32_t id, int32_t level, Handle<String> message) {
  if (message.is_null()) return;
  WriteLog(tags_by_id[id % std::size(tags_by_id)], LevelOf(level), ToUtf8(message.get()));
}

void LogEvent(Thread& /*self*/, int32_t level, Handle<ObjectArray> lines, bool is_system) {
  for (int32_t i = 0; !is_system && i < lines->length; ++i) {
    WriteLog(LogTags::kJfrEvent, LevelOf(level), ToUtf8(lines->Get<String>(i)));
  }
}

void LogUncaught(Thread& /*self*/, Unused /*thread*/, Handle<> throwable) {
  LOG(kJfrSystem, kError, "{}", DescribeThrowable(throwable.get()));
}

// Recording.

bool Create(Thread& /*self*/, bool simulates_failure) { return !simulates_failure; }

ThrowOr<void> Begin(Thread& self) {
  BeginRecording(self);
  return LetEventsReachTheVm(self, true);
}

ThrowOr<void> End(Thread& self) {
  FlushSamples(self);
  EndRecording(self);
  return LetEventsReachTheVm(self, false);
}

void SetOutputFile(Thread& self, Handle<String> path) {
  FlushSamples(self);
  SetOutput(self, path.is_null() ? "" : ToUtf8(path.get()));
}

void StoreMetadata(Thread& self, Handle<Array> bytes) {
  std::string metadata(bytes->data<char>(NoGcScope()), bytes->length);
  SetMetadata(self, std::move(metadata));
}

void Abort(Thread& /*self*/, Handle<String> reason) { ReportFailure(ToUtf8(reason.get())); }

ThrowOr<void> StopRecordingsToDisk(Thread& self) {
  const auto call = [&](Ref<> receiver, const char* name, const char* descriptor) {
    return CallVirtual(self, name, descriptor, {receiver});
  };
  Class* recorder = TRY(LoadBootClass(self, "jdk/jfr/FlightRecorder"));
  Value next =
      TRY(CallStatic(self, recorder, "getFlightRecorder", "()Ljdk/jfr/FlightRecorder;", {}));
  next = TRY(call(next.as_object(), "getRecordings", "()Ljava/util/List;"));
  next = TRY(call(next.as_object(), "toArray", "()[Ljava/lang/Object;"));
  const Handle<ObjectArray> recordings = NewHandle(self, next.as_object<ObjectArray>());
  for (int32_t i = 0; i < recordings->length; ++i) {
    next = TRY(call(recordings->Get(i), "getState", "()Ljdk/jfr/RecordingState;"));
    next = TRY(call(next.as_object(), "name", "()Ljava/lang/String;"));
    if (ToUtf8(next.as_object<String>()) != "RUNNING") continue;
    if (!TRY(call(recordings->Get(i), "isToDisk", "()Z")).as_bool()) continue;
    // One that fails for the same lack of room must not keep the others running.
    if (call(recordings->Get(i), "stop", "()Z").threw()) self.TakeException();
  }
  return {};
}

// The library's periodic thread asks this about once a second.
ThrowOr<bool> ShouldRotate(Thread& self) {
  if (!TakeFailure()) return IsChunkFull();
  TRY(StopRecordingsToDisk(self));
  return false;
}

// Settings.

void SetEnabled(Thread& /*self*/, int64_t id, bool is_enabled) {
  Type* type = FindType(id);
  if (type == nullptr || type->is_enabled() == is_enabled) return;
  StoreRelease(type->enabled, is_enabled);
  UpdateListeners();
}

void SetPeriod(Thread& self, int64_t id, int64_t millis) {
  Type* type = FindType(id);
  if (type == nullptr) return;
  if (!SetSamplingPeriod(self, *type, millis > 0 ? MillisToNanos(millis) : 0)) {
    LOG(kJfr, kWarning, "There is no thread or no free signal for {}.", type->name);
  }
  StoreRelease(type->enabled, millis > 0);
}

void SetWantsStack(Thread& /*self*/, int64_t id, bool wants_stack) {
  if (Type* type = FindType(id)) StoreRelease(type->wants_stack, wants_stack);
}

bool SetThreshold(Thread& /*self*/, int64_t id, int64_t ticks) {
  Type* type = FindType(id);
  if (type != nullptr) StoreRelease(type->threshold_nanos, ticks);
  return type != nullptr;
}

bool SetThrottle(Thread& /*self*/, int64_t id, int64_t count, int64_t millis) {
  Type* type = FindType(id);
  if (type == nullptr) return false;
  StoreRelease(type->throttle_count, count);
  StoreRelease(type->throttle_millis, millis);
  return true;
}

void SetStackDepth(Thread& /*self*/, int32_t depth) {
  constexpr int32_t kDeepest = 2048;
  StoreRelease(Stack::most_frames, std::clamp(depth, 1, kDeepest));
}

template <typename T>
void RefuseCpuTimeSamples(Thread& /*self*/, T rate) {
  if (rate > 0) LOG(kJfr, kWarning, "Siphon has no jdk.CPUTimeSample; use jdk.ExecutionSample.");
}

ThrowOr<Ref<>> NoIds(Thread& self) { return NewPrimitiveArray(self, BasicType::kLong, 0); }

ThrowOr<Ref<>> RefuseMethodTraces(Thread& self, Handle<ObjectArray> classes) {
  if (!classes.is_null() && classes->length != 0) {
    LOG(kJfr, kWarning, "Siphon has no jdk.MethodTrace and no jdk.MethodTiming.");
  }
  return NoIds(self);
}

constinit NarrowRef* dump_path = nullptr;

void SetDumpPath(Thread& /*self*/, Handle<> path) {
  NarrowRef* old = std::exchange(dump_path, path.is_null() ? nullptr : NewGlobalHandle(path.get()));
  if (old != nullptr) DeleteGlobalHandle(old);
}

ThrowOr<Ref<>> GetDumpPath(Thread& self) {
  if (dump_path != nullptr) return Decode(*dump_path);
  return NewString(self, "");
}

// Types, classes and threads.

int64_t IdOfNamedType(Thread& /*self*/, Handle<String> name) {
  return TypeNamed(ToUtf8(name.get())).id;
}

int64_t IdOfClass(Thread& /*self*/, Class* klass) { return NumberOfClass(klass); }

ThrowOr<Ref<>> GetConfiguration(Thread& self, Class* klass) {
  const EventClass* type = TRY(FindEventClass(self, klass));
  return type != nullptr ? Decode(*type->configuration) : nullptr;
}

ThrowOr<bool> SetConfiguration(Thread& self, Class* klass, Handle<> configuration) {
  TRY(ConfigureEventClass(self, klass, configuration));
  return true;
}

bool EmitEvent(Thread& self, int64_t id, int64_t ticks) {
  const Type* type = FindType(id);
  return type != nullptr && EmitPeriodic(self, *type, ticks != 0 ? ticks : Ticks());
}

template <bool kIsExcluded>
void Exclude(Thread& /*self*/, Handle<> thread) {
  SetExcluded(thread.get(), kIsExcluded);
}
bool IsThreadExcluded(Thread& /*self*/, Handle<> thread) { return IsExcluded(thread.get()); }

// The host.

ThrowOr<Ref<>> ProcessId(Thread& self) { return NewString(self, std::to_string(getpid())); }

int64_t EpochNanos(Thread& /*self*/) {
  timespec time;
  CHECK(clock_gettime(CLOCK_REALTIME, &time) == 0);
  return time.tv_sec * kNanosPerSecond + time.tv_nsec;
}

template <auto kAmount>
int64_t HostMemory(Thread& /*self*/) {
  struct sysinfo host;
  CHECK(sysinfo(&host) == 0);
  return static_cast<int64_t>(host.*kAmount * host.mem_unit);
}

constexpr VmNative kNatives[] = {
    {"registerNatives", "", Native<Prepare>},
    {"isAvailable", "", Constant<true>},
    {"isProduct", "", Constant<true>},
    {"createJFR", "", Member<Create>},
    {"destroyJFR", "", Constant<true>},

    {"subscribeLogLevel", "", Native<SubscribeLogLevel>},
    {"log", "", Native<Log>},
    {"logEvent", "", Native<LogEvent>},
    {"uncaughtException", "", Member<LogUncaught>},

    {"beginRecording", "", Member<Begin>},
    {"endRecording", "", Member<End>},
    {"isRecording", "", Member<WithThread<IsRecording>>},
    {"setOutput", "", Member<SetOutputFile>},
    {"storeMetadataDescriptor", "", Member<StoreMetadata>},
    {"flush", "()V", Member<Flush>},
    {"markChunkFinal", "", Member<WithThread<MarkChunkFinal>>},
    {"getChunkStartNanos", "", Member<WithThread<ChunkStartNanos>>},
    {"shouldRotateDisk", "", Member<ShouldRotate>},
    {"abort", "", Member<Abort>},
    {"emitEvent", "", Member<EmitEvent>},

    {"setEnabled", "", Member<SetEnabled>},
    {"setMethodSamplingPeriod", "", Member<SetPeriod>},
    {"setMethodSamplingInterval", "", Member<SetPeriod>},
    {"setStackTraceEnabled", "", Member<SetWantsStack>},
    {"setThreshold", "", Member<SetThreshold>},
    {"setThrottle", "", Member<SetThrottle>},
    {"setStackDepth", "", Member<SetStackDepth>},
    {"setFileNotification", "", Member<WithThreadAndNumber<SetChunkLimit>>},
    {"setMemorySize", "", Member<WithThreadAndNumber<SetMemoryLimit>>},
    {"setDumpPath", "", Member<SetDumpPath>},
    {"getDumpPath", "", Member<GetDumpPath>},
    {"setCPURate", "", Member<RefuseCpuTimeSamples<double>>},
    {"setCPUPeriod", "", Member<RefuseCpuTimeSamples<int64_t>>},
    {"setMethodTraceFilters", "", Member<RefuseMethodTraces>},
    {"drainStaleMethodTracerIds", "", Member<NoIds>},

    {"getTypeId", "(Ljava/lang/String;)J", Member<IdOfNamedType>},
    {"getTypeId", "(Ljava/lang/Class;)J", Member<IdOfClass>},
    {"getAllEventClasses", "", Member<ListEventClasses>},
    {"getUnloadedEventClassCount", "", Member<WithThread<UnloadedEventClassCount>>},
    {"getHandler", "", Member<GetConfiguration>},
    {"setHandler", "", Member<SetConfiguration>},
    {"getConfiguration", "", Member<GetConfiguration>},
    {"setConfiguration", "", Member<SetConfiguration>},
    {"getAllowedToDoEventRetransforms", "", Member<WithThread<HasUninstrumentedClasses>>},
    {"isInstrumented", "", Member<IsInstrumented>},
    {"retransformClasses", "", Member<InstrumentLibrary>},
    {"exclude", "", Member<Exclude<true>>},
    {"include", "", Member<Exclude<false>>},
    {"isExcluded", "(Ljava/lang/Thread;)Z", Member<IsThreadExcluded>},

    {"counterTime", "", Native<WithThread<Ticks>>},
    {"getTicksFrequency", "", Constant<kNanosPerSecond>},
    {"getTimeConversionFactor", "", TicksPerNano},
    {"nanosNow", "", Member<EpochNanos>},
    {"getPid", "", Member<ProcessId>},
    {"isContainerized", "", Member<WithThread<IsInContainer>>},
    {"hostTotalMemory", "", Member<HostMemory<&sysinfo::totalram>>},
    {"hostTotalSwapMemory", "", Member<HostMemory<&sysinfo::totalswap>>},

    // Every event class can be recorded as it is.
    {"isExcluded", "(Ljava/lang/Class;)Z", Constant<false>},
    {"setForceInstrumentation", "", DoNothing},
    // These tune what HotSpot has and Siphon lacks: buffers of several kinds, a dump after a crash,
    // samples of old objects, and filters for the top of a stack.
    {"setGlobalBufferCount", "", DoNothing},
    {"setGlobalBufferSize", "", DoNothing},
    {"setThreadBufferSize", "", DoNothing},
    {"setSampleThreads", "", DoNothing},
    {"setRepositoryLocation", "", DoNothing},
    {"setCutoff", "", Constant<false>},
    {"setMiscellaneous", "", DoNothing},
    {"emitOldObjectSamples", "", DoNothing},
    {"emitDataLoss", "", DoNothing},
    {"registerStackFilter", "", Constant<int64_t{-1}>},
    {"unregisterStackFilter", "", DoNothing},
};

}  // namespace

void RegisterNatives() {
  RegisterVmNatives("jdk/jfr/internal/JVM", kNatives);
  RegisterEventNatives();
}

}  // namespace siphon::recorder
