#include "jni/binding.h"

#include <dlfcn.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "classfile/descriptor.h"
#include "jni/mangling.h"
#include "releases/release.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/strings.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

struct VmNativeTable {
  std::string_view class_name;
  std::span<const VmNative> natives;
};
constinit VmNativeTable vm_tables[96];
size_t vm_table_count = 0;

constinit VmFunction rebindable = nullptr;
constinit const void* jni_form_of_rebindable = nullptr;

void* boot_library = nullptr;
constinit const std::vector<std::string>* native_prefixes = nullptr;

struct AgentLibrary {
  void* handle;
  const AgentLibrary* next;
};
constinit const AgentLibrary* agent_libraries = nullptr;

// No library stands behind these, so their `registerNatives` has nothing left to do.
constexpr std::string_view kVmSuppliedClasses[] = {"java/lang/invoke/MethodHandleNatives",
                                                   "jdk/internal/invoke/NativeEntryPoint",
                                                   "jdk/internal/misc/ScopedMemoryAccess",
                                                   "jdk/internal/misc/Unsafe",
                                                   "jdk/internal/perf/Perf",
                                                   "jdk/internal/vm/vector/VectorSupport"};

bool IsBootMethod(const Method& method) { return method.holder->loader() == BootLoaderData(); }

bool IsFloating(BasicType type) { return type == BasicType::kFloat || type == BasicType::kDouble; }

JniBinding* NewJniBinding(const Method& method) {
  auto* binding = method.version()->owner->arena.New<JniBinding>(method.argument_slots *
                                                                 sizeof(NativeArgument));
  binding->loads_library = IsBootMethod(method) && method.name->view() == "load" &&
                           method.holder->name->view() == "jdk/internal/loader/NativeLibraries";
  NativeWordLayout layout;
  binding->env_word = layout.Next(false);
  binding->receiver_word = layout.Next(false);
  int slot = method.is_static() ? 0 : 1;
  for (ParameterReader parameters(method.descriptor->view()); !parameters.done();) {
    const BasicType type = parameters.NextType();
    slot += SlotCount(type);  // A long or a double lies in the last of its slots.
    ++binding->argument_count;
    binding->arguments().back() = {static_cast<uint8_t>(slot - 1), type,
                                   layout.Next(IsFloating(type))};
  }
  binding->word_count = layout.word_count();
  binding->result_word = NativeWordLayout().Next(IsFloating(method.result_type));
  return binding;
}

bool HasJniBinding(Method& method) {
  return static_cast<intptr_t>(LoadAcquire(NativeBinding(method))) < 0;
}

void BindToJniFunction(Method& method, const void* function) {
  uintptr_t& word = NativeBinding(method);
  if (HasJniBinding(method)) {
    StoreRelease(reinterpret_cast<JniBinding*>(-LoadAcquire(word))->function, function);
  } else if (function != nullptr) {
    JniBinding* binding = NewJniBinding(method);
    binding->function = function;
    StoreRelease(word, -reinterpret_cast<uintptr_t>(binding));
  }
}

ThrowOr<Value> FindInLoadersLibraries(Thread& self, const Method& method,
                                      const std::string& symbol) {
  const Handle<> text = NewHandle(self, TRY(NewString(self, symbol)));
  const LoaderData* loader = method.holder->loader();
  if (!LinkedRelease().checks_native_binding) {
    return CallStatic(self, CoreClass::kClassLoader, "findNative",
                      "(Ljava/lang/ClassLoader;Ljava/lang/String;)J", {LoaderOf(loader), text});
  }
  Ref<String> name = TRY(NewString(self, method.name->view()));
  return CallStatic(
      self, CoreClass::kClassLoader, "findNative",
      "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
      {LoaderOf(loader), MirrorOf(method.holder), text, name});
}

// Null on a miss.
ThrowOr<const void*> FindExportedFunction(Thread& self, const Method& method) {
  const std::string short_name = ShortJniName(method.holder->name->view(), method.name->view());
  const std::string long_name = short_name + JniOverloadSuffix(method.descriptor->view());
  if (IsBootMethod(method)) {
    for (const std::string* name : {&short_name, &long_name}) {
      if (const void* function = dlsym(boot_library, name->c_str())) return function;
    }
  }
  for (const std::string* name : {&short_name, &long_name}) {
    const Value address = TRY(FindInLoadersLibraries(self, method, *name));
    if (address.bits != 0) return reinterpret_cast<const void*>(address.bits);
  }
  for (const AgentLibrary* next = LoadAcquire(agent_libraries); next != nullptr;
       next = next->next) {
    for (const std::string* name : {&short_name, &long_name}) {
      if (const void* function = dlsym(next->handle, name->c_str())) return function;
    }
  }
  return nullptr;
}

// The method whose name a native one had before agents wrapped it, or null.
const Method* FindWrapper(const Method& method) {
  if (native_prefixes == nullptr) return nullptr;
  std::string_view name = method.name->view();
  for (auto prefix = native_prefixes->rbegin(); prefix != native_prefixes->rend(); ++prefix) {
    SkipPrefix(name, *prefix);
  }
  const Method* wrapper = method.holder->FindDeclaredMethod(name, method.descriptor->view());
  return wrapper != nullptr && !wrapper->Is(kAccNative) ? wrapper : nullptr;
}

Method* FindPrefixed(const Method& wrapper, std::span<const std::string> prefixes) {
  for (; !prefixes.empty(); prefixes = prefixes.subspan(1)) {
    Method* inner = wrapper.holder->FindDeclaredMethod(prefixes[0] + wrapper.name->c_str(),
                                                       wrapper.descriptor->view());
    if (inner != nullptr && !inner->Is(kAccNative))
      inner = FindPrefixed(*inner, prefixes.subspan(1));
    if (inner != nullptr) return inner;
  }
  return nullptr;
}

}  // namespace

VmFunction FindVmNative(const Method& method) {
  if (!IsBootMethod(method)) return nullptr;
  const std::string_view class_name = method.holder->name->view();
  for (const VmNativeTable& table : std::span(vm_tables, LoadAcquire(vm_table_count))) {
    // A table without a class is for methods that the VM has added to several.
    if (table.class_name != class_name && !table.class_name.empty()) continue;
    for (const VmNative& native : table.natives) {
      if (method.name->view() != native.name) continue;
      if (*native.descriptor == '\0' || method.descriptor->view() == native.descriptor) {
        return native.function;
      }
    }
  }
  if (method.name->view() == "registerNatives" &&
      std::count(std::begin(kVmSuppliedClasses), std::end(kVmSuppliedClasses), class_name) != 0) {
    return [](Thread&, Arguments) -> ThrowOr<Value> { return Value(); };
  }
  return nullptr;
}

void SetNativePrefixes(std::vector<std::string> prefixes) {
  delete native_prefixes;
  native_prefixes = prefixes.empty() ? nullptr : new std::vector(std::move(prefixes));
}

Method* FindWrappedNative(Method& wrapper) {
  return native_prefixes != nullptr ? FindPrefixed(wrapper, *native_prefixes) : nullptr;
}

void RegisterVmNatives(std::string_view class_name, std::span<const VmNative> natives) {
  CHECK(vm_table_count < std::size(vm_tables));
  vm_tables[vm_table_count] = {class_name, natives};
  StoreRelease(vm_table_count, vm_table_count + 1);
}

void SearchAgentLibrary(void* handle) {
  auto* library = new AgentLibrary{handle, LoadAcquire(agent_libraries)};
  while (!CompareAndSwap<const AgentLibrary*>(agent_libraries, library->next, library)) {
  }
}

std::string LoadBootNativeLibrary(const std::string& java_home) {
  boot_library = dlopen((java_home + "/lib/libjava.so").c_str(), RTLD_LAZY);
  return boot_library == nullptr ? dlerror() : "";
}

ThrowOr<void> BindNativeMethod(Thread& self, Method& method) {
  const Method* wrapper = FindWrapper(method);
  if (const VmFunction function = FindVmNative(wrapper != nullptr ? *wrapper : method)) {
    uintptr_t unbound = 0;
    CompareAndSwap(NativeBinding(method), unbound, reinterpret_cast<uintptr_t>(function));
    return {};
  }
  const void* function = TRY(FindExportedFunction(self, method));
  if (function == nullptr && wrapper != nullptr)
    function = TRY(FindExportedFunction(self, *wrapper));
  if (function == nullptr) {
    return self.Throw(CoreClass::kUnsatisfiedLinkError, "'{}'",
                      SourceMethodName(method.holder->name->view(), method.name->view(),
                                       method.descriptor->view()));
  }
  LOG(kJniResolve, kDebug, "[Dynamic-linking native method {}.{} ... JNI]",
      method.holder->ExternalName(), method.name->view());
  vm_events.native_binding.Post(self, method, function);
  BindToJniFunction(method, function);
  return {};
}

void UnbindNativeMethod(Method& method) {
  if (static_cast<intptr_t>(std::exchange(NativeBinding(method), 0)) < 0) UpdateEntry(method);
}

void SetJniFunction(Method& method, const void* function) {
  const Method* wrapper = FindWrapper(method);
  const VmFunction own = FindVmNative(wrapper != nullptr ? *wrapper : method);
  if (own == nullptr) return BindToJniFunction(method, function);
  if (own != rebindable) return;
  if (function == nullptr) function = jni_form_of_rebindable;
  if (function != jni_form_of_rebindable || HasJniBinding(method))
    BindToJniFunction(method, function);
}

void AllowRebinding(VmFunction native, const void* jni_form) {
  rebindable = native;
  jni_form_of_rebindable = jni_form;
}

}  // namespace siphon
