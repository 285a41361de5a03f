#pragma once

#include "service/report.h"
#include "thread/thread.h"

namespace siphon {

// Both as a properties file has them.
ThrowOr<void> ReportSystemProperties(Thread& self, Report& report);
ThrowOr<void> ReportAgentProperties(Thread& self, Report& report);

}  // namespace siphon
