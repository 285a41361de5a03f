#include "jvmti/functions.h"
#include "runtime/redefinition/versions.h"

#include <cstdlib>
#include <cstring>

namespace siphon::jvmti {
namespace {

// In the id of a declared method's own code, once that is obsolete.
constexpr uintptr_t kObsoleteBit = 1;

jvmtiError NotAvailable(jvmtiEnv* /*env*/) { return JVMTI_ERROR_NOT_AVAILABLE; }

Table* NewTable() {
  auto* table = new Table();
  for (const auto add :
       {AddBreakpointFunctions,    AddCapabilityFunctions,    AddClassFunctions,
        AddCodeFunctions,          AddEventFunctions,         AddFieldWatchFunctions,
        AddFrameExitFunctions,     AddGeneralFunctions,       AddHeapIterationFunctions,
        AddHeapReferenceFunctions, AddLocalVariableFunctions, AddMemberFunctions,
        AddModuleFunctions,        AddMonitorFunctions,       AddRawMonitorFunctions,
        AddRedefinitionFunctions,  AddSamplingFunctions,      AddSearchFunctions,
        AddStackFunctions,         AddSuspensionFunctions,    AddTagFunctions,
        AddThreadFunctions,        AddTimerFunctions}) {
    add(*table);
  }
  for (void*& slot : std::span(reinterpret_cast<void**>(table), sizeof *table / sizeof(void*))) {
    if (slot == nullptr) slot = reinterpret_cast<void*>(NotAvailable);
  }
  return table;
}

// The memory of a class that has been unloaded reads as zeros, until it is used again.
template <typename Member>
Member* MemberOfId(void* id) {
  const auto address = reinterpret_cast<uintptr_t>(id);
  if (address % alignof(Member) != 0 || address > UINT32_MAX || !IsInMetaspace(address)) {
    return nullptr;
  }
  auto* member = static_cast<Member*>(id);
  const Class* holder = member->holder;
  return IsInMetaspace(Address32(holder)) && !holder->is_absent ? member : nullptr;
}

bool IsInstance(Handle<> object, CoreClass type) {
  return !object.is_null() && object->IsInstanceOf(ClassOf(type));
}

}  // namespace

const jvmtiInterface_1_* FunctionTable() {
  static Table* const table = NewTable();
  return table;
}

jvmtiError entry::Enter(jvmtiEnv* env, PhaseSet phases, Capability needed,
                        FunctionRef<jvmtiError(Environment&)> body) {
  auto* known = static_cast<Environment*>(env);
  if (known == nullptr || !known->is_valid()) return JVMTI_ERROR_INVALID_ENVIRONMENT;
  if ((known->phase() & phases) == 0) return JVMTI_ERROR_WRONG_PHASE;
  return known->Has(needed) ? body(*known) : JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
}

jvmtiError entry::Enter(jvmtiEnv* env, PhaseSet phases, Capability needed,
                        FunctionRef<jvmtiError(Caller)> body) {
  const auto attached = [&](Environment& known) {
    Thread* self = Thread::Current();
    if (self == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
    // The callbacks of a collection and of a walk of the heap come in running mode.
    if (self->mode == ThreadMode::kRunning) return body({known, *self});
    const JavaFloatingPointScope arithmetic;
    const RunningScope running(*self);
    return body({known, *self});
  };
  return Enter(env, phases, needed, FunctionRef<jvmtiError(Environment&)>(attached));
}

jvmtiError Check(jclass given, Class*& klass) {
  if (!IsInstance(HandleOf(given), CoreClass::kClass)) return JVMTI_ERROR_INVALID_CLASS;
  klass = DescribedClass(given);
  return kOk;
}

jvmtiError Check(jmethodID given, Method*& method) {
  const auto id = reinterpret_cast<uintptr_t>(given);
  method = MemberOfId<Method>(reinterpret_cast<void*>(id & ~kObsoleteBit));
  if (method == nullptr) return JVMTI_ERROR_INVALID_METHODID;
  if ((id & kObsoleteBit) == 0 && method->Has(Method::kReplaced)) method = &CurrentMethod(*method);
  return kOk;
}

jmethodID IdOf(Method* method) {
  if (method == nullptr) return nullptr;
  if (method->Has(Method::kReplaced)) {
    return reinterpret_cast<jmethodID>(Address32(method) | kObsoleteBit);
  }
  return reinterpret_cast<jmethodID>(IsObsolete(*method) ? method : &DeclaredMethod(*method));
}

jvmtiError Check(jfieldID given, Field*& field) {
  field = MemberOfId<Field>(given);
  return field != nullptr ? kOk : JVMTI_ERROR_INVALID_FIELDID;
}

jvmtiError Check(jobject given, Handle<>& object) {
  object = HandleOf(given);
  return object.is_null() ? JVMTI_ERROR_INVALID_OBJECT : kOk;
}

jvmtiError Check(jthread given, ThreadObject& thread) {
  thread = {given != nullptr ? HandleOf(given) : Handle<>(&Thread::Current()->current_thread)};
  return IsInstance(thread, CoreClass::kThread) ? kOk : JVMTI_ERROR_INVALID_THREAD;
}

jvmtiError GiveBytes(const void* bytes, size_t size, void*& result) {
  result = nullptr;
  if (size == 0) return kOk;
  result = std::malloc(size);
  if (result == nullptr) return JVMTI_ERROR_OUT_OF_MEMORY;
  std::memcpy(result, bytes, size);
  return kOk;
}

jvmtiError GiveText(std::string_view text, char** result) {
  if (result == nullptr) return kOk;
  *result = nullptr;
  if (text.data() == nullptr) return kOk;
  *result = strndup(text.data(), text.size());
  return *result != nullptr ? kOk : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError GiveObjects(Thread& self, const std::vector<Ref<>>& objects, jint& count,
                       jobject*& result) {
  if (LocalFrame::Room(self) < std::ssize(objects)) return JVMTI_ERROR_OUT_OF_MEMORY;
  std::vector<jobject> references;
  references.reserve(objects.size());
  for (Ref<> object : objects) references.push_back(NewLocal(self, object));
  return GiveArray(references, count, result);
}

jvmtiError GiveClasses(Thread& self, const std::vector<const Class*>& classes, jint& count,
                       jclass*& result) {
  std::vector<Ref<>> mirrors;
  mirrors.reserve(classes.size());
  for (const Class* klass : classes) mirrors.push_back(MirrorOf(klass));
  jobject* references = nullptr;
  RETURN_IF_ERROR(GiveObjects(self, mirrors, count, references));
  result = reinterpret_cast<jclass*>(references);
  return kOk;
}

}  // namespace siphon::jvmti
