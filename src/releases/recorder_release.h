// What sets the versions of the jdk.jfr module apart, where the module itself cannot say it.
#pragma once

#include "releases/jdk_version.h"

namespace siphon {

struct RecorderRelease {
  JdkVersions versions;
  // Of jdk.jfr.internal.JVM. Otherwise most take a receiver, under the same descriptors.
  bool has_only_static_natives;
  // Parts of each type in metadata.bin.
  bool types_have_level;
  bool types_have_internal_flag;
  // Whether the metadata of a chunk tells the time zone's daylight saving.
  bool metadata_has_savings;
  bool has_view_command;
  // The last parameter of DCmdConfigure.execute.
  const char* last_setting;
  // The class that lists the library's own events, and whether it rewrites classes for some.
  const char* library_events;
  bool adds_events_to_library;
  bool checks_permissions;
};

inline constexpr RecorderRelease kRecorderReleases[] = {
    {Jdk(17), false, false, false, false, false, "samplethreads",
     "jdk/jfr/internal/instrument/JDKEvents", true, true},
    {Jdk(21), false, false, true, true, true, "preserve-repository",
     "jdk/jfr/internal/instrument/JDKEvents", true, true},
    {Jdk(25), true, true, true, true, true, "preserve-repository", "jdk/jfr/internal/JDKEvents",
     false, false},
};

inline const RecorderRelease& LinkedRecorder() {
  for (const RecorderRelease& release : kRecorderReleases) {
    if (release.versions.Contains(linked_jdk)) return release;
  }
  return kRecorderReleases[0];
}

}  // namespace siphon
