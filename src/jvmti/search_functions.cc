// The functions that add to the paths of the boot and the system class loader.
#include "jdk/boot.h"
#include "jni/functions.h"
#include "jvmti/functions.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/jar_file.h"
#include "runtime/objects/strings.h"

namespace siphon::jvmti {
namespace {

void AppendToProperty(const std::string& key, const std::string& segment) {
  std::string value;
  for (const SystemProperty& property : GetLibraryOptions().properties) {
    if (property.key == key) value = property.value;
  }
  AddInitialProperty({key, value.empty() ? segment : value + ':' + segment});
}

// A running VM takes nothing else.
bool IsJar(Thread& self, const char* path) {
  const NativeScope native(self);
  return JarFile::Open(GetLibraryOptions().java_home, path).has_value();
}

jvmtiError AddToBootstrapClassLoaderSearch(Caller caller, const char& segment) {
  if (CurrentPhase() == kOnLoad) {
    AppendToProperty("jdk.boot.class.path.append", &segment);
  } else if (!IsJar(caller.self, &segment)) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  AppendToBootClassPath(&segment);
  return kOk;
}

ThrowOr<jvmtiError> AskSystemLoaderToAppend(Thread& self, const char* path) {
  constexpr std::string_view kName = "appendToClassPathForInstrumentation";
  constexpr std::string_view kType = "(Ljava/lang/String;)V";
  const Value system = TRY(CallStatic(self, CoreClass::kClassLoader, "getSystemClassLoader",
                                      "()Ljava/lang/ClassLoader;", {}));
  const Handle<> loader = NewHandle(self, system.as_object());
  Method* append = LookUpMethod(loader->klass, HeldSymbol(kName), HeldSymbol(kType));
  if (append == nullptr || append->is_static()) return JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
  Ref<String> text = TRY(NewString(self, path));
  TRY(Call(self, append, {loader, text}));
  return kOk;
}

jvmtiError AddToSystemClassLoaderSearch(Caller caller, const char& segment) {
  if (CurrentPhase() == kOnLoad) {
    AppendToProperty("java.class.path", &segment);
    return kOk;
  }
  if (!IsJar(caller.self, &segment)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  const HandleScope scope(caller.self);
  const SetAsideException set_aside(caller.self);
  const ThrowOr<jvmtiError> result = AskSystemLoaderToAppend(caller.self, &segment);
  if (!result.threw()) return result.value();
  caller.self.TakeException();
  return JVMTI_ERROR_INTERNAL;
}

}  // namespace

void AddSearchFunctions(Table& table) {
  table.AddToBootstrapClassLoaderSearch =
      Function<AddToBootstrapClassLoaderSearch, kOnLoad | kLive>;
  table.AddToSystemClassLoaderSearch = Function<AddToSystemClassLoaderSearch, kOnLoad | kLive>;
}

}  // namespace siphon::jvmti
