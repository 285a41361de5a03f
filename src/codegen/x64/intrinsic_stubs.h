// Entries of the hottest native methods in machine code. They build no frame, and go on to the
// ordinary native entry for anything but the common case.
#pragma once

namespace siphon {

void GenerateIntrinsicStubs();

}  // namespace siphon
