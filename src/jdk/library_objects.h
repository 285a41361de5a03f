// Small helpers for making and filling the library's objects.
#pragma once

#include "thread/handles.h"

namespace siphon {

// Loads and initialises a class of the boot loader.
ThrowOr<Class*> InitializeBootClass(Thread& self, std::string_view name);
// Of a field that `holder` declares. It is fatal if there is none.
uint32_t OffsetOf(const Class* holder, std::string_view field_name);

ThrowOr<Ref<ObjectArray>> NewClassArray(Thread& self, std::span<Class* const> classes);
ThrowOr<Ref<ObjectArray>> NewStringArray(Thread& self, std::span<const std::string_view> texts);

// A time-out that may be too long to count in nanoseconds.
inline int64_t MillisToNanos(int64_t millis) {
  constexpr int64_t kLongest = INT64_MAX / 2, kNanosPerMilli = 1'000'000;
  return millis < kLongest / kNanosPerMilli ? millis * kNanosPerMilli : kLongest;
}

}  // namespace siphon
