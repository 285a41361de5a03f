// The latest few things that the VM did, kept always, for someone who asks afterwards.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace siphon {

enum class EventLog : uint8_t {
  kCompilations,
  kCollections,
  kDeoptimizations,
  kOperations,
  kCount
};
inline constexpr size_t kEventsKept = 20;

struct Event {
  int64_t nanos;  // As MonotonicNanos() gives them.
  char text[184];
};

// Joins the pieces, as far as they fit. It allocates nothing.
void NoteEvent(EventLog log, std::initializer_list<std::string_view> pieces);
// The newest first.
std::vector<Event> RecentEvents(EventLog log);

}  // namespace siphon
