// When a run has the cache store what it has learnt: from time to time once it has settled, since a
// server may be killed, and as it exits.
#pragma once

namespace siphon {

// Once the library has booted.
void BeginSaving();

// Any running thread may call these, but not at a safepoint.
void NoteLearntClass();
void NoteLearntCode();

// -Xshare:dump.
[[noreturn]] void DumpArchiveAndExit();

}  // namespace siphon
