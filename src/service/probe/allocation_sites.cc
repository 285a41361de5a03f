// Samples allocations. A thread books what it allocated since its last sample to the place where
// it next outruns its buffer, so a site's share of the bytes is its share of the samples.
#include <algorithm>
#include <unordered_map>
#include <utility>

#include "service/probe/request.h"
#include "service/probe/values.h"
#include "thread/vm_events.h"

namespace siphon::probe {
namespace {

constexpr uint64_t kSampleBytes = 64 * kKiB;
constexpr size_t kMostSites = 4096;
constexpr size_t kSitesShown = 100;
constexpr int kFramesSearched = 16;

struct Site {
  // Names, since the classes may be unloaded.
  std::string class_name, place, caller;
  uint64_t bytes = 0, samples = 0;
};

struct Samples {
  std::unordered_map<uint64_t, Site> sites;
  std::unordered_map<int, uint64_t> booked_by_thread;
};
constinit Mutex<LockRank::kAllocationSamples> lock;
constinit Samples* samples GUARDED_BY(lock) = nullptr;
constinit bool is_on = false;

std::string PlaceOf(const JavaFrame& frame) {
  if (frame.method == nullptr) return "";
  const int line = frame.method->code != nullptr ? frame.method->LineAt(frame.bci) : -1;
  return fmt::format("{}.{}{}", NameOf(frame.method->holder), frame.method->name->view(),
                     line >= 0 ? fmt::format(":{}", line) : "");
}

void SampleSite(Thread& self, const Class* klass) {
  const MutexLock hold(lock);
  if (samples == nullptr) return;
  const uint64_t allocated = self.tlab.allocated_bytes();
  uint64_t& booked = samples->booked_by_thread.try_emplace(self.os_id, allocated).first->second;
  booked = std::min(booked, allocated);  // A new thread may have the id of an old one.
  if (allocated - booked < kSampleBytes) return;
  JavaFrame top{}, own{};
  int depth = 0;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (depth == 0) top = frame;
    if (!IsInLibrary(frame.method->holder)) own = frame;
    return own.method == nullptr && ++depth < kFramesSearched;
  });
  uint64_t key = Address32(klass);
  for (const JavaFrame& frame : {top, own}) {
    key = key * 0x9e3779b97f4a7c15 + (uint64_t{Address32(frame.method)} << 16 | frame.bci);
  }
  const uint64_t bytes = allocated - std::exchange(booked, allocated);
  if (samples->sites.size() == kMostSites && !samples->sites.contains(key)) return;
  Site& site = samples->sites[key];
  if (site.samples == 0) site = {NameOf(klass), PlaceOf(top), depth != 0 ? PlaceOf(own) : ""};
  site.bytes += bytes;
  ++site.samples;
}

}  // namespace

void StopAllocationSites() {
  is_on = false;
  vm_events.slow_allocation.Unsubscribe(SampleSite);
}

void ForgetAllocationSites() {
  const MutexLock hold(lock);
  delete std::exchange(samples, nullptr);
}

void SampleAllocations(const Request& request) {
  if (request.Number("on", 1) == 0) return StopAllocationSites();
  ForgetAllocationSites();
  is_on = true;
  const MutexLock hold(lock);
  samples = new Samples();
  vm_events.slow_allocation.Subscribe(SampleSite);
}

void DescribeAllocations(const Request& request) {
  Json& out = request.out;
  const MutexLock hold(lock);
  std::vector<const Site*> sites;
  if (samples != nullptr) {
    for (const auto& [key, site] : samples->sites) sites.push_back(&site);
  }
  std::sort(sites.begin(), sites.end(), [](auto* a, auto* b) { return a->bytes > b->bytes; });
  const size_t matches = sites.size();
  sites.resize(std::min(matches, kSitesShown));
  out.Bool("sampling", is_on);
  out.Number("matches", matches);
  out.Array("sites", [&] {
    for (const Site* site : sites) {
      out.Object(nullptr, [&] {
        out.Text("class", site->class_name);
        out.Text("place", site->place);
        out.Text("caller", site->caller);
        out.Number("bytes", site->bytes);
        out.Number("samples", site->samples);
      });
    }
  });
}

}  // namespace siphon::probe
