// What flags ask to have printed or saved when the VM ends.
#pragma once

#include "thread/thread.h"

namespace siphon {

void MakeExitReports(Thread& self);

}  // namespace siphon
