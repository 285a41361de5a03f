// What the page shows, as text.
#pragma once

#include "inspector/session.h"

namespace siphon::inspector {

// The areas, the largest classes, the hottest methods, the pauses and any deadlocks.
std::string TextReport(Session& session);
// A line for each stack: its frames from the oldest on, with semicolons between them, and then its
// weight in microseconds or bytes.
Result<std::string> CollapsedStacks(Session& session, const std::string& kind);

}  // namespace siphon::inspector
