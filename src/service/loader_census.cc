#include "service/loader_census.h"

#include <algorithm>
#include <unordered_map>

#include "runtime/loading/loading.h"
#include "thread/threads.h"

namespace siphon {

std::vector<LoaderTally> TallyLoaders(Thread& self, bool with_class_names) {
  const SafepointScope safepoint(self, "ClassLoaderStatsOperation");
  std::unordered_map<const LoaderData*, LoaderTally> by_loader;
  ForEachLoaderData([&](LoaderData& data) {
    LoaderTally& tally = by_loader[data.loader];
    tally.used += data.arena.used();
    tally.committed += data.arena.committed();
    for (const Class* klass = data.classes; klass != nullptr; klass = klass->next_in_loader) {
      if (klass->is_array() || klass->is_primitive()) continue;
      ++tally.classes;
      if (with_class_names) tally.class_names.push_back(klass->ExternalName());
    }
  });
  std::vector<LoaderTally> tallies;
  for (auto& [data, tally] : by_loader) {
    tally.data_address = reinterpret_cast<uintptr_t>(data);
    tally.type = "<boot class loader>";
    if (Ref<> loader = LoaderOf(data)) {
      tally.address = loader.address();
      tally.parent_address = loader->GetReference(core.offsets.loader_parent).address();
      tally.type = loader->klass->ExternalName();
    }
    tallies.push_back(std::move(tally));
  }
  std::sort(tallies.begin(), tallies.end(),
            [](const LoaderTally& a, const LoaderTally& b) { return a.committed > b.committed; });
  return tallies;
}

}  // namespace siphon
