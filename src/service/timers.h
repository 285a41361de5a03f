// -XX:SelfDestructTimer and -XX:TrimNativeHeapInterval. Each has a thread, if it is given.
#pragma once

namespace siphon {

void StartTimers();

}  // namespace siphon
