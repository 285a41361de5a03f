#include "jvmti/environment.h"

#include "jvmti/functions.h"
#include "releases/release.h"

namespace siphon::jvmti {
namespace {

constinit Environment* first_environment = nullptr;
constinit Phase current_phase = kPrimordial;
constinit bool is_early_start = false;

bool IsSupported(jint version) {
  const int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  const int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  if (major == 1) return minor <= 2;
  // From 13 on, each release of Java has a version of its own.
  const bool exists = major == 9 || major == 11 || major >= 13;
  return exists && major <= LinkedRelease().feature && minor == 0;
}

}  // namespace

Phase Environment::phase() const {
  const Phase phase = CurrentPhase();
  const bool is_too_early = LoadAcquire(is_early_start) && !Has(Capability::kEarlyVmStart);
  return phase == kStart && is_too_early ? kPrimordial : phase;
}

bool IsInterfaceVersion(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

jint InterfaceVersion() {
  return JVMTI_VERSION_INTERFACE_JVMTI | LinkedRelease().feature << JVMTI_VERSION_SHIFT_MAJOR;
}

jint NewEnvironment(jint version, void** result) {
  if (!IsSupported(version)) return JNI_EVERSION;
  const Phase phase = CurrentPhase();
  if (phase != kOnLoad && (phase != kLive || Thread::Current() == nullptr)) return JNI_EDETACHED;
  auto* env = new Environment();
  env->functions = FunctionTable();
  env->version = version;
  Environment** link = &first_environment;
  for (Environment* found = nullptr; !CompareAndSwap(*link, found, env); found = nullptr) {
    link = &found->next;
  }
  *result = static_cast<jvmtiEnv*>(env);
  return JNI_OK;
}

Environment* FirstEnvironment() { return LoadAcquire(first_environment); }

bool AnyEnvironmentHas(Capability capability) {
  bool found = false;
  ForEachEnvironment([&](const Environment& env) { found |= env.Has(capability); });
  return found;
}

Phase CurrentPhase() { return LoadAcquire(current_phase); }

void EnterPhase(Phase phase, bool is_early) {
  StoreRelease(is_early_start, is_early);
  StoreRelease(current_phase, phase);
}

}  // namespace siphon::jvmti
