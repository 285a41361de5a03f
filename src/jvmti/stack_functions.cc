// The stack frame functions that only ask.
#include <algorithm>
#include <cstdlib>

#include "jvmti/targets.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

using Trace = std::vector<jvmtiFrameInfo>;

Trace TraceOf(const JavaStack& stack, int64_t most) {
  Trace trace;
  ForEachShownActivation(stack, [&](const Activation& activation) {
    if (std::ssize(trace) == most) return false;
    trace.push_back({IdOf(activation.method), LocationOf(activation)});
    return true;
  });
  return trace;
}

jvmtiError TakeTrace(Thread& self, Handle<> thread, int64_t most, Trace& trace) {
  return Inspect(self, thread, [&](const Target& target) {
    trace = TraceOf(target.stack, most);
    return kOk;
  });
}

// A negative start counts from the oldest frame.
jvmtiError GetStackTrace(Caller caller, ThreadObject thread, jint start, jint most,
                         jvmtiFrameInfo& buffer, jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Trace trace;
  const int64_t needed = start >= 0 ? int64_t{start} + most + 1 : INT64_MAX;
  RETURN_IF_ERROR(TakeTrace(caller.self, thread, needed, trace));
  const int64_t first = start >= 0 ? start : std::ssize(trace) + start;
  if (first < 0 || (start > 0 && first >= std::ssize(trace))) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  count = static_cast<jint>(std::min<int64_t>(most, std::ssize(trace) - first));
  std::copy_n(trace.begin() + first, count, &buffer);
  return kOk;
}

jvmtiError GetFrameCount(Caller caller, ThreadObject thread, jint& count) {
  Trace trace;
  RETURN_IF_ERROR(TakeTrace(caller.self, thread, INT64_MAX, trace));
  count = static_cast<jint>(trace.size());
  return kOk;
}

jvmtiError GetFrameLocation(Caller caller, ThreadObject thread, jint depth, jmethodID& method,
                            jlocation& location) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  Trace trace;
  RETURN_IF_ERROR(TakeTrace(caller.self, thread, int64_t{depth} + 1, trace));
  if (depth >= std::ssize(trace)) return JVMTI_ERROR_NO_MORE_FRAMES;
  method = trace[depth].method;
  location = trace[depth].location;
  return kOk;
}

// At a safepoint. The frames follow the records, in one block.
jvmtiError GiveStacks(Thread& self, const std::vector<Ref<>>& threads, jint most,
                      jvmtiStackInfo*& result) {
  std::vector<jvmtiStackInfo> records;
  Trace frames;
  for (Ref<> thread : threads) {
    Trace trace;
    InspectStopped(thread,
                   [&](const Target& target) { return trace = TraceOf(target.stack, most), kOk; });
    records.push_back({NewLocal(self, thread), StateBitsOf(thread), nullptr, jint(trace.size())});
    frames.insert(frames.end(), trace.begin(), trace.end());
  }
  result = nullptr;
  if (records.empty()) return kOk;
  result = static_cast<jvmtiStackInfo*>(
      std::malloc(std::span(records).size_bytes() + std::span(frames).size_bytes()));
  if (result == nullptr) return JVMTI_ERROR_OUT_OF_MEMORY;
  auto* next = reinterpret_cast<jvmtiFrameInfo*>(result + records.size());
  std::ranges::copy(frames, next);
  for (jvmtiStackInfo& record : records) {
    record.frame_buffer = next;
    next += record.frame_count;
  }
  std::ranges::copy(records, result);
  return kOk;
}

jvmtiError GetAllStackTraces(Caller caller, jint most, jvmtiStackInfo*& result, jint& count) {
  if (most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const SafepointScope safepoint(caller.self, "GetAllStackTraces");
  const std::vector<Ref<>> threads = AllJavaThreads();
  count = static_cast<jint>(threads.size());
  return GiveStacks(caller.self, threads, most, result);
}

jvmtiError GetThreadListStackTraces(Caller caller, jint count, const jthread& first, jint most,
                                    jvmtiStackInfo*& result) {
  if (count < 0 || most < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const SafepointScope safepoint(caller.self, "GetThreadListStackTraces");
  std::vector<Ref<>> threads;
  for (const jthread given : std::span(&first, count)) {
    ThreadObject thread;
    RETURN_IF_ERROR(given != nullptr ? Check(given, thread) : JVMTI_ERROR_INVALID_THREAD);
    threads.push_back(thread.get());
  }
  return GiveStacks(caller.self, threads, most, result);
}

}  // namespace

void AddStackFunctions(Table& table) {
  table.GetStackTrace = Function<GetStackTrace>;
  table.GetFrameCount = Function<GetFrameCount>;
  table.GetFrameLocation = Function<GetFrameLocation>;
  table.GetAllStackTraces = Function<GetAllStackTraces>;
  table.GetThreadListStackTraces = Function<GetThreadListStackTraces>;
}

}  // namespace siphon::jvmti
