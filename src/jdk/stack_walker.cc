// StackWalker. The library pulls batches of frames from inside a callback, during which the frames
// below it stay where they are.
#include <algorithm>

#include "base/flags.h"
#include "jdk/method_handle_natives.h"
#include "jni/entry.h"
#include "runtime/exceptions/exceptions.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kGetCallerClass = 0x4;
constexpr int64_t kShowHiddenFrames = 0x20;
constexpr int64_t kLiveFrames = 0x100;

bool IsWalkerClass(const Class* klass) {
  constexpr std::string_view kAbstractWalker = "java/lang/StackStreamFactory$AbstractStackWalker";
  return klass->name->view() == "java/lang/StackWalker" || klass->name->view() == kAbstractWalker ||
         (klass->super != nullptr && klass->super->name->view() == kAbstractWalker);
}

// The frames from the one that began the walk. A stack can be read only from its top, so each read
// takes twice as many as the last: a short walk stays cheap, and a long one linear.
class FrameCursor {
 public:
  FrameCursor(Thread& thread, bool shows_hidden) : thread_(thread), shows_hidden_(shows_hidden) {}

  // Null at the end.
  const TraceFrame* Peek() {
    if (position_ == frames_.size() && !is_complete_) ReadMore();
    return position_ < frames_.size() ? &frames_[position_] : nullptr;
  }
  void Advance() { ++position_; }

 private:
  void ReadMore() {
    const size_t wanted = std::max<size_t>(16, 2 * frames_.size());
    frames_.clear();
    WalkJavaFrames(thread_, [&](const JavaFrame& frame) {
      if (first_fp_ == 0) first_fp_ = frame.fp;
      if (frame.fp < first_fp_) return true;
      if (shows_hidden_ || !frame.method->Has(Method::kHidden)) {
        frames_.push_back({frame.method, frame.bci});
      }
      return frames_.size() < wanted;
    });
    is_complete_ = frames_.size() < wanted;
  }

  Thread& thread_;
  bool shows_hidden_;
  bool is_complete_ = false;
  uintptr_t first_fp_ = 0;
  size_t position_ = 0;
  std::vector<TraceFrame> frames_;
};

struct InfoLayout {
  uint32_t member, bci;
};

const InfoLayout& LayoutOfInfos() {
  static const InfoLayout layout = {
      ClassOf(CoreClass::kStackFrameInfo)->FindDeclaredField("memberName")->offset,
      ClassOf(CoreClass::kStackFrameInfo)->FindDeclaredField("bci")->offset};
  return layout;
}

// Returns the index after the last element that it filled.
int32_t FillBatch(FrameCursor& cursor, int64_t mode, int32_t count, int32_t start,
                  Ref<ObjectArray> batch) {
  const int32_t end = std::min(start + count, batch->length);
  int32_t index = start;
  for (; index < end && cursor.Peek() != nullptr; ++index, cursor.Advance()) {
    const TraceFrame frame = *cursor.Peek();
    if ((mode & kClassesOnly) != 0) {
      batch->Set(index, MirrorOf(frame.method->holder));
      continue;
    }
    Ref<> info = batch->Get(index);
    InitMemberName(info->GetReference(LayoutOfInfos().member), frame.method);
    info->At<int32_t>(LayoutOfInfos().bci) = frame.bci;
  }
  return index;
}

}  // namespace

SIPHON_EXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject walker, jlong mode, jint skip,
                                        jint count, jint start, jobject batch) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Ref<>> {
    if ((mode & kLiveFrames) != 0) {
      return self.Throw(CoreClass::kUnsupportedOperationException,
                        "Siphon does not support LiveStackFrame");
    }
    FrameCursor cursor(self, flags.show_hidden_frames || (mode & kShowHiddenFrames) != 0);
    while (cursor.Peek() != nullptr && IsWalkerClass(cursor.Peek()->method->holder)) {
      cursor.Advance();
    }
    for (jint i = 0; i < skip && cursor.Peek() != nullptr; ++i) cursor.Advance();
    const TraceFrame* first = cursor.Peek();
    if ((mode & kGetCallerClass) != 0 && first != nullptr &&
        first->method->Has(Method::kCallerSensitive)) {
      return self.Throw(CoreClass::kUnsupportedOperationException,
                        "StackWalker::getCallerClass called from @CallerSensitive {} method",
                        first->method->FullName());
    }
    const int32_t end = FillBatch(cursor, mode, count, start, HandleOf<ObjectArray>(batch).get());
    const Value result = TRY(CallVirtual(
        self, "doStackWalk", "(JIIII)Ljava/lang/Object;",
        {HandleOf(walker), reinterpret_cast<int64_t>(&cursor), skip, count, start, end}));
    return result.as_object();
  });
}

SIPHON_EXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*walker*/, jlong mode, jlong cursor,
                                     jint count, jint start, jobject batch) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<jint> {
    if (cursor == 0 || cursor == -1) {
      return self.Throw(CoreClass::kInternalError, "doStackWalk: corrupted buffers");
    }
    return FillBatch(*reinterpret_cast<FrameCursor*>(cursor), mode, count, start,
                     HandleOf<ObjectArray>(batch).get());
  });
}

SIPHON_EXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frame_info) {
  EnterVm(env, [&](Thread& self) {
    Ref<> info = HandleOf(frame_info).get();
    Method* method = MethodOfMemberName(info->GetReference(LayoutOfInfos().member));
    return FillStackTraceElement(self, HandleOf(element),
                                 {method, info->At<int32_t>(LayoutOfInfos().bci)});
  });
}

}  // namespace siphon
