#include "snapshot/boot/resumption.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/text.h"
#include "codegen/method_state.h"
#include "heap/spaces.h"
#include "jni/binding.h"
#include "runtime/calls.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "snapshot/boot/boot_layer.h"
#include "snapshot/boot/boot_recorder.h"
#include "snapshot/boot/library_threads.h"
#include "snapshot/boot/optional_steps.h"
#include "snapshot/boot/renewals.h"
#include "snapshot/code/code_store.h"

namespace siphon {
namespace {

struct Suspended {
  ImageKind kind;
  Array32<char> warnings;
  // The natives with which libjava registers its functions and looks up its fields.
  Array32<Ptr32<Method>> native_set_up;
  // The keys of the properties that the module system took away as it booted.
  Array32<Ptr32<NarrowRef>> removed_properties;
};
SIPHON_STATE Suspended suspended{};

template <typename T>
Array32<Ptr32<T>> Keep(const std::vector<T*>& items) {
  const auto kept = BootLoaderData()->arena.NewArray<Ptr32<T>>(items.size());
  std::copy(items.begin(), items.end(), kept.begin());
  return kept;
}

ThrowOr<Value> CallWithKey(Thread& self, std::string_view method, Ref<> key) {
  return CallStatic(self, CoreClass::kSystem, method, "(Ljava/lang/String;)Ljava/lang/String;",
                    {key});
}

ThrowOr<void> NoteRemovedProperties(Thread& self) {
  std::vector<NarrowRef*> keys;
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (!IsBakedProperty(property.key, suspended.kind)) continue;
    const Handle<> key = NewHandle(self, TRY(NewString(self, property.key)));
    if (TRY(CallWithKey(self, "getProperty", key.get())).as_object() == nullptr)
      keys.push_back(BootLoaderData()->NewRoot(*key.slot()));
  }
  suspended.removed_properties = Keep(keys);
  return {};
}

// Through System.err, which knows this run's encoding and line separator.
ThrowOr<void> PrintWarnings(Thread& self) {
  for (std::string_view rest(suspended.warnings.begin(), suspended.warnings.size());
       !rest.empty();) {
    const Class* system = ClassOf(CoreClass::kSystem);
    Ref<> line = TRY(NewString(self, TakeUntil(rest, '\n')));
    Ref<> stream = MirrorOf(system)->GetReference(system->FindDeclaredField("err")->offset);
    TRY(CallVirtual(self, "println", "(Ljava/lang/String;)V", {stream, line}));
  }
  return {};
}

ThrowOr<std::string> Detach(Thread& self) {
  TRY(NoteRemovedProperties(self));
  std::string fault;
  if (suspended.kind == ImageKind::kLayerless) fault = TRY(TakeBootLayerAway(self));
  TRY(DetachThreads(self));
  if (fault.empty()) fault = EmptyRenewedFields(self);
  return fault.empty() ? UninitializeClasses(suspended.kind) : fault;
}

bool IsRepeated(const Method& native) {
  const std::string name = fmt::format("{}.{}", native.holder->name->view(), native.name->view());
  const ReadRule* rule = FindReadRule(AllImageRules().calls, name, "*");
  return rule != nullptr && rule->safety == Safety::kRepeated;
}

std::string SuspendClasses() {
  std::string fault;
  std::vector<Method*> set_up;
  ForEachClass([&](Class& klass) {
    if (klass.state == ClassState::kInitializing || klass.state == ClassState::kFailed)
      fault = fmt::format("the initialiser of {} has not come to its end", klass.name->view());
    for (Method& method : klass.methods) {
      if (!method.Is(kAccNative) || method.state == nullptr) continue;
      if (klass.is_initialized() && IsRepeated(method)) set_up.insert(set_up.begin(), &method);
      UnbindNativeMethod(method);
    }
  });
  suspended.native_set_up = Keep(set_up);
  return fault;
}

// Where the collector has left dead objects in place, their bytes would go into the file.
void WipeGaps() {
  for (uintptr_t address = spaces.old.start; address < spaces.old.top;) {
    const size_t size = SizeOfObjectOrGap(ObjectAt(address));
    if (IsGap(ObjectAt(address)))
      std::memset(BytesAt(address + sizeof(Object)), 0, size - sizeof(Object));
    address += size;
  }
}

}  // namespace

void IsolateLibrary(LibraryOptions& options, ImageKind kind) {
  suspended.kind = kind;
  std::erase_if(options.properties, [&](const SystemProperty& property) {
    return !IsBakedProperty(property.key, kind);
  });
  if (kind == ImageKind::kLayerless)
    options.properties.push_back({"jdk.module.limitmods", "java.base"});
  for (const char* key : {"java.class.path", "java.library.path", "user.dir", "user.home"}) {
    options.properties.push_back({key, "/"});
  }
  options.properties.push_back({"user.name", "?"});
  // The locale decides which charset's classes are initialised.
  CHECK(setenv("LC_ALL", "C.UTF-8", /*overwrite=*/1) == 0);
  StartRecordingReads(kind);
}

void KeepWarnings(std::string_view lines) {
  suspended.warnings = BootLoaderData()->arena.NewArray<char>(lines.size());
  std::ranges::copy(lines, suspended.warnings.begin());
}

std::string DetachLibrary(Thread& self) {
  if (const std::string reads = FinishRecordingReads(self); !reads.empty()) {
    RestartWithoutUnsafeSteps();
    return "the library does what is not known to be safe in an image: " + reads;
  }
  const HandleScope scope(self);
  const ThrowOr<std::string> fault = Detach(self);
  return fault.threw() ? DescribeThrowable(self.TakeException()) : fault.value();
}

std::string SuspendLibrary(Thread& self) {
  if (UnsafeReadCount() != 0) return "a thread of the library did what is not known to be safe";
  std::string fault = suspended.kind == ImageKind::kLayerless ? FindRestOfBootLayer() : "";
  if (fault.empty()) fault = FindRenewedObjects(self);
  WipeGaps();
  if (fault.empty()) fault = SuspendThreads(self);
  return fault.empty() ? SuspendClasses() : fault;
}

ThrowOr<void> ResumeLibrary(Thread& self) {
  const HandleScope scope(self);
  ResumeMainThread(self);
  self.hash_state = ~self.hash_state;  // Or it would give out the image's hashes again.
  RenewNumbers();
  for (Method* method : suspended.native_set_up) TRY(Call(self, method, {}));
  TRY(RepeatPhase1(self));
  for (const NarrowRef* key : suspended.removed_properties) {
    TRY(CallWithKey(self, "clearProperty", Decode(*key)));
  }
  TRY(RenewCopies(self, suspended.kind));
  OfferStoredCode();
  TRY(ResumeOtherThreads(self));
  return suspended.kind == ImageKind::kLayerless ? MakeBootLayer(self) : PrintWarnings(self);
}

}  // namespace siphon
