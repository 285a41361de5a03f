#pragma once

namespace siphon {

// Off with --finalization=disabled: then no object is registered, so no finalizer runs.
inline constinit bool is_finalization_enabled = true;

}  // namespace siphon
