#include "service/recorder/java_events.h"

#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/loading/event_classes.h"
#include "runtime/reflection/reflection.h"
#include "service/recorder/event_class.h"
#include "service/recorder/recording.h"

namespace siphon::recorder {
namespace {

using Column = EventClass::Column;

// Where a throttle keeps its verdict on an event, in the duration.
constexpr uint64_t kPassedThrottle = uint64_t{1} << 62, kThrottleBits = uint64_t{3} << 62;

constinit uint32_t start_offset = 0, duration_offset = 0;

int64_t& StartOf(Ref<> event) { return event->At<int64_t>(start_offset); }
int64_t& RawDurationOf(Ref<> event) { return event->At<int64_t>(duration_offset); }
int64_t DurationOf(Ref<> event) {
  return static_cast<int64_t>(static_cast<uint64_t>(RawDurationOf(event)) & ~kThrottleBits);
}

void WritePrimitive(Encoder& out, BasicType type, Value value) {
  switch (type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return out.Byte(value.bits);
    case BasicType::kChar:
    case BasicType::kShort:
      return out.Number(static_cast<uint16_t>(value.bits));
    case BasicType::kInt:
      return out.Number(static_cast<uint32_t>(value.bits));
    case BasicType::kFloat:
      return out.Float(value.as_float());
    case BasicType::kDouble:
      return out.Double(value.as_double());
    default:
      return out.Number(value.bits);
  }
}

// `next_value` is asked for each column in turn, but for the thread and the stack.
void Write(Thread& self, const EventClass& type, FunctionRef<Value(const Column&)> next_value) {
  const Stack stack = type.wants_stack() ? Stack(self) : Stack();
  AddEvent(self, [&](Encoder& out, Constants& constants) {
    out.Number(type.type_id);
    for (const Column& column : type.columns) {
      if (column.kind == Column::kOwnThread) {
        out.Number(constants.Of(self));
      } else if (column.kind == Column::kStack) {
        out.Number(constants.Of(stack));
      } else if (const Value value = next_value(column); column.kind == Column::kString) {
        WriteString(out, value.as_object<String>());
      } else if (column.kind == Column::kThread) {
        out.Number(constants.OfJavaThread(value.as_object()));
      } else if (column.kind == Column::kClass) {
        Ref<Mirror> mirror = value.as_object<Mirror>();
        out.Number(mirror != nullptr ? constants.Of(mirror->described.get()) : 0);
      } else {
        WritePrimitive(out, column.type, value);
      }
    }
  });
  WriteEventsIfMany(self);
}

ThrowOr<bool> Passes(Thread& self, const EventClass& type, Handle<> event) {
  if (!type.Accepts(DurationOf(event.get()))) return false;
  for (const auto& [method, control] : type.filters) {
    const Value verdict =
        TRY(method->is_static() ? Call(self, method, {Decode(*control)})
            : method->Is(kAccPrivate)
                ? Call(self, method, {event, Decode(*control)})
                : CallVirtual(self, method->name->view(), method->descriptor->view(),
                              {event, Decode(*control)}));
    if (!verdict.as_bool()) return false;
  }
  if (!type.is_throttled) return true;
  const int64_t start = StartOf(event.get()) != 0 ? StartOf(event.get()) : Ticks();
  const Value marked = TRY(CallVirtual(
      self, "throttle", "(JJ)J", {Decode(*type.configuration), start, RawDurationOf(event.get())}));
  RawDurationOf(event.get()) = marked.as_long();
  return (marked.bits & kPassedThrottle) != 0;
}

void Begin(Thread& /*self*/, Handle<> event) { StartOf(event.get()) = Ticks(); }

void End(Thread& /*self*/, Handle<> event) {
  const int64_t start = StartOf(event.get());
  RawDurationOf(event.get()) = start != 0 ? Ticks() - start : 0;
}

ThrowOr<bool> IsClassEnabled(Thread& self, Class* klass) {
  const EventClass* type = TRY(FindEventClass(self, klass));
  return type != nullptr && type->is_enabled();
}

ThrowOr<bool> IsEnabled(Thread& self, Handle<> event) { return IsClassEnabled(self, event->klass); }

ThrowOr<bool> ShouldCommit(Thread& self, Handle<> event) {
  const EventClass* type = TRY(FindEventClass(self, event->klass));
  return type != nullptr ? Passes(self, *type, event) : false;
}

ThrowOr<void> Commit(Thread& self, Handle<> event) {
  const EventClass* type = TRY(FindEventClass(self, event->klass));
  if (type == nullptr || !type->is_enabled()) return {};
  int64_t start = StartOf(event.get());
  if (start == 0) {
    start = Ticks();
  } else if (RawDurationOf(event.get()) == 0) {
    End(self, event);
  }
  if (!TRY(Passes(self, *type, event))) return {};
  Write(self, *type, [&](const Column& column) -> Value {
    if (column.kind == Column::kStart) return start;
    if (column.kind == Column::kDuration) return DurationOf(event.get());
    return column.offset != 0 ? LoadValue(&event->At<char>(column.offset), column.type) : Value();
  });
  return {};
}

// The rest stand for the static methods of the library's own events, which need no instance.

int64_t Timestamp(Thread& /*self*/, Unused /*klass*/) { return Ticks(); }

ThrowOr<bool> IsLongEnough(Thread& self, Class* klass, int64_t duration) {
  const EventClass* type = TRY(FindEventClass(self, klass));
  return type != nullptr && type->Accepts(duration);
}

ThrowOr<bool> PassesThrottle(Thread& self, Class* klass, int64_t ticks) {
  const EventClass* type = TRY(FindEventClass(self, klass));
  if (type == nullptr) return false;
  return TRY(CallVirtual(self, "shouldThrottleCommit", "(J)Z",
                         {Decode(*type->configuration), ticks}))
      .as_bool();
}

ThrowOr<bool> PassesBoth(Thread& self, Class* klass, int64_t duration, int64_t ticks) {
  return TRY(IsLongEnough(self, klass, duration)) ? PassesThrottle(self, klass, ticks) : false;
}

// The columns follow the first argument.
void WriteArguments(Thread& self, const EventClass& type, Arguments arguments) {
  int next = 1;
  Write(self, type, [&](const Column& column) -> Value {
    const int slot = next;
    next += SlotCount(column.type);
    if (column.type == BasicType::kReference) return arguments.Reference(slot);
    return next - slot == 2 ? arguments.Long(slot) : int64_t{arguments.Int(slot)};
  });
}

ThrowOr<Value> CommitArguments(Thread& self, Arguments arguments) {
  const EventClass* type = TRY(FindEventClass(self, arguments.Reference<Mirror>(0)->described));
  if (type != nullptr && type->has_static_commit && type->is_enabled()) {
    WriteArguments(self, *type, arguments);
  }
  return Value();
}

// What Java 17 has in its place.
ThrowOr<Value> WriteByHandler(Thread& self, Arguments arguments) {
  const EventClass* type = EventClassOfHandler(arguments.Reference(0).get());
  if (type != nullptr && type->is_enabled()) WriteArguments(self, *type, arguments);
  return Value();
}

constexpr VmNative kNatives[] = {
    {"vm$begin", "", Native<Begin>},
    {"vm$end", "", Native<End>},
    {"vm$isEnabled", "", Native<IsEnabled>},
    {"vm$shouldCommit", "()Z", Native<ShouldCommit>},
    {"vm$commit", "()V", Native<Commit>},
    {"vm$enabled", "", Native<IsClassEnabled>},
    {"vm$timestamp", "", Native<Timestamp>},
    {"vm$shouldCommit", "(Ljava/lang/Class;J)Z", Native<IsLongEnough>},
    {"vm$shouldThrottleCommit", "(Ljava/lang/Class;J)Z", Native<PassesThrottle>},
    {"vm$shouldThrottleCommit", "(Ljava/lang/Class;JJ)Z", Native<PassesBoth>},
    {"vm$commit", "", CommitArguments},
};
constexpr VmNative kHandlerNatives[] = {{"write", "", WriteByHandler}};
constexpr VmNative kCreatorNatives[] = {{"buildWriteMethod", "", DoNothing}};

}  // namespace

void RegisterEventNatives() {
  RegisterVmNatives("", kNatives);
  RegisterVmNatives(kEventHandler, kHandlerNatives);
  RegisterVmNatives(kEventHandlerCreator, kCreatorNatives);
}

ThrowOr<void> LetEventsReachTheVm(Thread& self, bool is_recording) {
  const Class* root = TRY(InitializeBootClass(self, kEventRoot));
  start_offset = OffsetOf(root, kEventStartField);
  duration_offset = OffsetOf(root, kEventDurationField);
  StoreRelease(MirrorOf(root)->At<bool>(OffsetOf(root, kIsRecordingField)), is_recording);
  return {};
}

}  // namespace siphon::recorder
