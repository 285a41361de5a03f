#include "debugging/redefined_code.h"

#include <algorithm>
#include <unordered_set>

#include "codegen/method_state.h"
#include "codegen/stubs.h"
#include "debugging/control.h"
#include "runtime/redefinition/versions.h"

namespace siphon {

void FollowRedefinition(std::span<Class* const> redefined) {
  for (const Class* klass : redefined) {
    for (Method& method : klass->methods) {
      if (method.state != nullptr) method.state->resolved = klass->pool.resolved;  // It may move.
      if (method.Has(Method::kReplaced) != (method.entry == stubs.replaced_entry))
        UpdateEntry(method);
    }
  }
  const std::unordered_set<const Class*> classes(redefined.begin(), redefined.end());
  const auto is_outdated = [&](const Method* method) {
    return IsObsolete(*method) && classes.contains(method->holder);
  };
  ForEachCode([&](CompiledCode& code) {
    if (std::ranges::any_of(code.inlined, is_outdated)) {
      AbandonCode(code);
    } else if (is_outdated(code.method)) {
      RetireCode(code);  // Its frames may finish in it.
    }
  });
}

}  // namespace siphon
