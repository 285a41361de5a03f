#pragma once

#include "inspector/api.h"

namespace siphon::inspector {

// Serves the page and the API on the loopback interface; port 0 takes any that is free. Once it
// listens it calls `on_ready` with the URL, and returns only if either fails.
std::string Serve(Api& api, int port,
                  const std::function<std::string(const std::string&)>& on_ready);

}  // namespace siphon::inspector
