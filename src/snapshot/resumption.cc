#include "snapshot/resumption.h"

#include <fcntl.h>

#include <algorithm>

#include "base/machine.h"
#include "jdk/boot.h"
#include "jdk/library_objects.h"
#include "jdk/threads.h"
#include "runtime/calls.h"
#include "runtime/loading.h"
#include "runtime/strings.h"
#include "snapshot/code_store.h"
#include "thread/threads.h"

namespace siphon {
namespace {

// Their initialisers read the environment, the time or a source of randomness, or open something.
constexpr std::string_view kNeverInitialized[] = {
    "java/io/Console",
    "java/io/FilePermission",
    "java/lang/ProcessEnvironment",
    "java/lang/ProcessHandleImpl",
    "java/net/InetAddress",
    "java/nio/Bits",
    "java/security/Security",
    "java/util/Random",
    "java/util/SplittableRandom",
    "java/util/TimeZone",
    "java/util/concurrent/ForkJoinPool",
    "java/util/concurrent/ThreadLocalRandom",
    "java/util/concurrent/atomic/Striped64",
    "java/util/zip/ZipFile",
    "jdk/internal/jimage/ImageReaderFactory",
    "jdk/internal/loader/LibraryPaths",
    "jdk/internal/loader/NativeLibraries$NativeLibraryImpl",
    "sun/nio/fs/DefaultFileSystemProvider",
    "sun/nio/fs/Util",
    "sun/util/locale/provider/LocaleProviderAdapter"};

struct Suspended {
  Ptr32<NarrowRef> main_thread;
  Array32<Ptr32<NarrowRef>> other_threads;
  // The natives with which libjava registers its functions and looks up its fields.
  Array32<Ptr32<Method>> native_set_up;
};
SIPHON_STATE Suspended suspended;

template <typename T>
Array32<Ptr32<T>> Keep(const std::vector<T*>& items) {
  const auto kept = BootLoaderData()->arena.NewArray<Ptr32<T>>(items.size());
  std::copy(items.begin(), items.end(), kept.begin());
  return kept;
}

// Null unless it is initialised: one that is not will see this run's values by itself.
Class* Initialized(std::string_view name) {
  const Symbol* symbol = FindSymbol(name);
  Class* klass = symbol != nullptr ? FindLoadedClass(symbol, BootLoaderData()) : nullptr;
  return klass != nullptr && klass->is_initialized() ? klass : nullptr;
}

template <typename T>
T& Static(const Class* klass, std::string_view field) {
  return MirrorOf(klass)->At<T>(OffsetOf(klass, field));
}
Object* GetStatic(const Class* klass, std::string_view field) {
  return Decode(Static<NarrowRef>(klass, field));
}
void SetStatic(const Class* klass, std::string_view field, const Object* value) {
  StoreReference(Static<NarrowRef>(klass, field), value);
}

ThrowOr<Object*> Property(Thread& self, std::string_view key) {
  const String* name = TRY(NewString(self, key));
  return TRY(CallStatic(self, CoreClass::kSystem, "getProperty",
                        "(Ljava/lang/String;)Ljava/lang/String;", {name}))
      .as_object();
}

// Before any Java code runs, since the optimizer takes these for constants.
void RefreshNumbers() {
  Static<int32_t>(Initialized("java/util/concurrent/ConcurrentHashMap"), "NCPU") =
      AvailableProcessors();
  const auto salt = static_cast<uint32_t>(MonotonicNanos() * 0x9e37'79b9'7f4a'7c15U >> 32);
  const Class* collections = Initialized("java/util/ImmutableCollections");
  Static<int64_t>(collections, "SALT32L") = salt;
  Static<bool>(collections, "REVERSE") = (salt & 1) == 0;
}

// System.initPhase1 once more: properties, standard streams and signal handlers.
ThrowOr<void> RedoPhase1(Thread& self) {
  constexpr int32_t kModuleSystemReady = 2;
  const Class* system = ClassOf(CoreClass::kSystem);
  const Class* vm = Initialized("jdk/internal/misc/VM");
  const Handle<> old_properties = NewHandle(self, GetStatic(system, "props"));
  Static<int32_t>(vm, "initLevel") = 0;
  SetStatic(vm, "savedProps", nullptr);
  SetStatic(Initialized("java/nio/charset/Charset"), "defaultCharset", nullptr);
  SetStatic(Initialized("java/lang/Terminator"), "handler", nullptr);
  const Handle<> thread(&self.java_thread);
  const Handle<> group = NewHandle(self, thread->GetReference(core.offsets.thread_group));
  TRY(CallVirtual(self, "remove", "(Ljava/lang/Thread;)V", {group, thread}));
  TRY(CallVirtual(self, "addUnstarted", "()V", {group}));
  TRY(CallStatic(self, CoreClass::kSystem, "initPhase1", "()V", {}));
  Static<int32_t>(vm, "initLevel") = kModuleSystemReady;

  // The module system took these away as it booted.
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (!property.key.starts_with("jdk.module.")) continue;
    const Handle<> key = NewHandle(self, TRY(NewString(self, property.key)));
    if (TRY(CallVirtual(self, "containsKey", "(Ljava/lang/Object;)Z", {old_properties, key}))
            .as_bool())
      continue;
    TRY(CallVirtual(self, "remove", "(Ljava/lang/Object;)Ljava/lang/Object;",
                    {GetStatic(system, "props"), key}));
  }
  return {};
}

// The copies that classes keep of the properties and of the process.
ThrowOr<void> RefreshCopies(Thread& self) {
  Class* properties = Initialized("jdk/internal/util/StaticProperty");
  TRY(CallStatic(self, properties, "<clinit>", "()V", {}));
  SetStatic(Initialized("jdk/internal/loader/BootLoader"), "JAVA_HOME",
            GetStatic(properties, "JAVA_HOME"));
  Object* files = GetStatic(Initialized("java/io/File"), "fs");
  files->SetReference(OffsetOf(files->klass, "userDir"), GetStatic(properties, "USER_DIR"));
  files->SetReference(OffsetOf(files->klass, "javaHome"), GetStatic(properties, "JAVA_HOME"));

  const Class* descriptors = Initialized("java/io/FileDescriptor");
  int file = 0;
  for (const char* stream : {"in", "out", "err"}) {
    const int mode = fcntl(file++, F_GETFL);
    GetStatic(descriptors, stream)->At<bool>(OffsetOf(descriptors, "append")) =
        mode != -1 && (mode & O_APPEND) != 0;
  }

  // It reads its properties at the first reflective call, which may follow a setProperty.
  Static<bool>(Initialized("jdk/internal/reflect/ReflectionFactory"), "initted") = false;

  if (Class* locale = Initialized("java/util/Locale")) {
    const Value fresh = TRY(CallStatic(self, locale, "initDefault", "()Ljava/util/Locale;", {}));
    SetStatic(locale, "defaultLocale", fresh.as_object());
    SetStatic(locale, "defaultDisplayLocale", nullptr);
    SetStatic(locale, "defaultFormatLocale", nullptr);
  }
  return {};
}

// By the rule of ClassLoaders.<clinit>: an empty path is the working folder, unless a module runs.
ThrowOr<void> RefreshClassPath(Thread& self) {
  Handle<String> path =
      NewHandle(self, static_cast<String*>(TRY(Property(self, "java.class.path"))));
  if (path->length() == 0 && TRY(Property(self, "jdk.module.main")) != nullptr) path.Set(nullptr);
  const Object* searcher = TRY(Construct(self, Initialized("jdk/internal/loader/URLClassPath"),
                                         "(Ljava/lang/String;Z)V", {path, false}));
  TRY(CallVirtual(
      self, "setClassPath", "(Ljdk/internal/loader/URLClassPath;)V",
      {GetStatic(Initialized("jdk/internal/loader/ClassLoaders"), "APP_LOADER"), searcher}));
  return {};
}

// The library's own threads only wait for work, so each can simply run again from its start.
void RewindThread(Object* thread) {
  thread->At<Thread*>(core.offsets.thread_native) = nullptr;
  for (const char* guard : {"running", "hasRun"}) {
    if (const Field* field = thread->klass->FindDeclaredField(guard))
      thread->At<bool>(field->offset) = false;
  }
}

}  // namespace

std::string SuspendLibrary(Thread& self) {
  for (const std::string_view name : kNeverInitialized) {
    if (Initialized(name) != nullptr) return fmt::format("{} was initialised", name);
  }
  std::string fault;
  std::vector<NarrowRef*> threads;
  ForEachThread([&](Thread& thread) {
    if (thread.java_thread == 0) return;
    NarrowRef* root = BootLoaderData()->NewRoot(thread.java_thread);
    if (&thread == &self) {
      suspended.main_thread = root;
      return;
    }
    for (const LockEntry* lock = thread.lock_base; lock != thread.lock_top; ++lock) {
      if (lock->object != thread.waiting_on) fault = "a thread holds a lock";
    }
    RewindThread(Decode(*root));
    threads.insert(threads.begin(), root);
  });
  suspended.other_threads = Keep(threads);

  std::vector<Method*> set_up;
  ForEachClass([&](Class& klass) {
    if (klass.state == ClassState::kInitializing) fault = "a class is being initialised";
    for (Method& method : klass.methods) {
      if (!method.Is(kAccNative) || method.state == nullptr) continue;
      const std::string_view name = method.name->view();
      if (klass.is_initialized() &&
          (name == "registerNatives" || name == "initIDs" || name == "initNative")) {
        set_up.insert(set_up.begin(), &method);
      }
      NativeBinding(method) = 0;
    }
  });
  suspended.native_set_up = Keep(set_up);
  return fault;
}

ThrowOr<void> ResumeLibrary(Thread& self) {
  const HandleScope scope(self);
  ResumeMainThread(self, Decode(*suspended.main_thread));
  self.hash_state = ~self.hash_state;  // Or it would give out the image's hashes again.
  RefreshNumbers();
  for (Method* method : suspended.native_set_up) TRY(Call(self, method, {}));
  TRY(RedoPhase1(self));
  TRY(RefreshCopies(self));
  TRY(RefreshClassPath(self));
  OfferStoredCode();
  for (NarrowRef* thread : suspended.other_threads) TRY(StartJavaThread(self, Handle<>(thread)));
  return {};
}

}  // namespace siphon
