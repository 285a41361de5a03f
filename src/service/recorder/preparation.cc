// What the image of a program that records holds of the recorder: the library's types, its own
// events, the stock settings and the classes with events added. All follow from the JDK's files.
#include "service/recorder/preparation.h"

#include <algorithm>

#include "base/text.h"
#include "jdk/boot.h"
#include "jdk/library_objects.h"
#include "releases/recorder_release.h"
#include "runtime/calls.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "service/recorder/event_class.h"
#include "service/recorder/library_events.h"
#include "service/recorder/library_fields.h"
#include "service/recorder/module_resources.h"
#include "service/recorder/prepared_metadata.h"
#include "service/recorder/recorder.h"
#include "service/recorder/recording.h"

namespace siphon::recorder {
namespace {

constexpr const char* kStockSettings[] = {"default", "profile"};
// The library registers them one by one, after those of its lists.
constexpr const char* kContainerEvents[] = {"Configuration", "CPUUsage", "CPUThrottling",
                                            "MemoryUsage", "IOUsage"};

struct RegisteredEvent {
  Ptr32<Class> klass;
  Ptr32<NarrowRef> configuration;
};

struct ParsedSettings {
  Ptr32<NarrowRef> name, text, configuration;
};

struct Prepared {
  Array32<Ptr32<const Class>> numbered_classes;  // In the order of their numbers.
  Array32<RegisteredEvent> events;
  Array32<ParsedSettings> settings;
};
SIPHON_STATE Prepared prepared{};

template <typename T, typename Given>
Array32<T> Keep(const std::vector<Given>& items) {
  const auto kept = BootLoaderData()->arena.NewArray<T>(items.size());
  std::ranges::copy(items, kept.begin());
  return kept;
}

NarrowRef* Keep(Ref<> object) { return BootLoaderData()->NewRoot(Encode(object)); }

// It makes paths of some, and with the first path the library would keep the working folder. Each
// run initialises the class again.
ThrowOr<void> InitializeWithoutProperties(Thread& self, std::string_view name) {
  const Class* system = ClassOf(CoreClass::kSystem);
  const Handle<> usual = NewHandle(self, FollowStatic(system, "props"));
  Ref<> none = TRY(Construct(self, usual->klass, "()V", {}));
  MirrorOf(system)->SetReference(OffsetOf(system, "props"), none);
  const bool has_failed = InitializeBootClass(self, name).threw();
  MirrorOf(system)->SetReference(OffsetOf(system, "props"), usual.get());
  return has_failed ? ThrowOr<void>(Thrown{}) : ThrowOr<void>();
}

// The tables of images have each run initialise the class. Until then its fields are not needed.
ThrowOr<void> SkipInitializer(Thread& self, std::string_view name) {
  Class* klass = TRY(LoadBootClass(self, name));
  TRY(LinkClass(self, klass));
  TRY(EnsureInitialized(self, klass->super));
  StoreRelease(klass->state, ClassState::kInitialized);
  return {};
}

// As JDKEvents.initialize, which also looks at the container, and so is left to each run.
ThrowOr<void> RegisterLibrarysEvents(Thread& self) {
  const Class* holder = TRY(InitializeBootClass(self, "jdk/jfr/internal/MetadataRepository"));
  const Handle<> repository = NewHandle(self, FollowStatic(holder, "instance"));
  const Class* lists = TRY(InitializeBootClass(self, LinkedRecorder().library_events));
  const auto for_each = [&](const char* list, const char* method,
                            const char* descriptor) -> ThrowOr<void> {
    if (FindField(lists, list) == nullptr) return {};
    const Handle<ObjectArray> classes =
        NewHandle(self, FollowStatic(lists, list).As<ObjectArray>());
    for (int32_t i = 0; i < classes->length; ++i) {
      TRY(CallVirtual(self, method, descriptor, {repository, classes->Get(i)}));
    }
    // Or each run would register them again.
    Ref<> none = TRY(NewClassArray(self, {}));
    MirrorOf(lists)->SetReference(OffsetOf(lists, list), none);
    return {};
  };
  constexpr char kRegister[] = "(Ljava/lang/Class;)Ljdk/jfr/EventType;";
  TRY(for_each("mirrorEventClasses", "registerMirror", "(Ljava/lang/Class;)V"));
  TRY(for_each("eventClasses", "register", kRegister));
  for (const char* name : kContainerEvents) {
    const Class* event =
        TRY(LoadBootClass(self, fmt::format("jdk/jfr/events/Container{}Event", name)));
    TRY(CallVirtual(self, "register", kRegister, {repository, MirrorOf(event)}));
  }
  return {};
}

ThrowOr<void> ParseStockSettings(Thread& self) {
  Class* parser = TRY(LoadBootClass(self, "jdk/jfr/internal/jfc/JFCParser"));
  std::vector<ParsedSettings> parsed;
  for (const char* stock : kStockSettings) {
    const std::optional<std::string> file =
        ReadWholeFile(fmt::format("{}/lib/jfr/{}.jfc", GetLibraryOptions().java_home, stock));
    if (!file) continue;
    const Handle<> name = NewHandle(self, TRY(NewString(self, stock)));
    const Handle<> text = NewHandle(self, TRY(NewString(self, *file)));
    const ThrowOr<Value> configuration =
        CallStatic(self, parser, "createConfiguration",
                   "(Ljava/lang/String;Ljava/lang/String;)Ljdk/jfr/Configuration;", {name, text});
    if (configuration.threw()) {
      self.TakeException();  // A run that asks for it will say what is wrong.
      continue;
    }
    parsed.push_back({Keep(name.get()), Keep(text.get()), Keep(configuration.value().as_object())});
  }
  prepared.settings = Keep<ParsedSettings>(parsed);
  return {};
}

// The dump maps each chunk, and makes that buffer by reflection. From Java 21 on that takes a
// method handle, whose forms serve the next of the same shape.
ThrowOr<void> MakeFormsForMapping(Thread& self) {
  const Class* buffer = TRY(LoadBootClass(self, "java/nio/DirectByteBufferR"));
  const Method* constructor = std::ranges::find_if(buffer->methods, [](const Method& method) {
    return method.descriptor->view().starts_with("(IJLjava/io/FileDescriptor;");
  });
  if (constructor == buffer->methods.end()) return {};
  Class* types = TRY(LoadBootClass(self, "java/lang/invoke/MethodType"));
  const auto type_of = [&](std::string_view descriptor) -> ThrowOr<Handle<>> {
    Ref<> text = TRY(NewString(self, descriptor));
    const Value type =
        TRY(CallStatic(self, types, "fromMethodDescriptorString",
                       "(Ljava/lang/String;Ljava/lang/ClassLoader;)Ljava/lang/invoke/MethodType;",
                       {text, nullptr}));
    return NewHandle(self, type.as_object());
  };
  const Handle<> exact = TRY(type_of(constructor->descriptor->view()));
  const Handle<> generic = TRY(type_of("([Ljava/lang/Object;)Ljava/lang/Object;"));
  const int32_t count = TRY(CallVirtual(self, "parameterCount", "()I", {exact})).as_int();
  const Class* array = TRY(LoadBootClass(self, "[Ljava/lang/Object;"));
  const Class* lookups = TRY(InitializeBootClass(self, "java/lang/invoke/MethodHandles$Lookup"));
  Value handle = TRY(
      CallVirtual(self, "findConstructor",
                  "(Ljava/lang/Class;Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;",
                  {FollowStatic(lookups, "IMPL_LOOKUP"), MirrorOf(buffer), exact}));
  handle =
      TRY(CallVirtual(self, "asSpreader", "(Ljava/lang/Class;I)Ljava/lang/invoke/MethodHandle;",
                      {handle, MirrorOf(array), count}));
  handle = TRY(CallVirtual(self, "asType",
                           "(Ljava/lang/invoke/MethodType;)Ljava/lang/invoke/MethodHandle;",
                           {handle, generic}));
  Keep(handle.as_object());  // The forms last only as long as its types.
  return {};
}

ThrowOr<void> Prepare(Thread& self) {
  // The one would read the security settings, and the other would load native libraries.
  if (LinkedRecorder().checks_permissions) {
    TRY(SkipInitializer(self, "sun/security/util/FilePermCompat"));
  }
  TRY(SkipInitializer(self, "jdk/jfr/events/DirectBufferStatisticsEvent"));
  TRY(InitializeWithoutProperties(self, "jdk/jfr/internal/SecuritySupport"));
  TRY(RegisterLibrarysEvents(self));
  TRY(PrepareMetadata(self));
  TRY(ParseStockSettings(self));
  TRY(MakeFormsForMapping(self));
  if (LinkedRecorder().adds_events_to_library) TRY(PrepareInstrumentedFiles(self));
  std::vector<RegisteredEvent> events;
  for (const EventClass* event : KnownEventClasses()) {
    events.push_back({const_cast<Class*>(event->klass), event->configuration});
  }
  prepared.events = Keep<RegisteredEvent>(events);
  prepared.numbered_classes = Keep<Ptr32<const Class>>(NumberedClasses());
  return {};
}

ThrowOr<void> SubscribeLogLevels(Thread& self) {
  Class* natives = TRY(LoadBootClass(self, "jdk/jfr/internal/JVM"));
  Class* type = TRY(LoadBootClass(self, "jdk/jfr/internal/LogTag"));
  const Handle<ObjectArray> tags =
      NewHandle(self, TRY(CallStatic(self, type, "values", "()[Ljdk/jfr/internal/LogTag;", {}))
                          .as_object<ObjectArray>());
  for (int32_t i = 0; i < tags->length; ++i) {
    TRY(CallStatic(self, natives, "subscribeLogLevel", "(Ljdk/jfr/internal/LogTag;I)V",
                   {tags->Get(i), tags->Get(i)->At<int32_t>(OffsetOf(type, "id"))}));
  }
  return {};
}

ThrowOr<bool> AreEqual(Thread& self, const NarrowRef* kept, Ref<> other) {
  return TRY(CallVirtual(self, "equals", "(Ljava/lang/Object;)Z", {Decode(*kept), other}))
      .as_bool();
}

}  // namespace

ThrowOr<void> PrepareImage(Thread& self) {
  if (FindPackage(BootLoaderData(), "jdk/jfr") == nullptr) return {};
  const HandleScope scope(self);
  return WithResourcesFromVm(self, [&] { return Prepare(self); });
}

bool IsImagePrepared() { return !prepared.events.empty(); }

ThrowOr<void> ResumeFromImage(Thread& self) {
  if (!IsImagePrepared()) return {};
  const HandleScope scope(self);
  for (const Class* klass : prepared.numbered_classes) NumberOfClass(klass);
  for (const RegisteredEvent& event : prepared.events) {
    TRY(ConfigureEventClass(self, event.klass, Handle<>(event.configuration.get())));
  }
  return SubscribeLogLevels(self);
}

ThrowOr<void> OfferParsedSettings(Thread& self) {
  if (prepared.settings.empty()) return {};
  Class* files = TRY(LoadBootClass(self, "jdk/jfr/internal/jfc/JFC"));
  const Value list =
      TRY(CallStatic(self, files, "getKnownConfigurations", "()Ljava/util/List;", {}));
  const Handle<ObjectArray> known = TRY(ElementsOf(self, list.as_object()));
  for (int32_t i = 0; i < known->length; ++i) {
    for (const ParsedSettings& parsed : prepared.settings) {
      if (!TRY(AreEqual(self, parsed.name, Follow(known->Get(i), "name"))) ||
          !TRY(AreEqual(self, parsed.text, Follow(known->Get(i), "content")))) {
        continue;
      }
      Ref<> file = known->Get(i);
      file->SetReference(OffsetIn(file, "configuration"), Decode(*parsed.configuration));
    }
  }
  return {};
}

}  // namespace siphon::recorder
