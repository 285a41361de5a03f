// What the JDK's C code takes from the VM in place of the C library: shared libraries, locks and
// printing. All of it is called in native mode, or on a thread that is not attached.
#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>

#include "jni/entry.h"
#include "releases/jni_versions.h"
#include "runtime/loading/boot_class_path.h"

namespace siphon {

SIPHON_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throw_on_failure) {
  void* library = dlopen(path, RTLD_LAZY);
  if (library != nullptr || !throw_on_failure) return library;
  const std::string reason = dlerror();
  EnterVm(EnvOf(*Thread::Current()), [&](Thread& self) -> ThrowOr<void> {
    return self.Throw(CoreClass::kUnsatisfiedLinkError, "{}: {}", path, reason);
  });
  return nullptr;
}
// libjimage calls this, maybe for the image's options and so before the library's are known.
SIPHON_EXPORT void* JVM_LoadZipLibrary() {
  return dlopen((BootLibraryFolder() + "/libzip.so").c_str(), RTLD_LAZY);
}
SIPHON_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
SIPHON_EXPORT void* JVM_FindLibraryEntry(void* library, const char* name) {
  return dlsym(library, name);
}

SIPHON_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
  return version == JNI_VERSION_1_1 || IsJniVersion(version);
}

// Linux takes paths as they are.
SIPHON_EXPORT char* JVM_NativePath(char* path) { return path; }

// The callers pair these, out of the sight of the analysis.
using RawMonitor = Mutex<LockRank::kNativeCode>;
SIPHON_EXPORT void* JVM_RawMonitorCreate() { return new RawMonitor; }
SIPHON_EXPORT void JVM_RawMonitorDestroy(void* monitor) {
  delete static_cast<RawMonitor*>(monitor);
}
SIPHON_EXPORT jint JVM_RawMonitorEnter(void* monitor) NO_THREAD_SAFETY_ANALYSIS {
  static_cast<RawMonitor*>(monitor)->Lock();
  return JNI_OK;
}
SIPHON_EXPORT void JVM_RawMonitorExit(void* monitor) NO_THREAD_SAFETY_ANALYSIS {
  static_cast<RawMonitor*>(monitor)->Unlock();
}

// Unlike vsnprintf, it gives -1 if the text was cut short.
SIPHON_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<ptrdiff_t>(size) <= 0) return -1;
  const int length = vsnprintf(buffer, size, format, arguments);
  return length >= 0 && static_cast<size_t>(length) < size ? length : -1;
}

SIPHON_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

SIPHON_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return vfprintf(file, format, arguments);
}

SIPHON_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace siphon
