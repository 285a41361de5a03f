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
  bool has_view_command;
  // The last parameter of DCmdConfigure.execute.
  const char* last_setting;
};

inline constexpr RecorderRelease kRecorderReleases[] = {
    {Jdk(17), false, false, false, false, "samplethreads"},
    {Jdk(21), false, false, true, true, "preserve-repository"},
    {Jdk(25), true, true, true, true, "preserve-repository"},
};

inline const RecorderRelease& LinkedRecorder() {
  for (const RecorderRelease& release : kRecorderReleases) {
    if (release.versions.Contains(linked_jdk)) return release;
  }
  return kRecorderReleases[0];
}

}  // namespace siphon
