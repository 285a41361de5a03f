#include "base/events.h"

#include "base/sync.h"

namespace siphon {
namespace {

struct Ring {
  Mutex<LockRank::kEvents> lock;
  size_t noted GUARDED_BY(lock) = 0;
  Event events[kEventsKept] GUARDED_BY(lock) = {};
};
constinit Ring rings[static_cast<size_t>(EventLog::kCount)];

}  // namespace

void NoteEvent(EventLog log, std::initializer_list<std::string_view> pieces) {
  Ring& ring = rings[static_cast<size_t>(log)];
  const MutexLock lock(ring.lock);
  Event& event = ring.events[ring.noted++ % kEventsKept];
  event.nanos = MonotonicNanos();
  size_t length = 0;
  for (const std::string_view piece : pieces) {
    length += piece.copy(event.text + length, sizeof event.text - 1 - length);
  }
  event.text[length] = '\0';
}

std::vector<Event> RecentEvents(EventLog log) {
  Ring& ring = rings[static_cast<size_t>(log)];
  const MutexLock lock(ring.lock);
  std::vector<Event> events;
  for (size_t next = ring.noted; next > 0 && events.size() < kEventsKept; --next) {
    events.push_back(ring.events[(next - 1) % kEventsKept]);
  }
  return events;
}

}  // namespace siphon
