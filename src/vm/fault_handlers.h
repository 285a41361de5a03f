#pragma once

namespace siphon {

// From now on a fault becomes a Java exception where generated code expects one, goes to native
// code's own handler, or else ends in the crash report. A broken pipe and a file that is too large
// become errors of the call, not signals.
//
// Native code's handler is the one that was installed before, or, in a process that has the JDK's
// libjsig, the one that was installed last.
void InstallFaultHandlers();

}  // namespace siphon
