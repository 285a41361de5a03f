#include "jvmti/breakpoints.h"

#include <set>

#include "classfile/bytecodes.h"
#include "debugging/control.h"
#include "jvmti/events.h"
#include "runtime/objects/collection.h"
#include "runtime/redefinition/versions.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

struct Breakpoint {
  const Environment* env;
  Method* method;
  int bci;

  auto operator<=>(const Breakpoint&) const = default;
};

void ClearBreakpointsIn(Class* redefined);

// It changes at a safepoint. A breakpoint does not keep its class loaded.
struct Breakpoints final : CollectionClient {
  Breakpoints() {
    AddCollectionClient(this);
    vm_events.class_redefined.Subscribe(ClearBreakpointsIn);
  }
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    std::erase_if(all,
                  [](const Breakpoint& at) { return at.method->version()->owner->is_marked == 0; });
  }

  std::set<Breakpoint> all;
};
constinit Breakpoints* breakpoints = nullptr;

void ClearBreakpointsIn(Class* redefined) {
  std::erase_if(breakpoints->all, [&](const Breakpoint& at) {
    if (at.method->holder == redefined) RemoveMark(*at.method, at.bci, MarkedFor::kEveryCall);
    return at.method->holder == redefined;
  });
}

jvmtiError CheckLocation(const Method& method, jlocation location) {
  if (method.code == nullptr || location >= method.code->length)
    return JVMTI_ERROR_INVALID_LOCATION;
  if (LoadAcquire(method.holder->state) == ClassState::kLoaded)
    return JVMTI_ERROR_CLASS_NOT_PREPARED;
  int bci = 0;
  while (bci < location) bci = Instruction(method.code->bytes(), bci).next_bci();
  return bci == location ? kOk : JVMTI_ERROR_INVALID_LOCATION;
}

// At a safepoint: the method, and the older ones that agents take for it and frames may still run.
std::vector<Method*> WithEquivalents(Method* method) {
  std::vector<Method*> all = {method};
  if (!WasRedefined(method->holder) || IsObsolete(*method)) return all;
  const auto consider = [&](const Class& version) {
    Method& older = version.methods[IndexOf(*method)];
    if (older.state != nullptr && IsObsolete(older) && !IsObsoleteToAgents(older)) {
      all.push_back(&older);
    }
  };
  consider(*method->holder);
  ForEachLoaderData([&](const LoaderData& data) {
    Class* only = data.classes;
    if (only != nullptr && only->Has(Class::kVersion) && DeclaredClass(only) == method->holder) {
      consider(*only);
    }
  });
  return all;
}

jvmtiError SetBreakpoint(Caller caller, Method* method, jlocation location) {
  RETURN_IF_ERROR(CheckLocation(*method, location));
  const auto bci = static_cast<int>(location);
  HandleScope scope(caller.self);
  // A collection may come before the safepoint.
  if (const NarrowRef* holder = method->version()->owner->holder) scope.New(Decode(*holder));
  const SafepointScope safepoint(caller.self, "SetBreakpoint");
  if (breakpoints == nullptr) breakpoints = new Breakpoints();
  if (breakpoints->all.contains({&caller.env, method, bci})) return JVMTI_ERROR_DUPLICATE;
  for (Method* each : WithEquivalents(method)) {
    if (!breakpoints->all.insert({&caller.env, each, bci}).second) continue;
    AddMark(*each, bci, MarkedFor::kEveryCall);
  }
  AbandonCodeOfHeldMethods();
  return kOk;
}

jvmtiError ClearBreakpoint(Caller caller, Method* method, jlocation location) {
  RETURN_IF_ERROR(CheckLocation(*method, location));
  const auto bci = static_cast<int>(location);
  const SafepointScope safepoint(caller.self, "ClearBreakpoint");
  if (breakpoints == nullptr || !breakpoints->all.contains({&caller.env, method, bci})) {
    return JVMTI_ERROR_NOT_FOUND;
  }
  for (Method* each : WithEquivalents(method)) {
    if (breakpoints->all.erase({&caller.env, each, bci}) == 0) continue;
    RemoveMark(*each, bci, MarkedFor::kEveryCall);
  }
  return kOk;
}

}  // namespace

void PostBreakpoint(Thread& self, Method& method, int bci) {
  if (breakpoints == nullptr) return;
  ForEachEnvironment([&](Environment& env) {
    if (!breakpoints->all.contains({&env, &method, bci})) return;
    PostTo(self, env, JVMTI_EVENT_BREAKPOINT, kJni, kThread, &method, jlocation{bci});
  });
}

void DropBreakpoints(const Environment& env) {
  if (breakpoints == nullptr) return;
  std::erase_if(breakpoints->all, [&](const Breakpoint& at) {
    if (at.env == &env) RemoveMark(*at.method, at.bci, MarkedFor::kEveryCall);
    return at.env == &env;
  });
}

void AddBreakpointFunctions(Table& table) {
  Offer({Capability::kBreakpointEvents});
  table.SetBreakpoint = Function<SetBreakpoint, kLive, Capability::kBreakpointEvents>;
  table.ClearBreakpoint = Function<ClearBreakpoint, kLive, Capability::kBreakpointEvents>;
}

}  // namespace siphon::jvmti
