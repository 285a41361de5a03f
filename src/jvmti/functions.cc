#include "jvmti/functions.h"

#include <cstdlib>
#include <cstring>

#include "runtime/redefinition/equivalence.h"
#include "runtime/redefinition/versions.h"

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

template <typename T>
bool IsReadable(const T* metadata) {
  const auto address = reinterpret_cast<uintptr_t>(metadata);
  return address % alignof(T) == 0 && IsReadableMetadata(address) &&
         IsReadableMetadata(address + sizeof(T) - 1);
}

bool IsClass(const Class* klass) {
  return IsReadable(klass) && klass->display[0] == ClassOf(CoreClass::kObject) &&
         IsReadable(klass->details.get()) && IsReadable(klass->owner.get());
}

template <typename Member>
bool IsAmong(const Member* member, Array32<Member> members) {
  const size_t offset = size_t{Address32(member)} - Address32(members.begin());
  return offset % sizeof(Member) == 0 && offset / sizeof(Member) < members.size();
}

bool IsListed(const Field* field) { return IsAmong(field, field->holder->fields); }
bool IsListed(const Method* method) {
  return IsClass(method->version()) && IsAmong(method, method->version()->methods);
}

// Profilers keep ids for longer than their classes live, and by then anything may lie there.
template <typename Member>
Member* MemberOfId(void* id) {
  auto* member = static_cast<Member*>(id);
  const bool is_member = IsReadable(member) && IsClass(member->holder) &&
                         !member->holder->is_absent && !member->holder->is_dead() &&
                         IsListed(member);
  return is_member ? member : nullptr;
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
  const bool names_own_code = (id & kObsoleteBit) != 0 || method->Has(Method::kOfVersion);
  if (!names_own_code || !IsObsoleteToAgents(*method)) method = &CurrentMethod(*method);
  return kOk;
}

bool IsObsoleteToAgents(Method& method) {
  return IsObsolete(method) && !HaveSameInstructions(method, CurrentMethod(method));
}

jmethodID IdOf(Method* method) {
  if (method == nullptr) return nullptr;
  if (!IsObsoleteToAgents(*method)) return reinterpret_cast<jmethodID>(&DeclaredMethod(*method));
  const uintptr_t bit = method->Has(Method::kOfVersion) ? 0 : kObsoleteBit;
  return reinterpret_cast<jmethodID>(Address32(method) | bit);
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
