// A virtual thread's state, in the terms that tools use for platform threads.
#pragma once

#include "thread/thread.h"

namespace siphon {

// `carrier` is the java.lang.Thread that runs it, or null.
ThreadStatus StatusOfVirtual(Ref<> virtual_thread, Ref<> carrier);

}  // namespace siphon
