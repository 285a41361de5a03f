#include "runtime/loading/boot_class_path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/loading/event_classes.h"
#include "runtime/loading/jar_file.h"
#include "runtime/loading/jimage.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/loading/unloading.h"

namespace siphon {
namespace {

struct PathEntry {
  std::string module;  // The one that it patches; empty if it is appended.
  std::string path;
  std::optional<JarFile> jar;  // None for a folder, or what cannot be opened.
  bool is_opened = false;
  PathEntry* next = nullptr;
};

struct BootClassPath {
  std::string java_home;
  PathEntry* entries = nullptr;  // An agent may add one while others search.
  Mutex<LockRank::kBootClassPath> entries_lock;
};
BootClassPath* boot_path = nullptr;
Jimage* module_image = nullptr;

// Once it has succeeded it does nothing.
std::string OpenModuleImage(const std::string& java_home) {
  if (module_image != nullptr) return {};
  Jimage image;
  std::string error = image.Open(java_home + "/lib/modules");
  if (error.empty()) module_image = new Jimage(image);
  return error;
}

void Append(PathEntry* entry) {
  PathEntry** link = &boot_path->entries;
  for (PathEntry* last = nullptr; !CompareAndSwap(*link, last, entry); last = nullptr)
    link = &last->next;
}

void AddEntries(std::string_view module, std::string_view paths) {
  while (!paths.empty()) {
    const std::string_view path = paths.substr(0, paths.find(':'));
    if (!path.empty()) Append(new PathEntry{std::string(module), std::string(path)});
    paths.remove_prefix(std::min(path.size() + 1, paths.size()));
  }
}

std::optional<std::string> ReadFile(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::string bytes(status.st_size, '\0');
  const bool was_read = read(file, bytes.data(), bytes.size()) == std::ssize(bytes);
  close(file);
  return was_read ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<std::string> ReadFromEntry(PathEntry& entry, const std::string& name)
    REQUIRES(boot_path->entries_lock) {
  if (!entry.is_opened) {
    entry.is_opened = true;
    struct stat status {};
    if (stat(entry.path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
      entry.jar = JarFile::Open(boot_path->java_home, entry.path);
    }
  }
  return entry.jar ? entry.jar->Read(name) : ReadFile(entry.path + "/" + name);
}

std::optional<BootClassFile> SearchEntries(Thread& self, std::string_view module,
                                           std::string_view name) {
  for (PathEntry* entry = LoadAcquire(boot_path->entries); entry != nullptr;
       entry = LoadAcquire(entry->next)) {
    if (entry->module != module) continue;
    const NativeScope native(self);
    const MutexLock lock(boot_path->entries_lock);
    if (auto bytes = ReadFromEntry(*entry, fmt::format("{}.class", name))) {
      return BootClassFile{std::move(*bytes), entry->path};
    }
  }
  return {};
}

}  // namespace

std::string OpenBootClassPath(const std::string& java_home,
                              const std::vector<std::string>& appended,
                              const std::vector<std::string>& patches) {
  WatchForUnloading();
  boot_path = new BootClassPath();
  boot_path->java_home = java_home;
  for (const std::string& paths : appended) AddEntries("", paths);
  for (const std::string_view patch : patches) {
    const size_t equals = patch.find('=');
    if (equals == 0 || equals == std::string_view::npos) return "Missing '=' after module name";
    AddEntries(patch.substr(0, equals), patch.substr(equals + 1));
  }
  return OpenModuleImage(java_home);
}

std::string ReadImageOptions(const std::string& java_home) {
  if (!OpenModuleImage(java_home).empty()) return {};  // OpenBootClassPath will say why.
  return module_image->Read("java.base", "jdk/internal/vm/options").value_or("");
}

std::string BootLibraryFolder() { return module_image->folder(); }

std::optional<std::string> ReadClassAt(Thread& self, const std::string& path,
                                       std::string_view name) {
  const std::string entry = fmt::format("{}.class", name);
  const NativeScope native(self);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return {};
  return S_ISREG(status.st_mode) ? JarFile::ReadOnce(boot_path->java_home, path, entry)
                                 : ReadFile(path + "/" + entry);
}

void AppendToBootClassPath(std::string path) { Append(new PathEntry{"", std::move(path)}); }

std::optional<std::string> ReadImageClass(std::string_view module, std::string_view name) {
  std::optional<std::string> file = module_image->ReadClass(module, name);
  if (file) FillInEventMethods(name, *file);
  return file;
}

std::optional<std::string> ReadImageResource(std::string_view module, std::string_view name) {
  return module_image->Read(module, name);
}

std::optional<BootClassFile> FindBootClassFile(Thread& self, std::string_view name) {
  // The package decides. Until the library has defined its modules, there is only java.base.
  const Module* module = JavaBase();
  if (IsJavaBaseDefined()) {
    const Package* package = FindPackage(BootLoaderData(), PackageNameOf(name));
    if (package == nullptr || !package->module->is_named()) return SearchEntries(self, "", name);
    module = package->module;
  }
  if (auto patched = SearchEntries(self, module->name->view(), name)) return patched;
  std::optional<std::string> bytes = ReadImageClass(module->name->view(), name);
  if (!bytes) return {};
  return BootClassFile{std::move(*bytes), std::string("jrt:/").append(module->name->view())};
}

}  // namespace siphon
