#include "codegen/exception_watch.h"

#include <string>

#include "base/check.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/strings.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

std::string NewestFrame(Thread& self) {
  std::string place = "native code";
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    place = DescribeFrame({frame.method, frame.bci});
    return false;
  });
  return place;
}

}  // namespace

void WatchException(Thread& self) {
  Ref<> exception = self.exception();
  Ref<String> text = exception->GetReference<String>(core.offsets.throwable_message);
  const std::string message = text != nullptr ? ToUtf8(text) : "";
  LOG(kExceptions, kInfo, "Exception <a '{}'{}{}> thrown in {}", exception->klass->name->view(),
      text != nullptr ? ": " : "", message, NewestFrame(self));

  const std::string name = exception->klass->ExternalName();
  const char* wanted_message = flags.abort_on_exception_message;
  if (flags.abort_on_exception != nullptr &&
      name.find(flags.abort_on_exception) != std::string::npos &&
      (wanted_message == nullptr || message.find(wanted_message) != std::string::npos)) {
    Fatal("Saw {}, aborting", name);
  }
}

}  // namespace siphon
