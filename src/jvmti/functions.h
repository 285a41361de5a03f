// Writing a JVMTI function, and putting it in the table. Each file has the functions of one group.
//
// A function whose first parameter is a Caller runs in running mode, on an attached thread. One
// that starts with an Environment runs on any thread, in whatever mode that is in. The other
// parameters are the specification's, or types that stand for them and are checked on the way in:
//
//   T&                        a pointer that may not be null
//   Class*, Method*, Field*   a valid jclass, jmethodID or jfieldID
//   Handle<>                  a jobject that is not null
//   ThreadObject              a jthread, where null means the current one
//
// No HandleScope is open, since results are local references of the agent's frame.
#pragma once

#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "jni/entry.h"
#include "jvmti/environment.h"

#define RETURN_IF_ERROR(...)                                                     \
  do {                                                                           \
    if (const jvmtiError failure = (__VA_ARGS__); failure != JVMTI_ERROR_NONE) { \
      return failure;                                                            \
    }                                                                            \
  } while (false)

namespace siphon::jvmti {

inline constexpr jvmtiError kOk = JVMTI_ERROR_NONE;

struct Caller {
  Environment& env;
  Thread& self;
};

struct ThreadObject : Handle<> {};

// These give the error for an argument that is no such thing.
jvmtiError Check(jclass given, Class*& klass);
jvmtiError Check(jmethodID given, Method*& method);
jvmtiError Check(jfieldID given, Field*& field);
jvmtiError Check(jobject given, Handle<>& object);
jvmtiError Check(jthread given, ThreadObject& thread);

namespace entry {

template <typename T>
struct Parameter {
  using Given = T;
  T value;
  jvmtiError Take(T given) { return value = given, kOk; }
  T get() const { return value; }
};
template <typename T>
struct Parameter<T&> {
  using Given = T*;
  T* pointer;
  jvmtiError Take(T* given) {
    return (pointer = given) != nullptr ? kOk : JVMTI_ERROR_NULL_POINTER;
  }
  T& get() const { return *pointer; }
};
template <typename T, typename Raw>
struct Checked {
  using Given = Raw;
  T value;
  jvmtiError Take(Raw given) { return Check(given, value); }
  T get() const { return value; }
};
template <>
struct Parameter<Class*> : Checked<Class*, jclass> {};
template <>
struct Parameter<Method*> : Checked<Method*, jmethodID> {};
template <>
struct Parameter<Field*> : Checked<Field*, jfieldID> {};
template <>
struct Parameter<Handle<>> : Checked<Handle<>, jobject> {};
template <>
struct Parameter<ThreadObject> : Checked<ThreadObject, jthread> {};

// Checks the environment, its phase and its capability, and then runs `body`.
jvmtiError Enter(jvmtiEnv* env, PhaseSet phases, Capability needed,
                 FunctionRef<jvmtiError(Environment&)> body);
jvmtiError Enter(jvmtiEnv* env, PhaseSet phases, Capability needed,
                 FunctionRef<jvmtiError(Caller)> body);

template <auto kFunction, PhaseSet kPhases, Capability kNeeded>
struct Wrapper;
template <typename First, typename... Parameters, jvmtiError (*kFunction)(First, Parameters...),
          PhaseSet kPhases, Capability kNeeded>
struct Wrapper<kFunction, kPhases, kNeeded> {
  static jvmtiError Call(jvmtiEnv* env, typename Parameter<Parameters>::Given... given) {
    const auto body = [&](First first) {
      return [&](Parameter<Parameters>... taken) {
        jvmtiError error = kOk;
        const bool are_valid = (((error = taken.Take(given)) == kOk) && ...);
        return are_valid ? kFunction(first, taken.get()...) : error;
      }(Parameter<Parameters>{}...);
    };
    return Enter(env, kPhases, kNeeded, FunctionRef<jvmtiError(First)>(body));
  }
};

}  // namespace entry

// table.GetTag = Function<GetTag, kStart | kLive, Capability::kTagObjects>;
template <auto kFunction, PhaseSet kPhases = kLive, Capability kNeeded = Capability::kNone>
inline constexpr auto Function = entry::Wrapper<kFunction, kPhases, kNeeded>::Call;

struct Table : jvmtiInterface_1_ {
  // For a function that the oldest jvmti.h lacks, by its number in the specification.
  template <typename Pointer>
  void Set(int number, Pointer function) {
    reinterpret_cast<void**>(this)[number - 1] = reinterpret_cast<void*>(function);
  }
};

// One for all environments, and writable. A function that no group adds is NOT_AVAILABLE.
const jvmtiInterface_1_* FunctionTable();

// A group offers the capabilities that it serves while it adds its functions.
void Offer(std::initializer_list<Capability> capabilities);
// These can be had later only if some environment has taken them in the OnLoad phase.
void OfferAtLoad(std::initializer_list<Capability> capabilities);

void AddBreakpointFunctions(Table& table);
void AddCapabilityFunctions(Table& table);
void AddClassFunctions(Table& table);
void AddCodeFunctions(Table& table);
void AddEventFunctions(Table& table);
void AddFieldWatchFunctions(Table& table);
void AddFrameExitFunctions(Table& table);
void AddGeneralFunctions(Table& table);
void AddHeapIterationFunctions(Table& table);
void AddHeapReferenceFunctions(Table& table);
void AddLocalVariableFunctions(Table& table);
void AddMemberFunctions(Table& table);
void AddModuleFunctions(Table& table);
void AddMonitorFunctions(Table& table);
void AddRawMonitorFunctions(Table& table);
void AddRedefinitionFunctions(Table& table);
void AddSamplingFunctions(Table& table);
void AddSearchFunctions(Table& table);
void AddStackFunctions(Table& table);
void AddSuspensionFunctions(Table& table);
void AddTagFunctions(Table& table);
void AddThreadFunctions(Table& table);
void AddTimerFunctions(Table& table);

// Results, which the agent frees with Deallocate.

jvmtiError GiveBytes(const void* bytes, size_t size, void*& result);
// Nothing is given if the agent passed null for it. A text whose data() is null gives null.
jvmtiError GiveText(std::string_view text, char** result);

template <typename T>
jvmtiError GiveArray(const std::vector<T>& items, jint& count, T*& result) {
  void* copy = nullptr;
  RETURN_IF_ERROR(GiveBytes(items.data(), items.size() * sizeof(T), copy));
  count = static_cast<jint>(items.size());
  result = static_cast<T*>(copy);
  return kOk;
}

// As local references.
jvmtiError GiveObjects(Thread& self, const std::vector<Ref<>>& objects, jint& count,
                       jobject*& result);
jvmtiError GiveClasses(Thread& self, const std::vector<const Class*>& classes, jint& count,
                       jclass*& result);
inline jclass NewLocalClass(Thread& self, const Class* klass) {
  return static_cast<jclass>(NewLocal(self, MirrorOf(klass)));
}
// An older method with the instructions of the current one is not, so an edit that only moves its
// lines leaves a debugger its frames.
bool IsObsoleteToAgents(Method& method);
// An id stands for the current code of a method, or else for code that has become obsolete. So
// pass the method that a frame runs, or CurrentMethod(). Check() gives that method back.
jmethodID IdOf(Method* method);
inline jfieldID IdOf(Field* field) { return reinterpret_cast<jfieldID>(field); }

}  // namespace siphon::jvmti
