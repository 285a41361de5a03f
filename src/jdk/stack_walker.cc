// StackWalker. The library pulls batches of frames from inside a callback, during which the frames
// below it stay where they are.
#include <algorithm>

#include "base/flags.h"
#include "jdk/frame_cursor.h"
#include "jdk/library_objects.h"
#include "jdk/method_handle_natives.h"
#include "jdk/natives.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/versions.h"

namespace siphon {
namespace {

constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kGetCallerClass = 0x4;
constexpr int64_t kShowHiddenFrames = 0x20;
constexpr int64_t kLiveFrames = 0x100;

// ClassFrameInfo.flags, above the access flags.
constexpr uint32_t kCallerSensitiveMember = 0x10'0000;
constexpr uint32_t kHiddenMember = 0x40'0000;
constexpr uint32_t kMemberFlags = 0xff'ffff;

constexpr std::string_view kAbstractWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

bool IsWalkerClass(const Class* klass) {
  return klass->name->view() == "java/lang/StackWalker" || klass->name->view() == kAbstractWalker ||
         (klass->super != nullptr && klass->super->name->view() == kAbstractWalker);
}

// A StackFrameInfo names its method by a MemberName, or else by a ResolvedMethodName and flags,
// which it inherits from the ClassFrameInfo that stands for a frame where the class is enough.
struct InfoLayout {
  uint32_t member = 0, bci = 0, flags = 0;
};

ThrowOr<const InfoLayout*> LayoutOfInfos(Thread& self) {
  const Class* info = TRY(LoadCoreClass(self, CoreClass::kStackFrameInfo));
  static const InfoLayout layout = [&]() -> InfoLayout {
    const uint32_t bci = OffsetOf(info, "bci");
    if (const Field* member = info->FindDeclaredField("memberName")) return {member->offset, bci};
    return {OffsetOf(info->super, "classOrMemberName"), bci, OffsetOf(info->super, "flags")};
  }();
  return &layout;
}

ThrowOr<void> DescribeFrame(Thread& self, TraceFrame frame, int64_t mode, Handle<ObjectArray> batch,
                            int32_t index) {
  const InfoLayout& layout = *TRY(LayoutOfInfos(self));
  const Class* holder = frame.method->holder;
  const bool is_brief = (mode & kClassesOnly) != 0;
  if (!is_brief) batch->Get(index)->At<int32_t>(layout.bci) = frame.bci;
  if (layout.flags == 0) {
    if (is_brief) {
      batch->Set(index, MirrorOf(holder));
    } else {
      InitMemberName(batch->Get(index)->GetReference(layout.member), frame.method);
    }
    return {};
  }
  Ref<> member = MirrorOf(holder);
  if (!is_brief) {
    member = TRY(NewInstance(self, TRY(LoadCoreClass(self, CoreClass::kResolvedMethodName))));
    member->At<uint32_t>(core.offsets.resolved_method_target) = Address32(frame.method);
    member->SetReference(core.offsets.resolved_method_holder, MirrorOf(holder));
  }
  Ref<> info = batch->Get(index);
  info->SetReference(layout.member, member);
  uint32_t& bits = info->At<uint32_t>(layout.flags);
  bits = (bits & ~kMemberFlags) | frame.method->access_flags |
         (frame.method->Has(Method::kCallerSensitive) ? kCallerSensitiveMember : 0) |
         (frame.method->Has(Method::kHidden) ? kHiddenMember : 0);
  return {};
}

// That is all of a LiveStackFrame that the library itself reads: its locals and operands stay
// empty.
ThrowOr<void> DescribeMonitors(Thread& self, std::span<const Handle<>> monitors,
                               Handle<ObjectArray> batch, int32_t index) {
  const auto count = static_cast<int32_t>(monitors.size());
  Ref<ObjectArray> array = TRY(NewObjectArray(self, ClassOf(CoreClass::kObject), count));
  for (int32_t i = 0; i < count; ++i) array->Set(i, monitors[i].get());
  Ref<> info = batch->Get(index);
  info->SetReference(OffsetOf(info->klass, "monitors"), array);
  return {};
}

// Returns the index after the last element that it filled.
ThrowOr<int32_t> FillBatch(Thread& self, FrameCursor& cursor, int64_t mode, int32_t start,
                           int32_t end, Handle<ObjectArray> batch) {
  end = std::min(end, batch->length);
  int32_t index = start;
  for (; index < end && cursor.Peek() != nullptr; ++index, cursor.Advance()) {
    const TraceFrame frame = *cursor.Peek();
    TRY(DescribeFrame(self, frame, mode, batch, index));
    if (frame.method->Has(Method::kOfVersion) && (mode & kClassesOnly) == 0) {
      // The info may outlive the version, so it takes its line now, and then names the declaration.
      TRY(CallVirtual(self, "toStackTraceElement", "()Ljava/lang/StackTraceElement;",
                      {batch->Get(index)}));
      TRY(DescribeFrame(self, {&DeclaredMethod(*frame.method), frame.bci}, mode, batch, index));
    }
    if ((mode & kLiveFrames) != 0) TRY(DescribeMonitors(self, cursor.monitors(), batch, index));
  }
  return index;
}

// The library either gives the number of frames and is told where they end, or the other way round.
enum class Batch { kByCount, kByEnd };

ThrowOr<Ref<>> Walk(Thread& self, Handle<> walker, int64_t mode, int32_t skip, Handle<> scope,
                    Handle<> continuation, Batch kind, int32_t size, int32_t start,
                    Handle<ObjectArray> batch) {
  FrameCursor cursor(self,
                     {.shows_hidden = flags.show_hidden_frames || (mode & kShowHiddenFrames) != 0,
                      .with_monitors = (mode & kLiveFrames) != 0,
                      .scope = scope,
                      .continuation = continuation});
  while (cursor.Peek() != nullptr && IsWalkerClass(cursor.Peek()->method->holder)) {
    cursor.Advance();
  }
  for (int32_t i = 0; i < skip && cursor.Peek() != nullptr; ++i) cursor.Advance();
  const TraceFrame* first = cursor.Peek();
  if ((mode & kGetCallerClass) != 0 && first != nullptr &&
      first->method->Has(Method::kCallerSensitive)) {
    return self.Throw(CoreClass::kUnsupportedOperationException,
                      "StackWalker::getCallerClass called from @CallerSensitive {} method",
                      first->method->FullName());
  }
  const bool by_count = kind == Batch::kByCount;
  const int32_t end =
      TRY(FillBatch(self, cursor, mode, start, by_count ? start + size : size, batch));
  const Value result = TRY(CallVirtual(self, "doStackWalk", "(JIIII)Ljava/lang/Object;",
                                       {walker, reinterpret_cast<int64_t>(&cursor), skip,
                                        by_count ? size : end - start, start, end}));
  return result.as_object();
}

ThrowOr<Ref<>> WalkThread(Thread& self, Handle<> walker, int64_t mode, int32_t skip, int32_t count,
                          int32_t start, Handle<ObjectArray> batch) {
  return Walk(self, walker, mode, skip, {}, {}, Batch::kByCount, count, start, batch);
}

template <typename Mode, Batch kKind>
ThrowOr<Ref<>> WalkScope(Thread& self, Handle<> walker, Mode mode, int32_t skip, Handle<> scope,
                         Handle<> continuation, int32_t size, int32_t start,
                         Handle<ObjectArray> batch) {
  return Walk(self, walker, mode, skip, scope, continuation, kKind, size, start, batch);
}

ThrowOr<int32_t> FetchByCount(Thread& self, Unused /*walker*/, int64_t mode, int64_t cursor,
                              int32_t count, int32_t start, Handle<ObjectArray> batch) {
  if (cursor == 0 || cursor == -1) {
    return self.Throw(CoreClass::kInternalError, "doStackWalk: corrupted buffers");
  }
  return FillBatch(self, *reinterpret_cast<FrameCursor*>(cursor), mode, start, start + count,
                   batch);
}

ThrowOr<int32_t> FetchByEnd(Thread& self, Unused walker, int32_t mode, int64_t cursor,
                            int32_t /*last_count*/, int32_t end, int32_t start,
                            Handle<ObjectArray> batch) {
  return TRY(FetchByCount(self, walker, mode, cursor, end - start, start, batch)) - start;
}

ThrowOr<TraceFrame> FrameOfInfo(Thread& self, Handle<> info) {
  const InfoLayout& layout = *TRY(LayoutOfInfos(self));
  Ref<> member = info->GetReference(layout.member);
  Method* method =
      layout.flags == 0
          ? MethodOfMemberName(member)
          : FromAddress32<Method>(member->At<uint32_t>(core.offsets.resolved_method_target));
  return TraceFrame{method, info->At<int32_t>(layout.bci)};
}

ThrowOr<void> FillElement(Thread& self, Handle<> element, Handle<> info) {
  return FillStackTraceElement(self, element, TRY(FrameOfInfo(self, info)));
}

ThrowOr<void> ExpandInfo(Thread& self, Handle<> info) {
  const Method* method = TRY(FrameOfInfo(self, info)).method;
  for (const auto& [field, text] :
       {std::pair("name", method->name), std::pair("type", method->descriptor)}) {
    const uint32_t offset = OffsetOf(ClassOf(CoreClass::kStackFrameInfo), field);
    if (info->GetReference(offset) != nullptr) continue;
    Ref<String> string = TRY(InternString(self, text));
    info->SetReference(offset, string);
  }
  return {};
}

constexpr VmNative kWalkerNatives[] = {
    {"callStackWalk", "(JIII[Ljava/lang/Object;)Ljava/lang/Object;", Native<WalkThread>},
    {"callStackWalk",
     "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)"
     "Ljava/lang/Object;",
     Native<WalkScope<int64_t, Batch::kByCount>>},
    {"callStackWalk",
     "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)"
     "Ljava/lang/Object;",
     Native<WalkScope<int32_t, Batch::kByEnd>>},
    {"fetchStackFrames", "(JJII[Ljava/lang/Object;)I", Native<FetchByCount>},
    {"fetchStackFrames", "(IJIII[Ljava/lang/Object;)I", Native<FetchByEnd>},
    {"setContinuation", "", DoNothing},  // The cursor goes on to the parent by itself.
};
constexpr VmNative kElementNatives[] = {{"initStackTraceElement", "", Native<FillElement>}};
constexpr VmNative kInfoNatives[] = {{"expandStackFrameInfo", "", Native<ExpandInfo>}};

}  // namespace

void RegisterStackWalkerNatives() {
  RegisterVmNatives(kAbstractWalker, kWalkerNatives);
  RegisterVmNatives("java/lang/StackTraceElement", kElementNatives);
  RegisterVmNatives("java/lang/StackFrameInfo", kInfoNatives);
}

}  // namespace siphon
