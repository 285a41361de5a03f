// A backtrace is one int[] of method addresses and bytecode indexes. Only if some of its classes
// can be unloaded is it an Object[] instead: that int[], then the objects that keep them loaded.
#include "runtime/exceptions/backtrace.h"

#include <algorithm>

#include "base/flag_table.h"
#include "base/flags.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/exceptions/trace_seed.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

constexpr size_t kBlankFrames = 32;

struct PackedFrame {
  Ptr32<Method> method;
  int32_t bci;
};

// The contents of the int[].
struct PackedTrace {
  uint32_t count;
  uint32_t hides_top_frame;

  std::span<PackedFrame> frames() { return {reinterpret_cast<PackedFrame*>(this + 1), count}; }
};

PackedTrace& TraceOf(Ref<> backtrace, const NoGcScope& no_gc) {
  if (backtrace->klass->kind == ObjectKind::kReferenceArray) {
    backtrace = backtrace.As<ObjectArray>()->Get(0);
  }
  return *backtrace.As<Array>()->data<PackedTrace>(no_gc);
}

struct Capture {
  std::vector<PackedFrame> frames;
  std::vector<LoaderData*> unloadable;
  bool hides_top_frame = false;
};

// The frames of a seed stand for all those from `fp` on that are newer.
struct SeededFrames {
  std::span<const int64_t> words;
  uintptr_t fp = 0;
};

Capture CaptureFrames(Thread& thread, const Class* throwable_class, size_t limit,
                      SeededFrames seeded = {}) {
  enum class Skipping { kFillInStackTrace, kConstructors, kNothing };
  Skipping skipping = Skipping::kFillInStackTrace;
  Capture capture;
  capture.frames.reserve(kBlankFrames);
  static const StackPart kPart =
      IsInertFlagOn("ShowCarrierFrames") ? StackPart::kWhole : StackPart::kCurrent;
  const auto add = [&](Method* method, int bci) {
    if (skipping != Skipping::kNothing) {
      if (throwable_class->IsSubtypeOf(method->holder)) {
        if (method->Has(Method::kConstructor)) {
          skipping = Skipping::kConstructors;
          return true;
        }
        if (skipping == Skipping::kFillInStackTrace && method->name->view() == "fillInStackTrace") {
          return true;
        }
      }
      skipping = Skipping::kNothing;
    }
    if (method->Has(Method::kHidden) && !flags.show_hidden_frames) {
      capture.hides_top_frame |= capture.frames.empty();
      return true;
    }
    capture.frames.push_back({method, bci});
    LoaderData* owner = method->version()->owner;
    auto& owners = capture.unloadable;
    if (!owner->is_builtin && std::find(owners.begin(), owners.end(), owner) == owners.end()) {
      owners.push_back(owner);
    }
    return capture.frames.size() != limit;
  };
  for (const int64_t word : seeded.words) {
    if (!add(FromAddress32<Method>(word >> 32), static_cast<int32_t>(word))) return capture;
  }
  WalkJavaFrames(
      thread,
      [&](const JavaFrame& frame) { return frame.fp <= seeded.fp || add(frame.method, frame.bci); },
      kPart);
  return capture;
}

ThrowOr<Ref<>> NewBacktrace(Thread& self, size_t frames, size_t holders) {
  const size_t words = (sizeof(PackedTrace) + frames * sizeof(PackedFrame)) / sizeof(int32_t);
  Ref<Array> packed = TRY(NewPrimitiveArray(self, BasicType::kInt, static_cast<int32_t>(words)));
  if (holders == 0) return packed;
  HandleScope scope(self);
  const Handle<> kept = scope.New(packed);
  Ref<ObjectArray> outer =
      TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), static_cast<int32_t>(holders + 1)));
  outer->Set(0, kept.get());
  return outer;
}

void Record(const Capture& capture, Ref<> backtrace, Ref<> throwable) {
  const NoGcScope no_gc;
  PackedTrace& trace = TraceOf(backtrace, no_gc);
  trace.count = static_cast<uint32_t>(capture.frames.size());
  trace.hides_top_frame = capture.hides_top_frame;
  std::copy(capture.frames.begin(), capture.frames.end(), trace.frames().begin());
  int32_t next = 1;
  for (const LoaderData* owner : capture.unloadable) {
    backtrace.As<ObjectArray>()->Set(next++, Decode(*owner->holder));
  }
  throwable->SetReference(core.offsets.throwable_backtrace, backtrace);
  throwable->At<uint32_t>(core.offsets.throwable_depth) = trace.count;
}

// Without room for it, a throwable does without its trace.
void RecordIfRoom(Thread& self, const Capture& capture, Handle<> throwable) {
  const ThrowOr<Ref<>> backtrace =
      NewBacktrace(self, capture.frames.size(), capture.unloadable.size());
  if (!backtrace.threw()) Record(capture, backtrace.value(), throwable.get());
}

// Empty if it is a backtrace or null.
std::span<const int64_t> WordsOfSeed(Ref<> value, const NoGcScope& no_gc) {
  if (value != nullptr && value->klass->kind == ObjectKind::kReferenceArray) {
    value = value.As<ObjectArray>()->Get(0);
  }
  if (value == nullptr || value->klass != BasicArrayClass(BasicType::kLong)) return {};
  return {value.As<Array>()->data<int64_t>(no_gc), static_cast<size_t>(value.As<Array>()->length)};
}

}  // namespace

void FillInStackTrace(Thread& self, Handle<> throwable) {
  if (!flags.stack_trace_in_throwable) return;
  const Capture capture = CaptureFrames(self, throwable->klass, flags.max_java_stack_trace_depth);
  HandleScope scope(self);
  const Handle<> pending = scope.New(self.TakeException());
  RecordIfRoom(self, capture, throwable);
  self.pending_exception = Encode(pending.get());
}

void SetOrGrowBacktrace(Thread& self, Handle<> throwable, Ref<> value, uintptr_t fp) {
  const std::span<const int64_t> words = WordsOfSeed(value, NoGcScope());
  throwable->SetReference(core.offsets.throwable_backtrace, words.empty() ? value : nullptr);
  if (words.empty()) return;
  const std::string message = MessageFor(static_cast<FailedCheck>(words[TraceSeed::kCheck]),
                                         static_cast<int32_t>(words[TraceSeed::kOperands]),
                                         static_cast<int32_t>(words[TraceSeed::kOperands + 1]));
  HandleScope scope(self);
  const Handle<> pending = scope.New(self.TakeException());
  if (flags.stack_trace_in_throwable) {
    RecordIfRoom(self,
                 CaptureFrames(self, throwable->klass, flags.max_java_stack_trace_depth,
                               {words.subspan(TraceSeed::kFrames), fp}),
                 throwable);
  }
  if (!message.empty() && throwable->GetReference(core.offsets.throwable_message) == nullptr) {
    const ThrowOr<Ref<String>> text = NewString(self, message);
    if (!text.threw()) throwable->SetReference(core.offsets.throwable_message, text.value());
  }
  self.pending_exception = Encode(pending.get());
}

ThrowOr<Ref<>> NewBlankBacktrace(Thread& self) {
  return NewBacktrace(self, kBlankFrames, kBlankFrames);
}

void FillInBlankBacktrace(Thread& thread, Ref<> throwable) {
  if (!flags.stack_trace_in_throwable) return;
  Record(CaptureFrames(thread, throwable->klass, kBlankFrames),
         throwable->GetReference(core.offsets.throwable_backtrace), throwable);
}

std::vector<TraceFrame> ReadBacktrace(Ref<> backtrace) {
  std::vector<TraceFrame> frames;
  if (backtrace == nullptr) return frames;
  const NoGcScope no_gc;
  PackedTrace& trace = TraceOf(backtrace, no_gc);
  frames.reserve(trace.count);
  for (const PackedFrame& frame : trace.frames()) {
    frames.push_back({frame.method, frame.bci});
  }
  return frames;
}

bool BacktraceHidesTopFrame(Ref<> backtrace) {
  return TraceOf(backtrace, NoGcScope()).hides_top_frame != 0;
}

}  // namespace siphon
