// The local variable functions.
#include <bit>

#include "jvmti/signatures.h"
#include "jvmti/targets.h"
#include "metaspace/variables.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

// No function gives this number, so it can ask for a second try.
constexpr jvmtiError kNeedsSafepoint = static_cast<jvmtiError>(JVMTI_ERROR_MAX + 1);

jvmtiError ErrorOf(LocalAccess outcome) {
  switch (outcome) {
    case LocalAccess::kDone:
      return kOk;
    case LocalAccess::kNoSuchSlot:
      return JVMTI_ERROR_INVALID_SLOT;
    case LocalAccess::kOtherType:
      return JVMTI_ERROR_TYPE_MISMATCH;
    case LocalAccess::kNeedsSafepoint:
      return kNeedsSafepoint;
    case LocalAccess::kNoMemory:
      return JVMTI_ERROR_OUT_OF_MEMORY;
  }
  UNREACHABLE();
}

using Access = FunctionRef<jvmtiError(Thread* stopper, const JavaStack&, const Activation&)>;

// The world is stopped only for an optimized frame that must be changed.
jvmtiError AccessFrame(Thread& self, Handle<> thread, jint depth, Access access) {
  Thread* stopper = nullptr;
  const auto visit = [&](const Target& target) {
    Activation activation{};
    RETURN_IF_ERROR(FindActivation(target.stack, depth, activation));
    return access(stopper, target.stack, activation);
  };
  if (const jvmtiError result = Inspect(self, thread, visit); result != kNeedsSafepoint)
    return result;
  const SafepointScope safepoint(self, "AgentAccessesLocal");
  stopper = &self;
  return InspectStopped(thread.get(), visit);
}

template <typename T>
constexpr BasicType kTypeOf = std::is_same_v<T, jobject>  ? BasicType::kReference
                              : std::is_same_v<T, jint>   ? BasicType::kInt
                              : std::is_same_v<T, jlong>  ? BasicType::kLong
                              : std::is_same_v<T, jfloat> ? BasicType::kFloat
                                                          : BasicType::kDouble;

// With no slot it reads the receiver, which a native method has too.
template <typename T>
jvmtiError Read(Thread& self, Handle<> thread, jint depth, std::optional<jint> slot, T& result) {
  Value value;
  {
    HandleScope scope(self);
    Handle<> object = scope.New(Ref<>());
    RETURN_IF_ERROR(AccessFrame(
        self, thread, depth, [&](Thread* stopper, const JavaStack& stack, const Activation& frame) {
          if (slot && frame.method->code == nullptr) return JVMTI_ERROR_OPAQUE_FRAME;
          if (!slot && frame.method->is_static()) return JVMTI_ERROR_INVALID_SLOT;
          const Local local{stack, frame, slot.value_or(0), kTypeOf<T>};
          Value found;
          RETURN_IF_ERROR(ErrorOf(ReadLocal(stopper, local, found)));
          if (std::is_same_v<T, jobject>) object.Set(found.as_object());
          value.bits = found.bits;
          return kOk;
        }));
    if (std::is_same_v<T, jobject>) value = object;
  }
  if constexpr (std::is_same_v<T, jobject>) {
    result = NewLocal(self, value.as_object());
  } else {
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
    result = std::bit_cast<T>(static_cast<Bits>(value.bits));
  }
  return kOk;
}

template <typename T>
jvmtiError GetLocal(Caller caller, ThreadObject thread, jint depth, jint slot, T& result) {
  return Read(caller.self, thread, depth, slot, result);
}

jvmtiError GetLocalInstance(Caller caller, ThreadObject thread, jint depth, jobject& result) {
  return Read(caller.self, thread, depth, {}, result);
}

// True too if the method does not say what the variable's type is.
bool FitsVariable(const Activation& frame, int slot, Ref<> value) {
  const jlocation bci = LocationOf(frame);
  bool fits = true;
  ForEachVariable(*frame.method, [&](const Variable& variable) {
    if (variable.slot != slot || bci < variable.start || bci >= variable.end) return;
    fits = value == nullptr || IsAssignable(value->klass, variable.descriptor->view());
  });
  return fits;
}

template <typename T>
jvmtiError SetLocal(Caller caller, ThreadObject thread, jint depth, jint slot, T given) {
  return AccessFrame(caller.self, thread, depth,
                     [&](Thread* stopper, const JavaStack& stack, const Activation& frame) {
                       if (frame.method->code == nullptr || stack.is_frozen())
                         return JVMTI_ERROR_OPAQUE_FRAME;
                       const Local local{stack, frame, slot, kTypeOf<T>};
                       if constexpr (std::is_same_v<T, jobject>) {
                         Ref<> object = HandleOf(given).get();
                         if (!FitsVariable(frame, slot, object)) return JVMTI_ERROR_TYPE_MISMATCH;
                         return ErrorOf(WriteLocal(stopper, local, object));
                       } else {
                         return ErrorOf(WriteLocal(stopper, local, given));
                       }
                     });
}

}  // namespace

void AddLocalVariableFunctions(Table& table) {
  constexpr Capability kLocals = Capability::kAccessLocalVariables;
  OfferAtLoad({kLocals});  // Optimized code must keep them from the start.
  table.GetLocalInstance = Function<GetLocalInstance, kLive, kLocals>;
  table.GetLocalObject = Function<GetLocal<jobject>, kLive, kLocals>;
  table.GetLocalInt = Function<GetLocal<jint>, kLive, kLocals>;
  table.GetLocalLong = Function<GetLocal<jlong>, kLive, kLocals>;
  table.GetLocalFloat = Function<GetLocal<jfloat>, kLive, kLocals>;
  table.GetLocalDouble = Function<GetLocal<jdouble>, kLive, kLocals>;
  table.SetLocalObject = Function<SetLocal<jobject>, kLive, kLocals>;
  table.SetLocalInt = Function<SetLocal<jint>, kLive, kLocals>;
  table.SetLocalLong = Function<SetLocal<jlong>, kLive, kLocals>;
  table.SetLocalFloat = Function<SetLocal<jfloat>, kLive, kLocals>;
  table.SetLocalDouble = Function<SetLocal<jdouble>, kLive, kLocals>;
}

}  // namespace siphon::jvmti
