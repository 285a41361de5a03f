// The version of the class library, and the sets of versions that tables are keyed by.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace siphon {

struct JdkVersion {
  uint8_t feature = 0;
  uint8_t update = 0;

  // From "17", "17.0.21.1" or "21.0.2-ea". A part that is missing or no number is 0.
  static JdkVersion Parse(std::string_view text) {
    uint8_t parts[3] = {};
    for (uint8_t& part : parts) {
      text.remove_prefix(std::from_chars(text.begin(), text.end(), part).ptr - text.begin());
      if (!text.starts_with('.')) break;
      text.remove_prefix(1);
    }
    return {parts[0], parts[2]};
  }
};

// Set before the first class is loaded.
inline constinit JdkVersion linked_jdk;

// A change is carried back to each feature release in an update of its own, so a set has a range of
// updates for each: Jdk(17).Through(21) | Jdk(21).From(3).
class JdkVersions {
 public:
  friend consteval JdkVersions Jdk(int feature);

  consteval JdkVersions From(uint8_t update) const {
    JdkVersions later = *this;
    for (Updates& updates : later.updates_) updates.first = update;
    return later;
  }
  consteval JdkVersions Through(uint8_t update) const {
    JdkVersions earlier = *this;
    for (Updates& updates : earlier.updates_) updates.end = updates.end != 0 ? update + 1 : 0;
    return earlier;
  }
  // The two have no feature release in common.
  consteval JdkVersions operator|(JdkVersions other) const {
    for (int i = 0; i < kReleases; ++i) {
      if (updates_[i].end != 0) other.updates_[i] = updates_[i];
    }
    return other;
  }

  constexpr bool Contains(JdkVersion version) const {
    const int i = IndexOf(version.feature);
    return i < kReleases && version.update >= updates_[i].first && version.update < updates_[i].end;
  }

 private:
  struct Updates {
    uint16_t first = 0, end = 0;
  };
  static constexpr int kReleases = 3;
  static constexpr int IndexOf(int feature) {
    return feature == 17 ? 0 : feature == 21 ? 1 : feature == 25 ? 2 : kReleases;
  }

  Updates updates_[kReleases];
};

// Every update of 17, 21 or 25.
consteval JdkVersions Jdk(int feature) {
  JdkVersions versions;
  versions.updates_[JdkVersions::IndexOf(feature)].end = UINT8_MAX + 1;
  return versions;
}

inline constexpr JdkVersions kEveryJdk = Jdk(17) | Jdk(21) | Jdk(25);
inline constexpr JdkVersions kSince21 = Jdk(21) | Jdk(25);
inline constexpr JdkVersions kBefore25 = Jdk(17) | Jdk(21);

}  // namespace siphon
