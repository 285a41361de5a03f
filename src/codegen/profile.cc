#include "codegen/profile.h"

#include <algorithm>

namespace siphon {

const Profile::Site* Profile::SiteAt(int bci) const {
  const Profile::Site* site = std::partition_point(
      sites.begin(), sites.end(), [&](const Profile::Site& earlier) { return earlier.bci < bci; });
  return site != sites.end() && site->bci == bci ? site : nullptr;
}

BranchProfile Profile::BranchAt(int bci) const {
  const Site* site = SiteAt(bci);
  if (site == nullptr) return {};
  const uint32_t not_taken = LoadAcquire(words[site->second]);
  const uint32_t arrived = LoadAcquire(words[site->first]);
  return {arrived > not_taken ? arrived - not_taken : 0, not_taken};
}

const uint32_t* Profile::SwitchAt(int bci) const {
  const Site* site = SiteAt(bci);
  return site != nullptr ? &words[site->first] : nullptr;
}

const TypeProfile* Profile::TypesAt(int bci) const {
  const Site* site = SiteAt(bci);
  if (site == nullptr || site->second != kTypeSite) return nullptr;
  return reinterpret_cast<const TypeProfile*>(&words[site->first]);
}

}  // namespace siphon
