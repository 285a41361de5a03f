// What the tools may ask for once they are attached.
#pragma once

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

struct AttachRequest {
  std::string operation;
  std::string arguments[3];
};

// If it fails, the report says why. It leaves no exception pending.
bool RunAttachOperation(Thread& self, const AttachRequest& request, Report& report);

}  // namespace siphon
