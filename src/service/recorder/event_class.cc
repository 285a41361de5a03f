#include "service/recorder/event_class.h"

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "base/log.h"
#include "jdk/library_objects.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/event_classes.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"
#include "service/recorder/library_fields.h"

namespace siphon::recorder {
namespace {

using Column = EventClass::Column;

struct Entry {
  const Class* klass = nullptr;
  bool was_offered = false;           // To the library, for registration.
  const EventClass* known = nullptr;  // Set once.

  ~Entry() { delete known; }
};

constinit Mutex<LockRank::kRecording> lock;
constinit int64_t unloaded_count = 0;
// Spares most events the lock. Entries are freed only at a safepoint.
constinit Entry** recent = nullptr;
constexpr size_t kRecentCount = 251;

std::unordered_map<const Class*, Entry>& Entries() REQUIRES(lock) {
  static auto& entries = *new std::unordered_map<const Class*, Entry>();
  return entries;
}

Entry& EntryOf(const Class* klass) {
  const size_t place = Address32(klass) % kRecentCount;
  if (Entry** table = LoadAcquire(recent)) {
    Entry* entry = LoadAcquire(table[place]);
    if (entry != nullptr && entry->klass == klass) return *entry;
  }
  const MutexLock hold(lock);
  if (recent == nullptr) StoreRelease(recent, new Entry*[kRecentCount]());
  Entry& entry = Entries()[klass];
  entry.klass = klass;
  StoreRelease(recent[place], &entry);
  return entry;
}

ThrowOr<void> RegisterIfAnnotated(Thread& self, Class* klass) {
  HandleScope scope(self);
  const Handle<> mirror = scope.New(MirrorOf(klass));
  Ref<> annotation = TRY(FindAnnotation(self, mirror, "jdk/jfr/Registered"));
  if (annotation == nullptr || !TRY(CallVirtual(self, "value", "()Z", {annotation})).as_bool()) {
    return {};
  }
  Class* recorder = TRY(LoadBootClass(self, "jdk/jfr/FlightRecorder"));
  TRY(CallStatic(self, recorder, "register", "(Ljava/lang/Class;)V", {mirror}));
  return {};
}

// The library registers its own, in an order that matters.
bool IsLibrarys(const Class* klass) {
  const std::string_view name = klass->name->view();
  return klass->loader() == BootLoaderData() &&
         (name.starts_with("jdk/jfr/") || name.starts_with("jdk/internal/event/"));
}

constexpr struct FieldType {
  std::string_view name, descriptor;
  Column::Kind kind = Column::kPrimitive;
} kFieldTypes[] = {{"boolean", "Z"},
                   {"byte", "B"},
                   {"char", "C"},
                   {"short", "S"},
                   {"int", "I"},
                   {"long", "J"},
                   {"float", "F"},
                   {"double", "D"},
                   {"java.lang.String", "Ljava/lang/String;", Column::kString},
                   {"java.lang.Thread", "Ljava/lang/Thread;", Column::kThread},
                   {"java.lang.Class", "Ljava/lang/Class;", Column::kClass}};
// They come first, in the order of Column::Kind. A type may lack any but the first.
constexpr std::string_view kImplicitNames[] = {"startTime", "duration", "eventThread",
                                               "stackTrace"};

uint32_t OffsetOfValue(const Class* klass, std::string_view name, std::string_view descriptor) {
  for (; klass != nullptr; klass = klass->super) {
    for (const Field& field : klass->fields) {
      if (field.name->view() == name && field.descriptor->view() == descriptor &&
          !field.is_static() && !field.Is(kAccTransient)) {
        return field.offset;
      }
    }
  }
  return 0;
}

ThrowOr<void> ReadColumns(Thread& self, Handle<> type, EventClass& event) {
  const Handle<ObjectArray> fields = TRY(ElementsOf(self, Follow(type.get(), "fields")));
  std::string commit = "(Ljava/lang/Class;";
  const std::string_view* next_implicit = kImplicitNames;
  for (int32_t i = 0; i < fields->length; ++i) {
    Ref<> field = fields->Get(i);
    const std::string name = ToModifiedUtf8(Follow<String>(field, "name"));
    next_implicit = std::find(next_implicit, std::end(kImplicitNames), name);
    if (next_implicit != std::end(kImplicitNames)) {
      const auto kind = static_cast<Column::Kind>(next_implicit++ - kImplicitNames);
      event.columns.push_back({kind, BasicType::kLong, 0});
      if (kind <= Column::kDuration) commit += 'J';
      continue;
    }
    std::string type_name = ToUtf8(Follow<String>(Follow(field, "type"), "name"));
    if (type_name.starts_with("jdk.types.")) type_name = "long";  // The key of a constant.
    const FieldType* known = std::ranges::find(kFieldTypes, type_name, &FieldType::name);
    if (known == std::end(kFieldTypes)) {
      return self.Throw(CoreClass::kInternalError, "An event cannot have a {}", type_name);
    }
    Ref<String> java_name = Follow<String>(field, "javaFieldName");
    event.columns.push_back(
        {known->kind, BasicTypeOf(known->descriptor[0]),
         OffsetOfValue(event.klass, java_name != nullptr ? ToModifiedUtf8(java_name) : name,
                       known->descriptor)});
    commit += known->descriptor;
  }
  event.has_static_commit = event.klass->FindDeclaredMethod("vm$commit", commit + ")V") != nullptr;
  return {};
}

// The library has made a control for each method with @SettingDefinition, in the order in which
// reflection shows them, and from the class upwards. It passes over those whose name is taken.
ThrowOr<void> ReadFilters(Thread& self, Handle<> configuration, EventClass& event) {
  Ref<> owner = Follow(configuration.get(), "eventControl");
  const bool is_wrapped = FindField(owner->klass, "settingInfos") != nullptr;
  const Handle<ObjectArray> controls =
      TRY(ElementsOf(self, Follow(owner, is_wrapped ? "settingInfos" : "settingControls")));
  const auto next_control = [&] {
    Ref<> element = controls->Get(static_cast<int32_t>(event.filters.size()));
    return is_wrapped ? Follow(element, "settingControl") : element;
  };
  const auto is_done = [&] { return std::ssize(event.filters) == controls->length; };
  for (const Class* klass = event.klass; klass != nullptr && !is_done(); klass = klass->super) {
    const Value declared = TRY(CallVirtual(self, "getDeclaredMethods",
                                           "()[Ljava/lang/reflect/Method;", {MirrorOf(klass)}));
    const Handle<ObjectArray> methods = NewHandle(self, declared.as_object<ObjectArray>());
    for (int32_t i = 0; i < methods->length && !is_done(); ++i) {
      Method* method = MethodOfReflected(methods->Get(i));
      Ref<ObjectArray> parameters = ParameterTypesOfReflected(methods->Get(i));
      if (method->result_type != BasicType::kBoolean || parameters->length != 1 ||
          parameters->Get<Mirror>(0)->described != next_control()->klass ||
          (klass != event.klass && method->Is(kAccPrivate))) {
        continue;
      }
      const Handle<> reflected = NewHandle(self, methods->Get(i));
      if (TRY(FindAnnotation(self, reflected, "jdk/jfr/SettingDefinition")) == nullptr) continue;
      event.filters.push_back({method, event.klass->owner->NewRoot(Encode(next_control()))});
    }
  }
  return {};
}

}  // namespace

ThrowOr<const EventClass*> FindEventClass(Thread& self, Class* klass) {
  MayCollect();
  Entry& entry = EntryOf(klass);
  if (const EventClass* known = LoadAcquire(entry.known)) return known;
  if (IsLibrarys(klass) || klass->Is(kAccAbstract)) return nullptr;
  TRY(EnsureInitialized(self, klass));
  // Registering asks again. Other threads do not wait for this one: the library has them take
  // turns.
  struct Offer {
    const Class* klass;
    const Offer* outer;
  };
  static constinit thread_local const Offer* innermost = nullptr;
  for (const Offer* offer = innermost; offer != nullptr; offer = offer->outer) {
    if (offer->klass == klass) return nullptr;
  }
  if (!LoadAcquire(entry.was_offered)) {
    const Offer offer = {klass, innermost};
    innermost = &offer;
    const bool has_failed = RegisterIfAnnotated(self, klass).threw();
    innermost = offer.outer;
    StoreRelease(entry.was_offered, true);
    if (has_failed) {
      const std::string reason = DescribeThrowable(self.TakeException());
      LOG(kJfr, kWarning, "Could not register the event class {}: {}", klass->ExternalName(),
          reason.substr(0, reason.find('\n')));
    }
  }
  return LoadAcquire(entry.known);
}

std::vector<const EventClass*> KnownEventClasses() {
  const MutexLock hold(lock);
  std::vector<const EventClass*> all;
  for (const auto& [klass, entry] : Entries()) {
    if (const EventClass* known = LoadAcquire(entry.known)) all.push_back(known);
  }
  return all;
}

const EventClass* EventClassOfHandler(Ref<> handler) {
  const MutexLock hold(lock);
  for (const auto& [klass, entry] : Entries()) {
    const EventClass* known = LoadAcquire(entry.known);
    if (known != nullptr && *known->configuration == Encode(handler)) return known;
  }
  return nullptr;
}

ThrowOr<void> ConfigureEventClass(Thread& self, Class* klass, Handle<> configuration) {
  if (configuration.is_null() || LoadAcquire(EntryOf(klass).known) != nullptr) return {};
  const Handle<> type = NewHandle(self, Follow(configuration.get(), "platformEventType"));
  auto event = std::make_unique<EventClass>(EventClass{
      .klass = klass,
      .type_id = type->At<int64_t>(OffsetIn(type.get(), "id")),
      .configuration = klass->owner->NewRoot(Encode(configuration.get())),
      .type = klass->owner->NewRoot(Encode(type.get())),
      .committable_offset = OffsetIn(type.get(), "committable"),
      .threshold_offset = OffsetIn(type.get(), "thresholdTicks"),
      .stack_offset = OffsetIn(type.get(), "stackTraceEnabled"),
      .is_throttled = FindField(configuration->klass, "throttler") != nullptr &&
                      type->At<bool>(OffsetIn(type.get(), "hasThrottle")),
      .has_static_commit = false,
      .columns = {},
      .filters = {},
  });
  TRY(ReadColumns(self, type, *event));
  TRY(ReadFilters(self, configuration, *event));
  StoreRelease<const EventClass*>(EntryOf(klass).known, event.release());
  return {};
}

ThrowOr<Ref<>> ListEventClasses(Thread& self) {
  Class* arrays = TRY(LoadBootClass(self, "java/util/Arrays"));
  const Class* root = TRY(LoadBootClass(self, kEventRoot));
  std::vector<Class*> found;
  {
    const MutexLock hold(HierarchyLock());
    for (std::vector<const Class*> left = {root}; !left.empty();) {
      const Class* parent = left.back();
      left.pop_back();
      for (Class* klass = parent->first_subclass; klass != nullptr; klass = klass->next_sibling) {
        left.push_back(klass);
        // Registering one that is being initialised would wait for that, under the library's lock.
        if (klass->is_present() && !klass->Is(kAccAbstract) &&
            (klass->is_initialized() || LoadAcquire(EntryOf(klass).known) != nullptr)) {
          found.push_back(klass);
        }
      }
    }
  }
  for (const Class* klass : found) NewHandle(self, MirrorOf(klass));
  Ref<> array = TRY(NewClassArray(self, found));
  return TRY(CallStatic(self, arrays, "asList", "([Ljava/lang/Object;)Ljava/util/List;", {array}))
      .as_object();
}

void ForgetUnloadedEventClasses() {
  const MutexLock hold(lock);
  if (recent == nullptr) return;
  std::fill_n(recent, kRecentCount, nullptr);
  const size_t count =
      std::erase_if(Entries(), [](const auto& entry) { return !entry.first->owner->is_marked; });
  FetchAdd(unloaded_count, static_cast<int64_t>(count));
}

int64_t UnloadedEventClassCount() { return LoadAcquire(unloaded_count); }

}  // namespace siphon::recorder
