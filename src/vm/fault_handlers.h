#pragma once

namespace siphon {

// From now on a fault becomes a Java exception where generated code expects one, goes to the
// handler that the embedding program had installed, or else ends in the crash report. A broken pipe
// and a file that is too large become errors of the call, not signals.
void InstallFaultHandlers();

}  // namespace siphon
