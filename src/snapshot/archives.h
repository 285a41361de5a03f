// The files that HotSpot's flags for class data sharing and for its AOT cache name. Each holds an
// application's image, and a flag that promises a file leaves one.
#pragma once

#include <string>
#include <vector>

namespace siphon {

// Before an image is chosen. Exits if the flags contradict each other, and after
// -XX:AOTMode=create.
void ActOnArchiveFlags();

// Empty if there is none.
std::string ArchiveToRead();
// At exit. Ask only once the run's image has been chosen.
std::vector<std::string> ArchivesToWrite();

}  // namespace siphon
