// Where the VM's own events come from. None is listened to until its type is enabled.
#pragma once

#include "service/recorder/schema.h"
#include "thread/thread.h"

namespace siphon::recorder {

// listeners.cc. Once the library has loaded, as the recorder keeps classes from then on.
void WatchCollections();
// After a type has been enabled or disabled. The library makes one such change at a time.
void UpdateListeners();

// samples.cc. 0 ends the samples of that type. False if the sampler refuses.
[[nodiscard]] bool SetSamplingPeriod(Thread& self, const Type& type, int64_t nanos);
void SampleAllocation(Thread& self, const Class* klass);

// periodic.cc. False if the VM has no such event.
bool EmitPeriodic(Thread& self, const Type& type, int64_t ticks);

inline constexpr char kMinorCollector[] = "Copy";
inline constexpr char kFullCollector[] = "MarkSweepCompact";

}  // namespace siphon::recorder
