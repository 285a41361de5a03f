#include "codegen/stub_names.h"

#include <algorithm>
#include <utility>

#include "codegen/code_space.h"
#include "codegen/stubs.h"

namespace siphon {

void ForEachStubRange(FunctionRef<void(const char* name, AddressRange)> visit) {
  // Each name holds up to the next address.
  std::pair<uintptr_t, const char*> starts[] = {
      {bases.code_cache, "first call stub"},
      {FirstRegisterEntry(), "argument adapters"},
      {stubs.unwind_from_call, "unwinding stub"},
      {stubs.call_runtime, "runtime call stubs"},
      {stubs.call_from_vm, "call stub"},
      {stubs.native_entry, "native method stubs"},
      {stubs.is_secondary_subtype, "subtype stub"},
      {stubs.search_itable, "itable stub"},
      {stubs.record_type, "type profile stub"},
      {stubs.resolve_class_late, "resolution and barrier stubs"},
      {stubs.try_array_copy, "arraycopy stub"},
      {stubs.remainder, "remainder stub"},
      {stubs.enter_continuation, "continuation stubs"},
      {stubs.intrinsics_start, "intrinsic stubs"},
      {stubs.intrinsics_end, "routine stubs"},
      {stubs.interpreter_start, "Interpreter"},  // Profilers know it by this spelling.
      {stubs.interpreter_end, "optimizer stubs"},
      {bases.code_cache + kPermanentCodeBytes, nullptr}};
  std::ranges::sort(starts, {}, [](const auto& start) { return start.first; });
  for (const auto* next = starts; next->second != nullptr; ++next) {
    if (next->first != 0) visit(next->second, {next->first, next[1].first});
  }
  visit("JNI stubs", LateStubs());
}

}  // namespace siphon
