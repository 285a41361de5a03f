// Instant start: mapping a booted VM in place of booting one.
//
// An image is the metaspace, the heap and the code cache of a VM that has booted the library and
// loaded classes, but has run nothing of any program. The boot image serves all programs. An
// application's image also holds what that program loaded before. Both are written by a VM of
// their own, so no state of a program can reach the next run.
#pragma once

#include "jdk/boot.h"

namespace siphon {

// After PrepareLibrary(), while nothing is loaded. Has the effect of BootModuleSystem(), with the
// help of the best image that suits this run. Runs with a flight recording from their start have
// application images of their own.
ThrowOr<void> ResumeOrBoot(Thread& self, bool records);

// As the VM exits, with the world stopped: has the cache store what is new since it last did.
void UpdateCache();

// -XX:BuildImage: follows the recipe on standard input, writes the image or its code, and exits.
// If it is for runs that record, `prepare_recorder` is the last part of its boot.
using BootStep = ThrowOr<void> (*)(Thread& self);
[[noreturn]] void BuildImage(Thread& self, LibraryOptions options, BootStep prepare_recorder);

}  // namespace siphon
