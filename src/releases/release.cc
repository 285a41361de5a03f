#include "releases/release.h"

namespace siphon {

const JdkRelease* FindRelease(int feature) {
  for (const JdkRelease* release : kReleases) {
    if (release->feature == feature) return release;
  }
  return nullptr;
}

const JdkRelease& LinkedRelease() {
  const JdkRelease* release = FindRelease(linked_jdk.feature);
  return release != nullptr ? *release : *kReleases[0];
}

}  // namespace siphon
