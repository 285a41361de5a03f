// Telling of a mistake in native code, with the Java stack, in the forms that HotSpot uses. `self`
// is in running mode.
#pragma once

#include <string_view>

#include "thread/thread.h"

namespace siphon {

// Without a stack.
void PrintComplaint(std::string_view line);
void PrintComplaintWithStack(Thread& self, std::string_view line);
void WarnInNativeMethod(Thread& self, std::string_view message);
// The VM is sound, so there is no crash report. `self` is null on a thread that is not attached.
[[noreturn]] void DieInNativeMethod(Thread* self, std::string_view message);

}  // namespace siphon
