// In the builder of an image: the resources of jdk.jfr, by the VM's own reader of the module image.
// The library's reader maps that file, which no image can keep.
#pragma once

#include "base/function_ref.h"
#include "thread/thread.h"

namespace siphon::recorder {

ThrowOr<void> WithResourcesFromVm(Thread& self, FunctionRef<ThrowOr<void>()> work);

}  // namespace siphon::recorder
