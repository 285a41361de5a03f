// What the VM knows of a class of Java events, once the library has registered it.
#pragma once

#include <vector>

#include "thread/handles.h"

namespace siphon::recorder {

struct EventClass {
  // A field of the event, in the order of the recording.
  struct Column {
    enum Kind : uint8_t {
      kStart,
      kDuration,
      kOwnThread,
      kStack,
      kPrimitive,
      kString,
      kThread,
      kClass
    };
    Kind kind;
    BasicType type;
    uint32_t offset;  // In an instance. 0 if the class has no such field.
  };
  // A method with @SettingDefinition, and its argument.
  struct Filter {
    Method* method;
    NarrowRef* control;
  };

  const Class* klass;
  int64_t type_id;
  // Roots of the class's loader: the library's EventHandler or EventConfiguration, and its
  // PlatformEventType, in which the settings lie at these offsets.
  NarrowRef* configuration;
  NarrowRef* type;
  uint32_t committable_offset, threshold_offset, stack_offset;
  bool is_throttled;
  // Whether the class's static `commit` takes just the columns that are not the VM's to fill.
  bool has_static_commit;
  std::vector<Column> columns;
  std::vector<Filter> filters;

  bool is_enabled() const { return Decode(*type)->At<bool>(committable_offset); }
  bool wants_stack() const { return Decode(*type)->At<bool>(stack_offset); }
  bool Accepts(int64_t duration) const {
    return is_enabled() && duration >= Decode(*type)->At<int64_t>(threshold_offset);
  }
};

// Null unless it is registered. A program's class is initialised and registered when it is first
// asked about, unless it has @Registered(false).
ThrowOr<const EventClass*> FindEventClass(Thread& self, Class* klass);
std::vector<const EventClass*> KnownEventClasses();
// Null unless it is the `configuration` of one.
const EventClass* EventClassOfHandler(Ref<> handler);
ThrowOr<void> ConfigureEventClass(Thread& self, Class* klass, Handle<> configuration);
// A java.util.List of those that are initialised and not abstract.
ThrowOr<Ref<>> ListEventClasses(Thread& self);

// While `LoaderData::is_marked` tells which are about to be freed.
void ForgetUnloadedEventClasses();
int64_t UnloadedEventClassCount();

}  // namespace siphon::recorder
