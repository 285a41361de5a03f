// The system properties and the arguments that the VM hands to the library.
#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>

#include "base/flags.h"
#include "base/processor.h"
#include "base/version.h"
#include "jdk/boot.h"
#include "jdk/natives.h"
#include "releases/release.h"
#include "runtime/objects/allocation.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

std::string NativeLibraryPath() {
  const std::string standard = fmt::format(
      "/usr/java/packages/lib:/usr/lib/{0}/jni:/lib/{0}:/usr/lib/{0}:/usr/lib/jni:/lib:/usr/lib",
      MultiarchName());
  const char* given = getenv("LD_LIBRARY_PATH");
  return given != nullptr ? fmt::format("{}:{}", given, standard) : standard;
}

// Libraries take what comes before the first dot for Java's version, so "17" alone gets one too.
std::string VmVersion(std::string_view jdk_version) {
  const std::string_view number = jdk_version.substr(0, jdk_version.find_first_of("-+"));
  const bool has_dot = number.find('.') != std::string_view::npos;
  return fmt::format("{}{}+0-siphon-{}", number, has_dot ? "" : ".0", kSiphonVersion);
}

const char* ExecutionMode() {
  if (!flags.use_compiler) return "interpreted mode";
  return flags.use_interpreter ? "mixed mode" : "compiled mode";
}

// Text from the command line is in the locale's encoding, which only libjava knows how to read.
ThrowOr<Ref<String>> NewPlatformString(Thread& self, const std::string& text) {
  if (std::all_of(text.begin(), text.end(), [](uint8_t byte) { return byte < 0x80; })) {
    return NewString(self, text);
  }
  const LocalFrame frame(self);
  jstring string;
  {
    const NativeScope native(self);
    void* libjava = dlopen("libjava.so", RTLD_LAZY | RTLD_NOLOAD);
    void* convert = dlsym(libjava, "JNU_NewStringPlatform");
    CHECK(convert != nullptr);
    string =
        reinterpret_cast<jstring (*)(JNIEnv*, const char*)>(convert)(EnvOf(self), text.c_str());
  }
  if (self.has_exception()) return Thrown{};
  return HandleOf<String>(string).get();
}

ThrowOr<Ref<ObjectArray>> NewPlatformStrings(Thread& self, const std::vector<std::string>& texts) {
  const auto length = static_cast<int32_t>(texts.size());
  const auto array =
      NewHandle(self, TRY(NewObjectArray(self, ClassOf(CoreClass::kString), length)));
  for (int32_t i = 0; i < length; ++i) {
    Ref<String> string = TRY(NewPlatformString(self, texts[i]));
    array->Set(i, string);
  }
  return array.get();
}

// Keys and values by turns.
ThrowOr<Ref<ObjectArray>> GetProperties(Thread& self) {
  std::vector<std::string> texts;
  for (SystemProperty& property : InitialSystemProperties()) {
    texts.push_back(std::move(property.key));
    texts.push_back(std::move(property.value));
  }
  return NewPlatformStrings(self, texts);
}

ThrowOr<Ref<ObjectArray>> GetVmArguments(Thread& self) {
  return NewPlatformStrings(self, GetLibraryOptions().jvm_arguments);
}

}  // namespace

std::vector<SystemProperty> InitialSystemProperties() {
  const LibraryOptions& options = GetLibraryOptions();
  const char* class_path = getenv("CLASSPATH");
  std::vector<SystemProperty> properties = {
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", fmt::format("{}", LinkedRelease().feature)},
      {"java.vm.name", "OpenJDK 64-Bit Server VM Siphon"},
      {"java.vm.vendor", "Siphon"},
      {"java.vm.version", VmVersion(options.jdk_version)},
      {"java.vm.info", ExecutionMode()},
      {"java.vm.compressedOopsMode", "Zero based"},
      {"jdk.debug", "release"},
      {"java.home", options.java_home},
      {"java.class.path", class_path != nullptr ? class_path : ""},
      {"java.library.path", NativeLibraryPath()},
      {"sun.boot.library.path", options.java_home + "/lib"},
  };
  if (flags.use_compiler) {
    properties.push_back({"sun.management.compiler", "Siphon 64-Bit Tiered Compilers"});
  }
  if (WasGiven(&flags.max_direct_memory_size)) {
    properties.push_back(
        {"sun.nio.MaxDirectMemorySize", fmt::format("{}", flags.max_direct_memory_size)});
  }
  for (const SystemProperty& given : options.properties) {
    const auto earlier = std::find_if(properties.begin(), properties.end(),
                                      [&](const SystemProperty& p) { return p.key == given.key; });
    if (earlier == properties.end()) {
      properties.push_back(given);
    } else if (given.key == "sun.boot.library.path") {
      earlier->value += ":" + given.value;  // The JDK's own libraries must still be found.
    } else {
      earlier->value = given.value;
    }
  }
  return properties;
}

SIPHON_EXPORT jobject JVM_GetProperties(JNIEnv* env) { return Enter(env, GetProperties); }
SIPHON_EXPORT jobject JVM_GetVmArguments(JNIEnv* env) { return Enter(env, GetVmArguments); }

}  // namespace siphon
