#include "service/class_histogram.h"

#include <algorithm>
#include <unordered_map>

#include "heap/inspection.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/collection.h"
#include "thread/threads.h"

namespace siphon {

std::vector<ClassTally> TallyHeap(Thread& self) {
  const SafepointScope safepoint(self, "GC_HeapInspection");
  std::unordered_map<const Class*, ClassTally> by_class;
  ForEachObject([&](Ref<> object) {
    ClassTally& tally = by_class[object->klass];
    ++tally.instances;
    tally.bytes += object->Size();
  });
  std::vector<ClassTally> tallies;
  for (auto& [klass, tally] : by_class) {
    tally.name = klass->ExternalName();
    const Module* module = ModuleOf(klass);
    if (module->is_named()) tally.module = module->name->view();
    if (module->version != nullptr) tally.module += fmt::format("@{}", module->version->view());
    tallies.push_back(std::move(tally));
  }
  std::sort(tallies.begin(), tallies.end(), [](const ClassTally& a, const ClassTally& b) {
    return a.bytes != b.bytes ? a.bytes > b.bytes : a.name < b.name;
  });
  return tallies;
}

void ReportClassHistogram(Thread& self, bool live_only, Report& report) {
  if (live_only) CollectFully(self, "Heap Inspection Initiated GC");
  report.Line(" num     #instances         #bytes  class name (module)");
  report.Line("-------------------------------------------------------");
  int rank = 0;
  ClassTally total;
  for (const ClassTally& tally : TallyHeap(self)) {
    report.Line("{:4}: {:13} {:14}  {}{}", ++rank, tally.instances, tally.bytes, tally.name,
                tally.module.empty() ? "" : " (" + tally.module + ')');
    total.instances += tally.instances;
    total.bytes += tally.bytes;
  }
  report.Line("Total {:13} {:14}", total.instances, total.bytes);
}

}  // namespace siphon
