// The library's classes for Flight Recorder's events have empty methods, which the VM must fill.
//
// Each such method `m` becomes `if (vm$isRecording) return vm$m(arguments)`, ahead of its empty
// result, where `vm$m` is a new native method. A static one passes its class first. This is done in
// the same way in every run, and a program's own event classes, which only inherit the methods, are
// left alone. So no class changes when a recording starts, and an image has but one form of each.
#pragma once

#include <string>
#include <string_view>

namespace siphon {

// The root of all event classes, and the fields that it gets.
inline constexpr char kEventRoot[] = "jdk/internal/event/Event";
inline constexpr char kIsRecordingField[] = "vm$isRecording";
inline constexpr char kEventStartField[] = "startTime";
inline constexpr char kEventDurationField[] = "duration";
// Of Java 17. The handler's `write` methods become native, and so does `buildWriteMethod`, which
// would override them for each class of events.
inline constexpr char kEventHandlerCreator[] = "jdk/jfr/internal/EventHandlerCreator";
inline constexpr char kEventHandler[] = "jdk/jfr/internal/handlers/EventHandler";

// For each class file of the module image. It leaves any other class as it is.
void FillInEventMethods(std::string_view class_name, std::string& file);

}  // namespace siphon
