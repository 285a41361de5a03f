// What sets the class libraries of Java 17, 21 and 25 apart, as data. Where the library itself can
// say it, by a field that it lacks or a native method's descriptor, the VM asks the library.
#pragma once

#include <cstdint>

#include "releases/jdk_version.h"

namespace siphon {

struct JdkRelease {
  int feature;
  int newest_class_file;  // A major version.
  // The library has given the ones below it away, or keeps the counter itself.
  int64_t first_free_thread_id;
  // MethodHandleNatives.linkCallSite and linkDynamicConstant take the constant's index.
  bool links_by_pool_index;
  // Reflection calls methods through handles, once their classes are initialised.
  bool reflects_through_handles;
  // ClassLoader.findNative checks native access, for which it takes the method's class and name.
  bool checks_native_binding;
  bool has_security_manager;
  // A thread dump gives the OS's id of each thread in decimal, and also after its Java id.
  bool dumps_os_ids_twice;
  // The error for a subclass of a sealed class says which of the three rules it breaks.
  bool names_sealing_rules;
  // NoSuchFieldError gives the class and the field's type, and not only its name.
  bool describes_missing_fields;
  // If not, an invokeinterface that meets conflicting default methods throws AbstractMethodError, a
  // subclass of what the JVMS asks for.
  bool names_default_conflicts;
  // JEP 451: unless -XX:+EnableDynamicAgentLoading is given.
  bool warns_of_attached_agents;
  // GetObjectMonitorUsage lists those in Object.wait among the threads that want the lock too.
  bool lists_wait_set_as_waiters;
  // A redefinition is verified even for the boot loader, whose classes are not as they load.
  bool verifies_redefined_library;
  int jni_table_length;  // With its reserved slots.
  // For NewDirectByteBuffer: an address and a capacity.
  const char* direct_buffer_constructor;
};

extern const JdkRelease kJdk17, kJdk21, kJdk25;
inline constexpr const JdkRelease* kReleases[] = {&kJdk17, &kJdk21, &kJdk25};

// Null unless Siphon runs that version.
const JdkRelease* FindRelease(int feature);
// That of `linked_jdk`, or the oldest while that is not set.
const JdkRelease& LinkedRelease();

}  // namespace siphon
