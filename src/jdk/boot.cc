#include "jdk/boot.h"

#include "base/flags.h"
#include "base/log.h"
#include "jdk/library_objects.h"
#include "jdk/method_handle_natives.h"
#include "jdk/natives.h"
#include "jdk/threads.h"
#include "releases/release.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/loading.h"

namespace siphon {
namespace {

// Never freed: other threads may read it while the process exits.
constinit LibraryOptions* library_options = nullptr;

template <typename T>
void SetStatic(const Class* klass, std::string_view name, T value) {
  MirrorOf(klass)->At<T>(OffsetOf(klass, name)) = value;
}

// These classes leave their constants for the VM to write, after their initialisers have run.
ThrowOr<void> InjectConstants(Thread& self) {
  const Class* string = TRY(InitializeBootClass(self, NameOf(CoreClass::kString)));
  SetStatic(string, "COMPACT_STRINGS", flags.compact_strings);
  const Class* constants = TRY(InitializeBootClass(self, "jdk/internal/misc/UnsafeConstants"));
  SetStatic<int32_t>(constants, "ADDRESS_SIZE0", sizeof(void*));
  SetStatic<int32_t>(constants, "PAGE_SIZE", kPageSize);
  SetStatic(constants, "UNALIGNED_ACCESS", true);
  return {};
}

ThrowOr<void> RunPhase1(Thread& self) {
  TRY(InjectConstants(self));
  TRY(InitializeBootClass(self, NameOf(CoreClass::kSystem)));
  TRY(InitializeBootClass(self, NameOf(CoreClass::kClass)));
  TRY(AdoptMainThread(self));
  TRY(InitializeBootClass(self, NameOf(CoreClass::kModule)));
  // ReflectionFactory takes for granted that this came first.
  TRY(InitializeBootClass(self, "java/lang/reflect/AccessibleObject"));
  // This or the next step starts the reference handler and the finalizer. Later these threads would
  // inherit the class loader and the rights of whichever code came to need them.
  TRY(InitializeBootClass(self, NameOf(CoreClass::kFinalizer)));
  TRY(CallStatic(self, CoreClass::kSystem, "initPhase1", "()V", {}));
  if (LinkedRelease().reflects_through_handles) {
    TRY(InitializeBootClass(self, NameOf(CoreClass::kMethodHandle)));
    TRY(InitializeBootClass(self, NameOf(CoreClass::kMethodHandleNatives)));
  }
  return PreallocateErrors(self);
}

void RegisterAllVmNatives() {
  RegisterAccessControllerNatives();
  RegisterArrayNatives();
  RegisterArchiveNatives();
  RegisterAssertionNatives();
  RegisterCallerNatives();
  RegisterClassNatives();
  RegisterClassMemberNatives();
  RegisterDowncallNatives();
  RegisterIncubatorNatives();
  RegisterInnerClassNatives();
  RegisterInvokeNatives();
  RegisterMemoryNatives();
  RegisterObjectNatives();
  RegisterReflectiveCallNatives();
  RegisterScopedMemoryNatives();
  RegisterScopedValueNatives();
  RegisterStackWalkerNatives();
  RegisterSystemNatives();
  RegisterThreadNatives();
  RegisterThrowableNatives();
  RegisterUnsafeNatives();
  RegisterUnsafeAccessNatives();
  RegisterUpcallNatives();
  RegisterVirtualThreadNatives();
}

}  // namespace

void PrepareLibrary(LibraryOptions options) {
  library_options = new LibraryOptions(std::move(options));
  RegisterAllVmNatives();
}

ThrowOr<void> BootModuleSystem(Thread& self) {
  const HandleScope scope(self);
  if (ClassOf(CoreClass::kObject) == nullptr)
    TRY(LoadPrimordialClasses(self));  // Or an image has them.
  LOG(kStartup, kInfo, "Primordial classes loaded");
  TRY(RunPhase1(self));
  LOG(kStartup, kInfo, "Properties and standard streams ready");
  return MakeBootLayer(self);
}

ThrowOr<void> MakeBootLayer(Thread& self) {
  const Value status = TRY(CallStatic(self, CoreClass::kSystem, "initPhase2", "(ZZ)I",
                                      {/*printToStderr=*/false, /*printStackTrace=*/false}));
  if (status.as_int() != JNI_OK) return Thrown{};
  LOG(kStartup, kInfo, "Module system ready");
  return {};
}

ThrowOr<void> FinishBoot(Thread& self) {
  TRY(CallStatic(self, CoreClass::kSystem, "initPhase3", "()V", {}));
  LOG(kStartup, kInfo, "System class loader ready");
  return {};
}

const LibraryOptions& GetLibraryOptions() { return *library_options; }

void AddInitialProperty(SystemProperty property) {
  library_options->properties.push_back(std::move(property));
}

}  // namespace siphon
