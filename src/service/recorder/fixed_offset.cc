#include "service/recorder/fixed_offset.h"

#include <cstdlib>

#include "runtime/calls.h"
#include "runtime/loading/loading.h"
#include "service/recorder/library_fields.h"

namespace siphon::recorder {

ThrowOr<void> WithFixedOffset(Thread& self, FunctionRef<ThrowOr<void>()> work) {
  constexpr int32_t kMillisPerSecond = 1000, kWidestOffsetSeconds = 18 * 60 * 60;
  Class* zones = TRY(LoadBootClass(self, "java/util/TimeZone"));
  Class* offsets = TRY(LoadBootClass(self, "java/time/ZoneOffset"));
  const Handle<> zone = NewHandle(
      self,
      TRY(CallStatic(self, zones, "getDefaultRef", "()Ljava/util/TimeZone;", {})).as_object());
  const Value now = TRY(CallStatic(self, CoreClass::kSystem, "currentTimeMillis", "()J", {}));
  const int32_t seconds =
      TRY(CallVirtual(self, "getOffset", "(J)I", {zone, now})).as_int() / kMillisPerSecond;
  if (std::abs(seconds) > kWidestOffsetSeconds) return work();
  const Value offset =
      TRY(CallStatic(self, offsets, "ofTotalSeconds", "(I)Ljava/time/ZoneOffset;", {seconds}));
  // The zone fills this in whenever it finds it empty.
  const uint32_t cache = OffsetIn(zone.get(), "zoneId");
  zone->SetReference(cache, offset.as_object());
  const ThrowOr<void> outcome = work();
  zone->SetReference(cache, nullptr);
  return outcome;
}

}  // namespace siphon::recorder
