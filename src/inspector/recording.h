// A saved page, with the answers that it needs inside it.
#pragma once

#include "inspector/session.h"

namespace siphon::inspector {

// The page as the server gives it.
std::string_view LivePage();
std::string RecordedPage(Session& session, bool with_heap_values);

}  // namespace siphon::inspector
