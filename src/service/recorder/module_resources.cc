#include "service/recorder/module_resources.h"

#include "classfile/class_file.h"
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/class_files.h"
#include "service/recorder/encoder.h"
#include "service/recorder/library_fields.h"

namespace siphon::recorder {
namespace {

constexpr char kModule[] = "jdk.jfr";
constexpr char kReader[] = "siphon/RecorderResources";

// A ModuleReader with one method, which is native: `open`.
std::string ReaderClassFile() {
  Encoder out;
  const auto add = [&](std::initializer_list<int> numbers) {
    for (const int number : numbers) out.BigEndian(number, 2);
  };
  const auto add_text = [&](std::string_view text) {
    out.Byte(static_cast<uint8_t>(ConstantTag::kUtf8));
    out.BigEndian(text.size(), 2);
    out.Raw(text);
  };
  enum { kThis = 2, kSuper = 4, kInterface = 6, kName, kDescriptor, kPoolSize };
  constexpr int kJava17 = 61;
  add({0xcafe, 0xbabe, 0, kJava17, kPoolSize});
  for (int index = 1;
       const char* name : {+kReader, "java/lang/Object", "java/lang/module/ModuleReader"}) {
    add_text(name);
    out.Byte(static_cast<uint8_t>(ConstantTag::kClass));
    add({index});
    index += 2;
  }
  add_text("open");
  add_text("(Ljava/lang/String;)Ljava/util/Optional;");
  add({kAccFinal, kThis, kSuper, /*interfaces*/ 1, kInterface, /*fields*/ 0});
  add({/*methods*/ 1, kAccPublic | kAccNative, kName, kDescriptor, /*attributes*/ 0, 0});
  return std::string(out.view());
}

ThrowOr<Ref<>> Open(Thread& self, Unused /*reader*/, Handle<String> name) {
  Class* optional = TRY(LoadBootClass(self, "java/util/Optional"));
  Class* stream = TRY(InitializeBootClass(self, "java/io/ByteArrayInputStream"));
  const std::optional<std::string> file = ReadImageResource(kModule, ToUtf8(name.get()));
  Ref<> opened = nullptr;
  if (file) {
    Ref<> bytes = TRY(NewBytes(self, *file));
    opened = TRY(Construct(self, stream, "([B)V", {bytes}));
  }
  return TRY(CallStatic(self, optional, "ofNullable", "(Ljava/lang/Object;)Ljava/util/Optional;",
                        {opened}))
      .as_object();
}

constexpr VmNative kNatives[] = {{"open", "", Native<Open>}};

}  // namespace

ThrowOr<void> WithResourcesFromVm(Thread& self, FunctionRef<ThrowOr<void>()> work) {
  constexpr char kOfKey[] = "(Ljava/lang/Object;)Ljava/lang/Object;";
  RegisterVmNatives(kReader, kNatives);
  Class* type = TRY(DefineClass(self, {.bytes = BytesOf(ReaderClassFile())}));
  TRY(EnsureInitialized(self, type));
  const Handle<> reader = NewHandle(self, TRY(NewInstance(self, type)));
  const Class* loaders = TRY(InitializeBootClass(self, "jdk/internal/loader/ClassLoaders"));
  const Handle<> loader = NewHandle(self, FollowStatic(loaders, "BOOT_LOADER"));
  const Handle<> readers = NewHandle(self, Follow(loader.get(), "moduleToReader"));
  Ref<> name = TRY(NewString(self, kModule));
  const Handle<> module = NewHandle(
      self, TRY(CallVirtual(self, "get", kOfKey, {Follow(loader.get(), "nameToModule"), name}))
                .as_object());
  TRY(CallVirtual(self, "put", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
                  {readers, module, reader}));
  TRY(work());
  TRY(CallVirtual(self, "remove", kOfKey, {readers, module}));
  return {};
}

}  // namespace siphon::recorder
