#include "releases/jni_versions.h"

#include "releases/release.h"

namespace siphon {
namespace {

constexpr struct {
  int32_t number;
  int since_feature;
} kVersions[] = {
    {0x01'0002, 0}, {0x01'0004, 0},  {0x01'0006, 0},  {0x01'0008, 0},  {0x09'0000, 0},
    {0x0a'0000, 0}, {0x13'0000, 19}, {0x14'0000, 20}, {0x15'0000, 21}, {0x18'0000, 24},
};

}  // namespace

bool IsJniVersion(int32_t version) {
  for (const auto& [number, since_feature] : kVersions) {
    if (number == version) return since_feature <= LinkedRelease().feature;
  }
  return false;
}

int32_t NewestJniVersion() {
  int32_t newest = 0;
  for (const auto& [number, since_feature] : kVersions) {
    if (since_feature <= LinkedRelease().feature) newest = number;
  }
  return newest;
}

}  // namespace siphon
