// Flight Recorder, as the rest of the VM sees it. The jdk.jfr module keeps the recordings, their
// settings and their files. This folder gives it events, and writes the chunks.
#pragma once

#include <string_view>

#include "thread/thread.h"

namespace siphon::recorder {

void RegisterNatives();

// What follows -XX:StartFlightRecording and -XX:FlightRecorderOptions, without its `=` or `:`.
void AddStartOption(std::string_view text);
// Returns what is wrong, if so.
std::string AddRecorderOptions(std::string_view text);
bool WillRecordFromStart();

// In the builder of an image for runs that do: has the library do what is the same in each start.
ThrowOr<void> PrepareImage(Thread& self);
// Before anything else can use jdk.jfr. It does nothing unless the image is such a one.
ThrowOr<void> ResumeFromImage(Thread& self);

// Once the library has booted. It does nothing without those options.
ThrowOr<void> ApplyOptions(Thread& self);

}  // namespace siphon::recorder
