// In the builder: records the initialisers that run and what the library reads of the process, and
// holds them against the table of image_rules.h. -Xlog:cache=debug:stderr lists them.
//
// Java code can learn of the process only from a native method, or from what the library keeps of
// an earlier call: the system properties and a few accessors and fields. All are watched.
#pragma once

#include <string>
#include <vector>

#include "releases/image_rules.h"
#include "thread/thread.h"

namespace siphon {

// Before any Java code runs.
void StartRecordingReads(ImageKind kind);
// From here on the builder does things sooner than a run without an image would.
void NoteEndOfBoot();
// The method's interpreter countdown ran out, at its entry or at a loop. If this gives true, the
// method must stay in the interpreter and be reported again at the next such place.
bool RecordsCallOf(Thread& self, Method& method, int bci);
// While it is set, ImageRules::calls_of_recorder are allowed too.
void SetPreparingRecorder(bool is_so);
// Counts as something that the table does not allow.
void NoteUnsafe(const std::string& event);
// How often something has happened that the table does not allow.
int UnsafeReadCount();
// The keys of the properties that the boot has read, and whose rule is Safety::kAbsent.
std::vector<std::string> AbsentProperties();
// Returns what the table does not allow, or nothing.
std::string FinishRecordingReads(Thread& self);

}  // namespace siphon
