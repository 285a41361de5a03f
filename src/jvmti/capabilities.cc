// The capability functions. Any number of environments may have each capability.
#include <cstring>

#include "codegen/tool_needs.h"
#include "jvmti/events.h"
#include "jvmti/functions.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

constinit CapabilitySet offered = 0;
constinit CapabilitySet offered_at_load = 0;

constexpr CapabilitySet kDefined = SetOf(Capability::kNone) - 1;

CapabilitySet Read(const jvmtiCapabilities& given) {
  CapabilitySet set = 0;
  std::memcpy(&set, &given, sizeof set);
  return set & kDefined;
}

jvmtiError Write(CapabilitySet set, jvmtiCapabilities& result) {
  set &= kDefined;
  result = {};
  std::memcpy(&result, &set, sizeof set);
  return kOk;
}

CapabilitySet Potential(const Environment& env) {
  return offered | env.capabilities | (CurrentPhase() == kOnLoad ? offered_at_load : 0);
}

jvmtiError GetPotentialCapabilities(Environment& env, jvmtiCapabilities& result) {
  return Write(Potential(env), result);
}

jvmtiError GetCapabilities(Environment& env, jvmtiCapabilities& result) {
  return Write(env.capabilities, result);
}

jvmtiError AddCapabilities(Caller caller, const jvmtiCapabilities& given) {
  const CapabilitySet wanted = Read(given);
  const SafepointScope safepoint(caller.self, "AddCapabilities");
  if ((wanted & ~Potential(caller.env)) != 0) return JVMTI_ERROR_NOT_AVAILABLE;
  caller.env.capabilities |= wanted;
  offered |= wanted;
  // To pop a frame is to call it again with its arguments.
  if (caller.env.Has(Capability::kAccessLocalVariables) || caller.env.Has(Capability::kPopFrame)) {
    tool_needs.reads_locals = true;
  }
  UpdateListeners();
  return kOk;
}

jvmtiError RelinquishCapabilities(Caller caller, const jvmtiCapabilities& given) {
  const SafepointScope safepoint(caller.self, "RelinquishCapabilities");
  caller.env.capabilities &= ~Read(given);
  UpdateListeners();
  return kOk;
}

}  // namespace

void Offer(std::initializer_list<Capability> capabilities) {
  for (const Capability capability : capabilities) offered |= SetOf(capability);
}

void OfferAtLoad(std::initializer_list<Capability> capabilities) {
  for (const Capability capability : capabilities) offered_at_load |= SetOf(capability);
}

void AddCapabilityFunctions(Table& table) {
  table.GetPotentialCapabilities = Function<GetPotentialCapabilities, kOnLoad | kLive>;
  table.GetCapabilities = Function<GetCapabilities, kAnyPhase>;
  table.AddCapabilities = Function<AddCapabilities, kOnLoad | kLive>;
  table.RelinquishCapabilities = Function<RelinquishCapabilities, kOnLoad | kLive>;
}

}  // namespace siphon::jvmti
