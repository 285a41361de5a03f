// jdk.internal.vm.ThreadSnapshot, from which the library writes its own thread dumps.
#pragma once

namespace siphon {

void RegisterThreadSnapshotNatives();

}  // namespace siphon
