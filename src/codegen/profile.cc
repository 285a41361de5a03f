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

std::array<TypeProfile::Seen, TypeProfile::kWidth> TypeProfile::Ranked() const {
  const TypeProfile now = *this;
  std::array<Seen, kWidth> ranked{};
  int64_t first_count = int64_t{now.total()} - now.other_count;
  for (int i = kWidth - 1; i >= 0; --i) {
    const uint32_t count = i > 0 ? now.counts[i] : std::max<int64_t>(first_count, 0);
    first_count -= count;
    if (now.classes[i] != nullptr && !now.classes[i]->is_dead())
      ranked[i] = {now.classes[i], count};
  }
  std::sort(ranked.begin(), ranked.end(), [](Seen a, Seen b) { return a.count > b.count; });
  return ranked;
}

void TypeProfile::Add(Class* klass, uint32_t count) {
  int place = 0;
  while (place < kWidth && classes[place] != nullptr && classes[place] != klass) ++place;
  counts[0] += count;
  if (place < kWidth) classes[place] = klass;
  if (place > 0) (place < kWidth ? counts[place] : other_count) += count;
}

const TypeProfile* Profile::TypesAt(int bci) const {
  const Site* site = SiteAt(bci);
  if (site == nullptr || site->second != kTypeSite) return nullptr;
  return reinterpret_cast<const TypeProfile*>(&words[site->first]);
}

}  // namespace siphon
