// When a run has the cache store what it has learnt: from time to time once it has settled, since a
// server may be killed, and as it exits.
#pragma once

namespace siphon {

// Once the library has booted.
void BeginSaving();

// A class was defined or a method optimized. Any running thread may call it, but not at a
// safepoint.
void NoteLearning();

// -Xshare:dump.
[[noreturn]] void DumpArchiveAndExit();

}  // namespace siphon
