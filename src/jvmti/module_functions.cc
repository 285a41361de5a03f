// The module functions. The library makes each change, and tells the VM.
#include "jni/functions.h"
#include "jvmti/functions.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"

namespace siphon::jvmti {
namespace {

jvmtiError CheckModule(jobject given) {
  if (given == nullptr) return JVMTI_ERROR_NULL_POINTER;
  Ref<> module = HandleOf(given).get();
  const bool is_module = module != nullptr && module->IsInstanceOf(ClassOf(CoreClass::kModule));
  return is_module ? kOk : JVMTI_ERROR_INVALID_MODULE;
}

jvmtiError CheckService(jclass given) {
  Class* klass = nullptr;
  RETURN_IF_ERROR(Check(given, klass));
  return klass->is_primitive() ? JVMTI_ERROR_INVALID_CLASS : kOk;
}

jvmtiError GetAllModules(Caller caller, jint& count, jobject*& result) {
  std::vector<Ref<>> modules;
  const auto add = [&](const Module* module) {
    if (Ref<> object = module != nullptr ? ModuleObject(module) : nullptr)
      modules.push_back(object);
  };
  ForEachLoaderData([&](const LoaderData& data) {
    if (data.loader != &data || data.tables == nullptr) return;
    add(data.tables->unnamed_module);
    data.tables->modules.ForEachValue([&](uint32_t module) { add(FromAddress32<Module>(module)); });
  });
  return GiveObjects(caller.self, modules, count, result);
}

jvmtiError GetNamedModule(Caller caller, jobject given, const char& name, jobject& result) {
  Ref<> loader = HandleOf(given).get();
  if (loader != nullptr && !loader->IsInstanceOf(ClassOf(CoreClass::kClassLoader))) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  const Package* package = FindPackage(DataOfLoader(loader), &name);
  const bool is_named = package != nullptr && package->module->is_named();
  result = is_named ? NewLocal(caller.self, ModuleObject(package->module)) : nullptr;
  return kOk;
}

// `package`, unless it is null, is passed after the first object.
jvmtiError Change(Thread& self, std::string_view method, std::string_view parameters,
                  std::initializer_list<jobject> objects, const char* package = nullptr) {
  const HandleScope scope(self);
  const SetAsideException set_aside(self);
  const auto call = [&]() -> ThrowOr<Value> {
    Class* modules = TRY(LoadBootClass(self, "jdk/internal/module/Modules"));
    const std::string type = fmt::format("(Ljava/lang/Module;{})V", parameters);
    const auto object = [&](size_t i) { return HandleOf(objects.begin()[i]); };
    if (package != nullptr) {
      Ref<String> name = TRY(NewString(self, package));
      return CallStatic(self, modules, method, type, {object(0), name, object(1)});
    }
    if (objects.size() == 2) return CallStatic(self, modules, method, type, {object(0), object(1)});
    return CallStatic(self, modules, method, type, {object(0), object(1), object(2)});
  };
  if (HandleOf(*objects.begin())->GetReference(core.offsets.module_name) == nullptr) return kOk;
  if (!call().threw()) return kOk;
  const bool is_refused = IsPending(self, CoreClass::kIllegalArgumentException);
  self.TakeException();
  return is_refused ? JVMTI_ERROR_ILLEGAL_ARGUMENT : JVMTI_ERROR_INTERNAL;
}

jvmtiError AddModuleReads(Caller caller, jobject module, jobject other) {
  RETURN_IF_ERROR(CheckModule(module));
  RETURN_IF_ERROR(CheckModule(other));
  return Change(caller.self, "addReads", "Ljava/lang/Module;", {module, other});
}

template <bool kOpens>
jvmtiError AddModuleExports(Caller caller, jobject module, const char& package, jobject other) {
  RETURN_IF_ERROR(CheckModule(module));
  RETURN_IF_ERROR(CheckModule(other));
  return Change(caller.self, kOpens ? "addOpens" : "addExports",
                "Ljava/lang/String;Ljava/lang/Module;", {module, other}, &package);
}

jvmtiError AddModuleUses(Caller caller, jobject module, jclass service) {
  RETURN_IF_ERROR(CheckModule(module));
  RETURN_IF_ERROR(CheckService(service));
  return Change(caller.self, "addUses", "Ljava/lang/Class;", {module, service});
}

jvmtiError AddModuleProvides(Caller caller, jobject module, jclass service, jclass provider) {
  RETURN_IF_ERROR(CheckModule(module));
  RETURN_IF_ERROR(CheckService(service));
  RETURN_IF_ERROR(CheckService(provider));
  return Change(caller.self, "addProvides", "Ljava/lang/Class;Ljava/lang/Class;",
                {module, service, provider});
}

jvmtiError IsModifiableModule(Caller /*caller*/, jobject module, jboolean& result) {
  result = JNI_TRUE;
  return CheckModule(module);
}

}  // namespace

void AddModuleFunctions(Table& table) {
  table.GetAllModules = Function<GetAllModules>;
  table.GetNamedModule = Function<GetNamedModule>;
  table.AddModuleReads = Function<AddModuleReads>;
  table.AddModuleExports = Function<AddModuleExports<false>>;
  table.AddModuleOpens = Function<AddModuleExports<true>>;
  table.AddModuleUses = Function<AddModuleUses>;
  table.AddModuleProvides = Function<AddModuleProvides>;
  table.IsModifiableModule = Function<IsModifiableModule>;
}

}  // namespace siphon::jvmti
