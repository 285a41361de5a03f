// What native profilers ask of a VM beyond JVMTI. No specification covers it, so the names, layouts
// and numbers are the ones that they expect.
#include "codegen/interrupted_stack.h"
#include "jni/entry.h"
#include "jvmti/functions.h"

namespace siphon::jvmti {
namespace {

constexpr jint kNativeBci = -3;
constexpr jint kUnknownInJava = -5, kUnknownElsewhere = -4, kThreadHasLeft = -8;

struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* env;
  jint frame_count;  // Or the reason why there are none.
  CallFrame* frames;
};

struct FieldEntry {
  const char* type;
  const char* field;
  uint64_t offset;
  const void* address;
};

// The way from a java.lang.Thread's `eetop` to the thread's id in the kernel, by which a profiler
// gives its samples the Java thread's name. With no more than these it walks no frames itself.
constexpr FieldEntry kFields[] = {{"JavaThread", "_osthread", offsetof(Thread, itself), nullptr},
                                  {"OSThread", "_thread_id", offsetof(Thread, os_id), nullptr},
                                  {}};

}  // namespace

SIPHON_EXPORT void AsyncGetCallTrace(CallTrace* trace, jint depth, void* context) {
  const Thread* self = Thread::Current();
  if (self == nullptr || reinterpret_cast<const Thread*>(trace->env) != self) {
    trace->frame_count = kThreadHasLeft;
    return;
  }
  const InterruptedStack stack = WalkInterruptedStack(
      *self, context, StackPart::kWhole, std::max(depth, 0), [&](int i, const JavaFrame& frame) {
        trace->frames[i] = {frame.method->code == nullptr ? kNativeBci : frame.bci,
                            IdOf(frame.method)};
      });
  trace->frame_count = stack.is_known                       ? stack.frame_count
                       : self->mode == ThreadMode::kRunning ? kUnknownInJava
                                                            : kUnknownElsewhere;
}

// NOLINTBEGIN(readability-identifier-naming)
SIPHON_EXPORT const FieldEntry* const gHotSpotVMStructs = kFields;
SIPHON_EXPORT const uint64_t gHotSpotVMStructEntryArrayStride = sizeof(FieldEntry);
SIPHON_EXPORT const uint64_t gHotSpotVMStructEntryTypeNameOffset = offsetof(FieldEntry, type);
SIPHON_EXPORT const uint64_t gHotSpotVMStructEntryFieldNameOffset = offsetof(FieldEntry, field);
SIPHON_EXPORT const uint64_t gHotSpotVMStructEntryOffsetOffset = offsetof(FieldEntry, offset);
SIPHON_EXPORT const uint64_t gHotSpotVMStructEntryAddressOffset = offsetof(FieldEntry, address);
// NOLINTEND(readability-identifier-naming)

}  // namespace siphon::jvmti
