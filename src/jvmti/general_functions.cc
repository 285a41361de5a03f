// Memory, system properties, the environment itself, and the JNI's table.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/log_options.h"
#include "base/text.h"
#include "jdk/boot.h"
#include "jvmti/breakpoints.h"
#include "jvmti/events.h"
#include "jvmti/field_watches.h"
#include "jvmti/tags.h"
#include "releases/release.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

jvmtiError Allocate(Environment& /*env*/, jlong size, unsigned char*& result) {
  if (size < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  result = size != 0 ? static_cast<unsigned char*>(std::malloc(size)) : nullptr;
  return result != nullptr || size == 0 ? kOk : JVMTI_ERROR_OUT_OF_MEMORY;
}

jvmtiError Deallocate(Environment& /*env*/, unsigned char* memory) {
  std::free(memory);
  return kOk;
}

jvmtiError GetPhase(Environment& env, jvmtiPhase& result) {
  constexpr jvmtiPhase kByBit[] = {JVMTI_PHASE_ONLOAD, JVMTI_PHASE_PRIMORDIAL, JVMTI_PHASE_START,
                                   JVMTI_PHASE_LIVE, JVMTI_PHASE_DEAD};
  result = kByBit[std::countr_zero(unsigned{env.phase()})];
  return kOk;
}

jvmtiError DisposeEnvironment(Caller caller) {
  const SafepointScope safepoint(caller.self, "DisposeEnvironment");
  DisableAllEvents(caller.env);
  DropBreakpoints(caller.env);
  DropFieldWatches(caller.env);
  DropTags(caller.env);
  StoreRelease(caller.env.magic, 0U);
  UpdateListeners();
  return kOk;
}

jvmtiError SetEnvironmentLocalStorage(Environment& env, const void* data) {
  StoreRelease(env.storage, data);
  return kOk;
}

jvmtiError GetEnvironmentLocalStorage(Environment& env, void*& result) {
  result = const_cast<void*>(LoadAcquire(env.storage));
  return kOk;
}

jvmtiError GetVersionNumber(Environment& /*env*/, jint& result) {
  result = InterfaceVersion();
  return kOk;
}

jvmtiError GetJLocationFormat(Environment& /*env*/, jvmtiJlocationFormat& result) {
  result = JVMTI_JLOCATION_JVMBCI;
  return kOk;
}

jvmtiError GetErrorName(Environment& /*env*/, jvmtiError error, char*& result) {
  // Each run of numbers, by its first.
  static constexpr struct {
    int first;
    std::string_view names;
  } kRuns[] = {
      {0, "NONE"},
      {10,
       "INVALID_THREAD INVALID_THREAD_GROUP INVALID_PRIORITY THREAD_NOT_SUSPENDED THREAD_SUSPENDED "
       "THREAD_NOT_ALIVE"},
      {20,
       "INVALID_OBJECT INVALID_CLASS CLASS_NOT_PREPARED INVALID_METHODID INVALID_LOCATION "
       "INVALID_FIELDID INVALID_MODULE"},
      {31, "NO_MORE_FRAMES OPAQUE_FRAME"},
      {34, "TYPE_MISMATCH INVALID_SLOT"},
      {40, "DUPLICATE NOT_FOUND"},
      {50, "INVALID_MONITOR NOT_MONITOR_OWNER INTERRUPT"},
      {60,
       "INVALID_CLASS_FORMAT CIRCULAR_CLASS_DEFINITION FAILS_VERIFICATION "
       "UNSUPPORTED_REDEFINITION_METHOD_ADDED UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED "
       "INVALID_TYPESTATE UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED "
       "UNSUPPORTED_REDEFINITION_METHOD_DELETED UNSUPPORTED_VERSION NAMES_DONT_MATCH "
       "UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED "
       "UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED "
       "UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED UNSUPPORTED_OPERATION"},
      {79, "UNMODIFIABLE_CLASS UNMODIFIABLE_MODULE"},
      {98,
       "NOT_AVAILABLE MUST_POSSESS_CAPABILITY NULL_POINTER ABSENT_INFORMATION INVALID_EVENT_TYPE "
       "ILLEGAL_ARGUMENT NATIVE_METHOD"},
      {106, "CLASS_LOADER_UNSUPPORTED"},
      {110, "OUT_OF_MEMORY ACCESS_DENIED WRONG_PHASE INTERNAL"},
      {115, "UNATTACHED_THREAD INVALID_ENVIRONMENT"},
  };
  for (auto [number, names] : kRuns) {
    while (!names.empty()) {
      const std::string_view name = TakeUntil(names, ' ');
      if (number++ == error) return GiveText(fmt::format("JVMTI_ERROR_{}", name), &result);
    }
  }
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

jvmtiError SetVerboseFlag(Environment& /*env*/, jvmtiVerboseFlag flag, jboolean is_on) {
  const char* selection = nullptr;
  switch (flag) {
    case JVMTI_VERBOSE_OTHER:
      return kOk;
    case JVMTI_VERBOSE_GC:
      selection = is_on ? "gc" : "gc=off";
      break;
    case JVMTI_VERBOSE_CLASS:
      selection = is_on ? "class+load,class+unload" : "class+load=off,class+unload=off";
      break;
    case JVMTI_VERBOSE_JNI:
      selection = is_on ? "jni+resolve=debug" : "jni+resolve=off";
      break;
    default:
      return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  return ConfigureLog(selection).empty() ? kOk : JVMTI_ERROR_INTERNAL;
}

jvmtiError GetSystemProperties(Environment& /*env*/, jint& count, char**& result) {
  std::vector<char*> keys;
  for (const SystemProperty& property : InitialSystemProperties()) {
    RETURN_IF_ERROR(GiveText(property.key, &keys.emplace_back()));
  }
  return GiveArray(keys, count, result);
}

jvmtiError GetSystemProperty(Environment& /*env*/, const char& key, char*& result) {
  for (const SystemProperty& property : InitialSystemProperties()) {
    if (property.key == &key) return GiveText(property.value, &result);
  }
  return JVMTI_ERROR_NOT_AVAILABLE;
}

// Without a value it only tells whether the property can be written.
jvmtiError SetSystemProperty(Environment& /*env*/, const char& first, const char* value) {
  const std::string_view key = &first;
  if (std::ranges::count(InitialSystemProperties(), key, &SystemProperty::key) == 0 ||
      key.starts_with("java.vm.") || key.starts_with("jdk.module.")) {
    return JVMTI_ERROR_NOT_AVAILABLE;
  }
  if (value != nullptr) AddInitialProperty({std::string(key), value});
  return kOk;
}

// Siphon has no extensions.
template <typename Info>
jvmtiError GetExtensions(Environment& /*env*/, jint& count, Info*& result) {
  return GiveArray<Info>({}, count, result);
}

jvmtiError SetExtensionEventCallback(Environment& /*env*/, jint /*index*/,
                                     jvmtiExtensionEvent /*callback*/) {
  return JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

size_t JniTableBytes() { return LinkedRelease().jni_table_length * sizeof(void*); }

jvmtiError GetJniFunctionTable(Caller /*caller*/, jniNativeInterface*& result) {
  void* copy = nullptr;
  RETURN_IF_ERROR(GiveBytes(default_jni_functions, JniTableBytes(), copy));
  result = static_cast<jniNativeInterface*>(copy);
  return kOk;
}

// All threads share the table, and native code may be reading it.
jvmtiError SetJniFunctionTable(Caller caller, const jniNativeInterface& given) {
  const SafepointScope safepoint(caller.self, "SetJNIFunctionTable");
  auto* slots = static_cast<void**>(const_cast<void*>(default_jni_functions));
  for (int i = 0; i < LinkedRelease().jni_table_length; ++i) {
    StoreRelease(slots[i], reinterpret_cast<void* const*>(&given)[i]);
  }
  return kOk;
}

}  // namespace

void AddGeneralFunctions(Table& table) {
  table.Allocate = Function<Allocate, kAnyPhase>;
  table.Deallocate = Function<Deallocate, kAnyPhase>;
  table.GetPhase = Function<GetPhase, kAnyPhase>;
  table.DisposeEnvironment = Function<DisposeEnvironment, kAnyPhase>;
  table.SetEnvironmentLocalStorage = Function<SetEnvironmentLocalStorage, kAnyPhase>;
  table.GetEnvironmentLocalStorage = Function<GetEnvironmentLocalStorage, kAnyPhase>;
  table.GetVersionNumber = Function<GetVersionNumber, kAnyPhase>;
  table.GetJLocationFormat = Function<GetJLocationFormat, kAnyPhase>;
  table.GetErrorName = Function<GetErrorName, kAnyPhase>;
  table.SetVerboseFlag = Function<SetVerboseFlag, kAnyPhase>;
  table.GetSystemProperties = Function<GetSystemProperties, kOnLoad | kLive>;
  table.GetSystemProperty = Function<GetSystemProperty, kOnLoad | kLive>;
  table.SetSystemProperty = Function<SetSystemProperty, kOnLoad>;
  table.GetExtensionFunctions =
      Function<GetExtensions<jvmtiExtensionFunctionInfo>, kOnLoad | kLive>;
  table.GetExtensionEvents = Function<GetExtensions<jvmtiExtensionEventInfo>, kOnLoad | kLive>;
  table.SetExtensionEventCallback = Function<SetExtensionEventCallback, kOnLoad | kLive>;
  table.GetJNIFunctionTable = Function<GetJniFunctionTable, kStart | kLive>;
  table.SetJNIFunctionTable = Function<SetJniFunctionTable, kStart | kLive>;
}

}  // namespace siphon::jvmti
