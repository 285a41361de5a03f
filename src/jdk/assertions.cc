// Which classes have their assertions enabled by the command line.
#include "classfile/descriptor.h"
#include "jdk/boot.h"
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/objects/allocation.h"

namespace siphon {
namespace {

// How closely the option fits the class: the higher the closer, and -1 if not at all.
int Closeness(const AssertionOption& option, std::string_view class_name) {
  if (!option.is_package) return option.name == class_name ? INT32_MAX : -1;
  if (option.name.empty()) return class_name.find('.') == std::string_view::npos ? 0 : -1;
  const size_t length = option.name.size();
  const bool is_inside = class_name.size() > length && class_name.starts_with(option.name) &&
                         class_name[length] == '.';
  return is_inside ? static_cast<int>(length) : -1;
}

bool WantsAssertions(Thread& /*self*/, Class* klass) {
  if (klass->is_array() || klass->is_primitive()) return false;
  const LibraryOptions& options = GetLibraryOptions();
  bool enabled = klass->loader() == BootLoaderData() ? options.enable_system_assertions
                                                     : options.enable_assertions;
  if (options.assertions.empty()) return enabled;
  const std::string name = DottedName(klass->name->view());
  int closest = 0;
  for (const AssertionOption& option : options.assertions) {
    if (const int closeness = Closeness(option, name); closeness >= closest) {
      closest = closeness;
      enabled = option.enabled;
    }
  }
  return enabled;
}

ThrowOr<void> FillDirectives(Thread& self, Handle<> directives, bool for_packages) {
  std::vector<std::string_view> names;
  std::vector<uint8_t> states;
  for (const AssertionOption& option : GetLibraryOptions().assertions) {
    if (option.is_package != for_packages) continue;
    names.push_back(option.name);
    states.push_back(option.enabled);
  }
  const Class* type = directives->klass;
  Ref<> name_array = TRY(NewStringArray(self, names));
  directives->SetReference(OffsetOf(type, for_packages ? "packages" : "classes"), name_array);
  Ref<Array> state_array =
      TRY(NewPrimitiveArray(self, BasicType::kBoolean, static_cast<int32_t>(states.size())));
  std::copy(states.begin(), states.end(), state_array->data<uint8_t>(NoGcScope()));
  directives->SetReference(OffsetOf(type, for_packages ? "packageEnabled" : "classEnabled"),
                           state_array);
  return {};
}

ThrowOr<Ref<>> NewDirectives(Thread& self) {
  Class* type = TRY(InitializeBootClass(self, "java/lang/AssertionStatusDirectives"));
  const Handle<> directives = NewHandle(self, TRY(NewInstance(self, type)));
  directives->At<bool>(OffsetOf(type, "deflt")) = GetLibraryOptions().enable_assertions;
  TRY(FillDirectives(self, directives, /*for_packages=*/false));
  TRY(FillDirectives(self, directives, /*for_packages=*/true));
  return directives.get();
}

constexpr VmNative kClassNatives[] = {{"desiredAssertionStatus0", "", Native<WantsAssertions>}};
constexpr VmNative kLoaderNatives[] = {
    {"registerNatives", "", DoNothing},
    {"retrieveDirectives", "", Native<NewDirectives>},
};

}  // namespace

void RegisterAssertionNatives() {
  RegisterVmNatives("java/lang/Class", kClassNatives);
  RegisterVmNatives("java/lang/ClassLoader", kLoaderNatives);
}

SIPHON_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv* env, jclass /*caller*/, jclass klass) {
  return Enter(env, WantsAssertions, klass);
}
SIPHON_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv* env, jclass /*caller*/) {
  return Enter(env, NewDirectives);
}

}  // namespace siphon
