#include "jni/method_stubs.h"

#include <map>

#include "codegen/native_stubs.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constinit Mutex<LockRank::kLinkers> shapes_lock;
constinit std::map<std::string, uintptr_t>* stubs_by_shape GUARDED_BY(shapes_lock) = nullptr;

}  // namespace

uintptr_t JniMethodStub(const Method& method, JniBinding& binding) {
  std::string shape{static_cast<char>(method.is_static()), static_cast<char>(method.result_type)};
  for (const NativeArgument argument : binding.arguments())
    shape += static_cast<char>(argument.type);
  const MutexLock lock(shapes_lock);
  if (stubs_by_shape == nullptr) stubs_by_shape = new std::map<std::string, uintptr_t>();
  uintptr_t& stub = (*stubs_by_shape)[shape];
  if (stub == 0) stub = KeepStubCode(GenerateJniMethodStub(method, binding));
  return stub;
}

uint64_t FinishJniCall(Thread& self, Method& method, uint64_t result) {
  self.Poll();
  if (method.result_type == BasicType::kReference && !self.has_exception())
    result = Value(HandleOf(reinterpret_cast<jobject>(result))).bits;
  LocalFrame::ForgetAll();  // The frame around this one had nothing to remember.
  if (self.tracers != 0 && !self.has_exception()) {
    vm_events.native_returning.Post(self, method, result);
  }
  return result;
}

}  // namespace siphon
