// Throwable, NullPointerException, StackTraceElement, and the stack traces of other threads.
#include "base/flags.h"
#include "classfile/null_message.h"
#include "codegen/frozen_frames.h"
#include "jdk/natives.h"
#include "jdk/threads.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"

namespace siphon {
namespace {

Ref<> BacktraceOf(jobject throwable) {
  return HandleOf(throwable)->GetReference(core.offsets.throwable_backtrace);
}

using FrameVisitor = FunctionRef<bool(const JavaFrame&)>;

// New handles in the scope of `self` keep the frames' classes loaded.
std::vector<TraceFrame> CaptureFrames(Thread& self, FunctionRef<void(FrameVisitor)> walk) {
  std::vector<TraceFrame> stack;
  const LoaderData* last_kept = nullptr;
  walk([&](const JavaFrame& frame) {
    stack.push_back({frame.method, frame.bci});
    const LoaderData* owner = frame.method->version()->owner;
    if (!owner->is_builtin && owner != last_kept) {
      NewHandle(self, Decode(*owner->holder));
      last_kept = owner;
    }
    return static_cast<int64_t>(stack.size()) != flags.max_java_stack_trace_depth;
  });
  return stack;
}

std::vector<TraceFrame> CaptureStack(Thread& self, Thread& target) {
  return CaptureFrames(
      self, [&](FrameVisitor visit) { WalkJavaFrames(target, visit, StackPart::kPlatform); });
}

// One entry for each java.lang.Thread, all of one moment; that of a thread that is not alive is
// empty.
std::vector<std::vector<TraceFrame>> CaptureStacks(Thread& self, Handle<ObjectArray> threads) {
  std::vector<std::vector<TraceFrame>> stacks(threads->length);
  if (threads->length == 1 && threads->Get(0) != nullptr) {
    HandshakeWith(self, "ThreadDump", NewHandle(self, threads->Get(0)),
                  [&](Thread& target) { stacks[0] = CaptureStack(self, target); });
    return stacks;
  }
  const SafepointScope safepoint(self, "ThreadDump");
  for (int32_t i = 0; i < threads->length; ++i) {
    Ref<> java_thread = threads->Get(i);
    if (java_thread == nullptr) continue;
    if (Thread* thread = NativeThreadOf(java_thread)) stacks[i] = CaptureStack(self, *thread);
  }
  return stacks;
}

ThrowOr<void> FillElements(Thread& self, Handle<ObjectArray> elements, Handle<> backtrace) {
  if (elements.is_null()) return self.Throw(CoreClass::kNullPointerException);
  const std::vector<TraceFrame> frames = ReadBacktrace(backtrace.get());
  if (static_cast<size_t>(elements->length) != frames.size()) {
    return self.Throw(CoreClass::kIndexOutOfBoundsException);
  }
  Handle<> element = NewHandle(self, Ref<>());
  for (int32_t i = 0; i < elements->length; ++i) {
    element.Set(elements->Get(i));
    if (element.is_null()) return self.Throw(CoreClass::kNullPointerException);
    TRY(FillStackTraceElement(self, element, frames[i]));
  }
  return {};
}

ThrowOr<void> FillElementsOfThrowable(Thread& self, Handle<ObjectArray> elements,
                                      Handle<> throwable) {
  if (throwable.is_null()) return self.Throw(CoreClass::kNullPointerException);
  // Another thread may replace the backtrace, and only it keeps the methods alive.
  return FillElements(self, elements,
                      NewHandle(self, throwable->GetReference(core.offsets.throwable_backtrace)));
}

// Null if the thread is not alive.
ThrowOr<Ref<ObjectArray>> GetStackTrace(Thread& self, Handle<> thread) {
  std::vector<TraceFrame> stack;
  if (IsVirtualThread(thread.get())) {
    InspectVirtualThread(self, thread, [&](const VirtualStack& frames) {
      stack = CaptureFrames(self, [&](FrameVisitor visit) { frames.Walk(visit); });
    });
  } else if (!HandshakeWith(self, "GetStackTrace", thread,
                            [&](Thread& target) { stack = CaptureStack(self, target); })) {
    return nullptr;
  }
  std::erase_if(stack, [](TraceFrame frame) {
    return frame.method->Has(Method::kHidden) && !flags.show_hidden_frames;
  });
  return NewStackTrace(self, stack);
}

Ref<> FillIn(Thread& self, Handle<> throwable, int32_t /*unused*/) {
  FillInStackTrace(self, throwable);
  return throwable.get();
}

constexpr VmNative kThrowableNatives[] = {{"fillInStackTrace", "", Native<FillIn>}};
constexpr VmNative kElementNatives[] = {
    {"initStackTraceElements", "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V",
     Native<FillElementsOfThrowable>},
    {"initStackTraceElements", "", Native<FillElements>},
};
constexpr VmNative kThreadNatives[] = {{"getStackTrace0", "", Native<GetStackTrace>}};

}  // namespace

void RegisterThrowableNatives() {
  RegisterVmNatives("java/lang/Throwable", kThrowableNatives);
  RegisterVmNatives("java/lang/StackTraceElement", kElementNatives);
  RegisterVmNatives("java/lang/Thread", kThreadNatives);
}

SIPHON_EXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) {
  const RunningScope running(ThreadOf(env));
  FillInStackTrace(ThreadOf(env), HandleOf(throwable));
}

SIPHON_EXPORT jobject JVM_GetExtendedNPEMessage(JNIEnv* env, jobject throwable) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    Ref<> backtrace = BacktraceOf(throwable);
    const std::vector<TraceFrame> frames = ReadBacktrace(backtrace);
    if (!flags.helpful_null_messages || frames.empty() || BacktraceHidesTopFrame(backtrace)) {
      return nullptr;
    }
    const Method& method = *frames[0].method;
    if (method.code == nullptr) return nullptr;
    const std::string message = DescribeNullAccess(
        MethodView(method), FindAttribute(method.code->attributes, "LocalVariableTable"),
        frames[0].bci);
    if (message.empty()) return nullptr;
    return NewString(self, message);
  });
}

SIPHON_EXPORT jobject JVM_DumpThreads(JNIEnv* env, jclass /*thread_class*/, jobject threads) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    if (threads == nullptr) return self.Throw(CoreClass::kNullPointerException);
    const auto stacks = CaptureStacks(self, HandleOf<ObjectArray>(threads));
    Class* element = TRY(LoadCoreClass(self, CoreClass::kStackTraceElement));
    Class* trace_class = TRY(ArrayClassOf(self, element));
    const auto count = static_cast<int32_t>(stacks.size());
    const Handle<ObjectArray> traces =
        NewHandle(self, TRY(NewObjectArray(self, trace_class, count)));
    for (int32_t i = 0; i < count; ++i) {
      Ref<> thread = HandleOf<ObjectArray>(threads)->Get(i);
      if (thread == nullptr || thread->At<Thread*>(core.offsets.thread_native) == nullptr) continue;
      Ref<ObjectArray> trace = TRY(NewStackTrace(self, stacks[i]));
      traces->Set(i, trace);
    }
    return traces.get();
  });
}

}  // namespace siphon
