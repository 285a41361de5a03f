#include "codegen/profile.h"

#include <algorithm>

namespace siphon {
namespace {

const Profile::Site* FindSite(const Profile& profile, int bci) {
  const Profile::Site* site =
      std::partition_point(profile.sites.begin(), profile.sites.end(),
                           [&](const Profile::Site& earlier) { return earlier.bci < bci; });
  return site != profile.sites.end() && site->bci == bci ? site : nullptr;
}

}  // namespace

BranchProfile Profile::BranchAt(int bci) const {
  const Site* site = FindSite(*this, bci);
  if (site == nullptr) return {};
  const uint32_t not_taken = LoadAcquire(words[site->second]);
  const uint32_t arrived = LoadAcquire(words[site->first]);
  return {arrived > not_taken ? arrived - not_taken : 0, not_taken};
}

const uint32_t* Profile::SwitchAt(int bci) const {
  const Site* site = FindSite(*this, bci);
  return site != nullptr ? &words[site->first] : nullptr;
}

const TypeProfile* Profile::TypesAt(int bci) const {
  const Site* site = FindSite(*this, bci);
  if (site == nullptr || site->second != kTypeSite) return nullptr;
  return reinterpret_cast<const TypeProfile*>(&words[site->first]);
}

}  // namespace siphon
