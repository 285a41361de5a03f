#include "runtime/loading/jar_file.h"

#include <dlfcn.h>

#include <cstdint>
#include <utility>

#include "base/check.h"

namespace siphon {
namespace {

template <typename Function>
Function* Find(void* library, const char* name) {
  void* function = dlsym(library, name);
  CHECK(function != nullptr);
  return reinterpret_cast<Function*>(function);
}

}  // namespace

std::optional<JarFile> JarFile::Open(const std::string& java_home, const std::string& path) {
  void* library = dlopen((java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
  if (library == nullptr) Fatal("cannot read jars: {}", dlerror());
  char* error = nullptr;
  void* jar = Find<void*(const char*, char**)>(library, "ZIP_Open")(path.c_str(), &error);
  if (jar == nullptr) return {};
  return JarFile(library, jar);
}

std::optional<std::string> JarFile::Read(std::string name) const {
  static auto* const find_entry =
      Find<void*(void*, const char*, int32_t*, int32_t*)>(library_, "ZIP_FindEntry");
  static auto* const read_entry = Find<bool(void*, void*, char*, char*)>(library_, "ZIP_ReadEntry");
  int32_t size = 0;
  int32_t name_length = 0;
  void* entry = find_entry(jar_, name.c_str(), &size, &name_length);
  if (entry == nullptr || size < 0) return {};
  std::string bytes(size, '\0');
  name.resize(name_length + 1);  // The entry's name is written back.
  if (!read_entry(jar_, entry, bytes.data(), name.data())) return {};
  return bytes;
}

std::optional<std::string> JarFile::ReadOnce(const std::string& java_home, const std::string& path,
                                             std::string name) {
  const std::optional<JarFile> jar = Open(java_home, path);
  if (!jar) return {};
  std::optional<std::string> bytes = jar->Read(std::move(name));
  Find<void(void*)>(jar->library_, "ZIP_Close")(jar->jar_);
  return bytes;
}

}  // namespace siphon
