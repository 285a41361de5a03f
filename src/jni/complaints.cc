#include "jni/complaints.h"

#include <cstdlib>
#include <string>

#include "base/fatal_handlers.h"
#include "base/vm_output.h"
#include "runtime/exceptions/exceptions.h"
#include "thread/stack_walk.h"

namespace siphon {

void PrintComplaint(std::string_view line) { PrintVmOutput(fmt::format("{}\n", line)); }

void PrintComplaintWithStack(Thread& self, std::string_view line) {
  std::string text(line);
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    text += "\n\tat " + DescribeFrame({frame.method, frame.bci});
    return true;
  });
  PrintComplaint(text);
}

void WarnInNativeMethod(Thread& self, std::string_view message) {
  PrintComplaintWithStack(self, fmt::format("WARNING in native method: {}", message));
}

void DieInNativeMethod(Thread* self, std::string_view message) {
  const std::string line = fmt::format("FATAL ERROR in native method: {}", message);
  if (self != nullptr) {
    PrintComplaintWithStack(*self, line);
  } else {
    PrintComplaint(line);
  }
  if (fatal_handlers.abort != nullptr) fatal_handlers.abort();
  std::abort();
}

}  // namespace siphon
