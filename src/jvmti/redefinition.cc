// ClassFileLoadHook, and the functions that redefine classes.
#include "runtime/redefinition/redefinition.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "jni/binding.h"
#include "jni/functions.h"
#include "jvmti/events.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/redefinition/load_hooks.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

constexpr Event kLoadHook = JVMTI_EVENT_CLASS_FILE_LOAD_HOOK;

jvmtiError ErrorOf(Refusal refusal) {
  switch (refusal) {
    case Refusal::kNone:
      return kOk;
    case Refusal::kUnmodifiable:
      return JVMTI_ERROR_UNMODIFIABLE_CLASS;
    case Refusal::kErroneous:
      return JVMTI_ERROR_INVALID_CLASS;
    case Refusal::kOutOfMemory:
      return JVMTI_ERROR_OUT_OF_MEMORY;
    case Refusal::kPoolIsFull:
      return JVMTI_ERROR_INTERNAL;
    case Refusal::kMalformed:
      return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case Refusal::kUnsupportedVersion:
      return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case Refusal::kFailsVerification:
      return JVMTI_ERROR_FAILS_VERIFICATION;
    case Refusal::kNameChanged:
      return JVMTI_ERROR_NAMES_DONT_MATCH;
    case Refusal::kHierarchyChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case Refusal::kClassModifiersChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case Refusal::kClassAttributeChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case Refusal::kFieldsChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case Refusal::kMethodAdded:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case Refusal::kMethodDeleted:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case Refusal::kMethodModifiersChanged:
      return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
  }
  UNREACHABLE();
}

// Null if the class's name or package is not known yet.
Module* ModuleOfFile(const Transformation& file) {
  if (file.name == nullptr) return nullptr;
  const Package* package =
      FindPackage(DataOfLoader(file.loader.get()), PackageNameOf(file.name->view()));
  return package != nullptr ? package->module.get() : nullptr;
}

// Changed code may call the agent's classes, which lie on the boot or the system class path.
void LetModuleReadAgents(Thread& self, Module* module) {
  if (module == nullptr || !module->is_named() || LoadAcquire(module->was_transformed)) return;
  if (Module* unnamed = BootLoaderData()->tables->unnamed_module) AddReads(module, unnamed);
  // The library's own classes may be transformed as it makes the change.
  static constinit thread_local const Module* changing = nullptr;
  if (CurrentPhase() != kLive || changing == module) return;
  const Module* outer = std::exchange(changing, module);
  const HandleScope scope(self);
  const SetAsideException set_aside(self);
  const auto change = [&]() -> ThrowOr<Value> {
    Class* modules = TRY(LoadBootClass(self, "jdk/internal/module/Modules"));
    return CallStatic(self, modules, "transformedByAgent", "(Ljava/lang/Module;)V",
                      {ModuleObject(module)});
  };
  if (change().threw()) {
    self.TakeException();
  } else {
    StoreRelease(module->was_transformed, true);
  }
  changing = outer;
}

void ShowFile(Thread& self, Environment& env, Transformation& file) {
  const bool is_early = env.phase() == kPrimordial;
  if (is_early && !env.Has(Capability::kEarlyClassHookEvents)) return;
  jint new_size = 0;
  unsigned char* new_bytes = nullptr;
  const auto post = [&](auto jni) {
    PostTo(self, env, kLoadHook, jni, file.redefined, file.loader,
           file.name != nullptr ? file.name->c_str() : nullptr, file.protection_domain,
           static_cast<jint>(file.bytes().size()), file.bytes().data(), &new_size, &new_bytes);
  };
  is_early ? post(static_cast<JNIEnv*>(nullptr)) : post(kJni);
  if (new_bytes == nullptr) return;
  file.Replace({new_bytes, static_cast<size_t>(std::max(new_size, 0))});
  std::free(new_bytes);
  if (!is_early) LetModuleReadAgents(self, ModuleOfFile(file));
}

template <bool kRetransforms>
void OnClassFile(Thread& self, Transformation& file) {
  ForEachEnvironment([&](Environment& env) {
    if (env.Has(Capability::kRetransformClasses) == kRetransforms) ShowFile(self, env, file);
  });
}

jvmtiError Redefine(Caller caller, jint count, const jvmtiClassDefinition& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Redefinition> redefinitions;
  for (const jvmtiClassDefinition& given : std::span(&first, count)) {
    Class* klass = nullptr;
    RETURN_IF_ERROR(Check(given.klass, klass));
    if (given.class_byte_count <= 0) return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    if (given.class_bytes == nullptr) return JVMTI_ERROR_NULL_POINTER;
    redefinitions.push_back({klass, {given.class_bytes, size_t(given.class_byte_count)}});
  }
  const HandleScope scope(caller.self);
  const SetAsideException set_aside(caller.self);
  return ErrorOf(RedefineClasses(caller.self, redefinitions));
}

jvmtiError Retransform(Caller caller, jint count, const jclass& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<Class*> classes;
  for (const jclass given : std::span(&first, count)) {
    RETURN_IF_ERROR(Check(given, classes.emplace_back()));
  }
  const HandleScope scope(caller.self);
  const SetAsideException set_aside(caller.self);
  return ErrorOf(RetransformClasses(caller.self, classes));
}

jvmtiError IsModifiableClass(Caller /*caller*/, Class* klass, jboolean& result) {
  result = IsModifiable(klass);
  return kOk;
}

jvmtiError IsMethodObsolete(Caller /*caller*/, Method* method, jboolean& result) {
  result = IsObsoleteToAgents(*method);
  return kOk;
}

jvmtiError SetPrefixes(Caller caller, std::span<const char* const> prefixes) {
  if (std::ranges::count(prefixes, nullptr) != 0) return JVMTI_ERROR_NULL_POINTER;
  const SafepointScope safepoint(caller.self, "SetNativeMethodPrefixes");
  caller.env.native_prefixes.assign(prefixes.begin(), prefixes.end());
  UpdateRedefinitionListeners();
  return kOk;
}

jvmtiError SetNativeMethodPrefix(Caller caller, const char* prefix) {
  return SetPrefixes(caller, {&prefix, prefix != nullptr ? size_t{1} : 0});
}

jvmtiError SetNativeMethodPrefixes(Caller caller, jint count, char*& first) {
  return count < 0 ? JVMTI_ERROR_ILLEGAL_ARGUMENT : SetPrefixes(caller, {&first, size_t(count)});
}

}  // namespace

void UpdateRedefinitionListeners() {
  bool has_hook[2] = {};  // By whether the environment retransforms.
  std::vector<std::string> prefixes;
  ForEachEnvironment([&](const Environment& env) {
    has_hook[env.Has(Capability::kRetransformClasses) ? 1 : 0] |= IsWanted({kLoadHook});
    prefixes.insert(prefixes.end(), env.native_prefixes.begin(), env.native_prefixes.end());
  });
  Listen(load_hooks.once, OnClassFile<false>, has_hook[0]);
  Listen(load_hooks.each_time, OnClassFile<true>, has_hook[1]);
  SetNativePrefixes(std::move(prefixes));
}

void AddRedefinitionFunctions(Table& table) {
  using enum Capability;
  Offer({kRedefineClasses, kRedefineAnyClass, kRetransformClasses, kRetransformAnyClass,
         kAllClassHookEvents, kSetNativeMethodPrefix});
  OfferAtLoad({kEarlyClassHookEvents});
  table.RedefineClasses = Function<Redefine, kLive, kRedefineClasses>;
  table.RetransformClasses = Function<Retransform, kLive, kRetransformClasses>;
  table.IsModifiableClass = Function<IsModifiableClass, kStart | kLive>;
  table.IsMethodObsolete = Function<IsMethodObsolete, kStart | kLive>;
  table.SetNativeMethodPrefix = Function<SetNativeMethodPrefix, kAnyPhase, kSetNativeMethodPrefix>;
  table.SetNativeMethodPrefixes =
      Function<SetNativeMethodPrefixes, kAnyPhase, kSetNativeMethodPrefix>;
}

}  // namespace siphon::jvmti
