// The one stream of events from which the library makes all of its recordings.
//
// An event and the constants that it names are added under one lock, so they land in one chunk. The
// library says when a chunk ends and which file takes the next. Without a file, the newest events
// stay in memory. The threads that flush or commit write the file, so none is kept for that.
#pragma once

#include "service/recorder/constants.h"

namespace siphon::recorder {

// A recording's times are nanoseconds on the clock of MonotonicNanos().
inline int64_t Ticks() { return MonotonicNanos(); }

// `write` gives the event's type and fields. Neither collects or blocks. The event is dropped if
// nothing records, or if the thread is excluded.
void AddEvent(const Thread& thread, FunctionRef<void(Encoder&, Constants&)> write);
// For a thread that adds events, and may block.
void WriteEventsIfMany(Thread& self);

int64_t NumberOfClass(const Class* klass);
// Until the first event, numbering them in this order in another VM gives the same numbers.
std::vector<const Class*> NumberedClasses();
void ForgetUnloadedConstants();
void SetExcluded(Ref<> java_thread, bool is_excluded);
bool IsExcluded(Ref<> java_thread);

// What jdk.jfr.internal.JVM asks for. Those that take `self` block.
void SetMetadata(Thread& self, std::string metadata);
// Ends the chunk. The next goes to `path`, or to memory if that is empty.
void SetOutput(Thread& self, std::string path);
void BeginRecording(Thread& self);
void EndRecording(Thread& self);
void Flush(Thread& self);
bool IsRecording();
// How often recording has begun.
int64_t RecordingNumber();
void MarkChunkFinal();
int64_t ChunkStartNanos();
bool IsChunkFull();
void SetChunkLimit(int64_t bytes);
void SetMemoryLimit(int64_t bytes);

// Says why nothing more goes to disk, as a failed write does.
void ReportFailure(std::string_view reason);
// Whether there has been a failure since the last call.
bool TakeFailure();

}  // namespace siphon::recorder
