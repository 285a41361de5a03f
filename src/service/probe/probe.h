// The inspector's side inside the VM. It has no thread, hook or memory until an inspector connects.
//
// A connection is a session. The inspector sends one request a line: a name, then `key=value`
// pairs, with tabs between them. The probe answers each with one line of JSON, and in between may
// send events, which start with {"event". An empty line cancels long work. When the connection
// ends, for whatever reason, everything that the session changed is undone.
#pragma once

#include <string_view>

#include "thread/thread.h"

namespace siphon::probe {

// Whether this request on the attach socket opens a session.
bool IsAskedFor(std::string_view attach_request);
// Takes over the connection. The caller is in any mode.
void Open(int connection);

// If an inspector started this VM, it handed down a connection. Returns once it has set its
// breakpoints.
void AwaitLaunchingInspector(Thread& self);
// Gives an inspector that asked for it a moment to take the last state.
void LingerAtExit(Thread& self);

}  // namespace siphon::probe
