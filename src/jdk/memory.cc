// Runtime's memory figures, System.gc, references and String.intern.
#include "base/flags.h"
#include "heap/inspection.h"
#include "jdk/natives.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/cycles.h"
#include "runtime/objects/finalization.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

bool RefersTo(Handle<ReferenceObject> reference, Handle<> object) {
  return reference->LoadAnyReference(offsetof(ReferenceObject, referent)) == Encode(object.get());
}

void Clear(Handle<ReferenceObject> reference) { reference->referent.Store(kNullRef); }

ThrowOr<Value> RefersToNative(Thread& /*self*/, Arguments arguments) {
  return Value(RefersTo(arguments.Reference<ReferenceObject>(0), arguments.Reference(1)));
}

ThrowOr<Value> ClearNative(Thread& /*self*/, Arguments arguments) {
  Clear(arguments.Reference<ReferenceObject>(0));
  return Value();
}

ThrowOr<Value> InternNative(Thread& self, Arguments arguments) {
  const Handle<String> string = arguments.Reference<String>(0);
  if (Ref<String> interned = TryInternString(string.get())) return Value(interned);
  CollectFully(self, "Metadata GC Threshold");
  if (Ref<String> interned = TryInternString(string.get())) return Value(interned);
  return ThrowOutOfMemory(self, Exhausted::kStringTable);
}

constexpr VmNative kReferenceNatives[] = {{"refersTo0", "", RefersToNative},
                                          {"clear0", "", ClearNative}};
constexpr VmNative kStringNatives[] = {{"intern", "", InternNative}};

}  // namespace

void RegisterMemoryNatives() {
  RegisterVmNatives("java/lang/ref/Reference", kReferenceNatives);
  RegisterVmNatives("java/lang/ref/PhantomReference", kReferenceNatives);
  RegisterVmNatives("java/lang/String", kStringNatives);
}

SIPHON_EXPORT void JVM_GC() {
  if (flags.disable_explicit_gc) return;
  Thread& self = *Thread::Current();
  const RunningScope running(self);
  if (flags.explicit_gc_is_concurrent) return RunWholeCycle(self, "System.gc()");
  CollectFully(self, "System.gc()");
}

// These run as Java code does, so that no collection changes the figures under them.
SIPHON_EXPORT jlong JVM_TotalMemory() {
  const RunningScope running(*Thread::Current());
  return static_cast<jlong>(GetHeapUsage().committed);
}

SIPHON_EXPORT jlong JVM_FreeMemory() {
  const RunningScope running(*Thread::Current());
  const PoolUsage usage = GetHeapUsage();
  return static_cast<jlong>(usage.committed - usage.used);
}

SIPHON_EXPORT jlong JVM_MaxMemory() { return static_cast<jlong>(GetHeapUsage().max); }

SIPHON_EXPORT jlong JVM_MaxObjectInspectionAge() { return NanosSinceFullCollection() / 1'000'000; }

SIPHON_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* env) {
  const RunningScope running(ThreadOf(env));
  return NewLocal(ThreadOf(env), TakePendingReferences());
}

SIPHON_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* env) {
  const RunningScope running(ThreadOf(env));
  return HasPendingReferences();
}

SIPHON_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* env) {
  const RunningScope running(ThreadOf(env));
  WaitForPendingReferences(ThreadOf(env));
}

SIPHON_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* env, jobject reference, jobject object) {
  const RunningScope running(ThreadOf(env));
  return RefersTo(HandleOf<ReferenceObject>(reference), HandleOf(object));
}

SIPHON_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, jobject reference,
                                                    jobject object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

SIPHON_EXPORT void JVM_ReferenceClear(JNIEnv* env, jobject reference) {
  const RunningScope running(ThreadOf(env));
  Clear(HandleOf<ReferenceObject>(reference));
}

SIPHON_EXPORT jboolean JVM_IsFinalizationEnabled(JNIEnv* /*env*/) {
  return is_finalization_enabled;
}
// It feeds statistics that Siphon does not keep.
SIPHON_EXPORT void JVM_ReportFinalizationComplete(JNIEnv* /*env*/, jobject /*object*/) {}

SIPHON_EXPORT jobject JVM_InternString(JNIEnv* env, jstring string) {
  if (string == nullptr) return nullptr;
  const RunningScope running(ThreadOf(env));
  return NewLocal(ThreadOf(env), InternString(HandleOf<String>(string).get()));
}

}  // namespace siphon
