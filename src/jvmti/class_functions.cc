// The class functions that only ask.
#include "jvmti/functions.h"
#include "jvmti/signatures.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"
#include "runtime/reflection/reflection.h"

namespace siphon::jvmti {
namespace {

bool HasClassFile(const Class* klass) { return !klass->is_array() && !klass->is_primitive(); }

jvmtiError CheckPrepared(const Class* klass) {
  const bool is_prepared = !HasClassFile(klass) || LoadAcquire(klass->state) != ClassState::kLoaded;
  return is_prepared ? kOk : JVMTI_ERROR_CLASS_NOT_PREPARED;
}

bool HasMirror(const Class& klass) {
  return klass.mirror != nullptr && MirrorOf(&klass) != nullptr;
}

jvmtiError GetLoadedClasses(Caller caller, jint& count, jclass*& result) {
  std::vector<const Class*> classes;
  ForEachClass([&](const Class& klass) {
    if (!klass.is_primitive() && klass.is_present() && HasMirror(klass)) classes.push_back(&klass);
  });
  return GiveClasses(caller.self, classes, count, result);
}

jvmtiError GetClassLoaderClasses(Caller caller, jobject given, jint& count, jclass*& result) {
  Ref<> loader = HandleOf(given).get();
  if (loader != nullptr && !loader->IsInstanceOf(ClassOf(CoreClass::kClassLoader))) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  std::vector<const Class*> classes;
  const auto add_with_arrays = [&](const Class* klass) {
    for (; klass != nullptr && HasMirror(*klass); klass = LoadAcquire(klass->array_class)) {
      classes.push_back(klass);
    }
  };
  DataOfLoader(loader)->tables->classes.ForEachValue([&](uint32_t address) {
    const Class* klass = FromAddress32<Class>(address);
    if (HasClassFile(klass)) add_with_arrays(klass);
  });
  for (int type = int(BasicType::kBoolean); type <= int(BasicType::kLong); ++type) {
    add_with_arrays(BasicArrayClass(static_cast<BasicType>(type)));
  }
  return GiveClasses(caller.self, classes, count, result);
}

// A hidden class has a dot before its suffix, which no other class can have.
std::string SignatureOf(const Class* klass) {
  if (klass->is_array()) return '[' + SignatureOf(klass->component);
  if (klass->is_primitive()) return {LetterOf(klass->element_type)};
  std::string name(klass->name->view());
  if (klass->Has(Class::kHidden)) name[name.rfind('+')] = '.';
  return 'L' + name + ';';
}

jvmtiError GetClassSignature(Caller /*caller*/, Class* klass, char** signature, char** generic) {
  RETURN_IF_ERROR(GiveText(SignatureOf(klass), signature));
  return GiveText(NamedText(*klass, klass->attributes, AttributeKind::kSignature), generic);
}

jvmtiError GetClassStatus(Caller /*caller*/, Class* klass, jint& result) {
  if (!HasClassFile(klass)) {
    result = klass->is_array() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
    return kOk;
  }
  const ClassState state = LoadAcquire(klass->state);
  result = 0;
  if (state != ClassState::kLoaded)
    result = JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED;
  if (state == ClassState::kInitialized) result |= JVMTI_CLASS_STATUS_INITIALIZED;
  if (state == ClassState::kFailed) result |= JVMTI_CLASS_STATUS_ERROR;
  return kOk;
}

jvmtiError GivePresent(std::string_view text, char*& result) {
  return text.data() != nullptr ? GiveText(text, &result) : JVMTI_ERROR_ABSENT_INFORMATION;
}

jvmtiError GetSourceFileName(Caller /*caller*/, Class* klass, char*& result) {
  return GivePresent(NamedText(*klass, klass->attributes, AttributeKind::kSourceFile), result);
}

jvmtiError GetSourceDebugExtension(Caller /*caller*/, Class* klass, char*& result) {
  const Bytes text = FindAttribute(klass->attributes, AttributeKind::kSourceDebugExtension);
  return GivePresent({reinterpret_cast<const char*>(text.data()), text.size()}, result);
}

jvmtiError GetClassModifiers(Caller /*caller*/, Class* klass, jint& result) {
  result = ModifiersOf(klass) | (HasClassFile(klass) ? klass->access_flags & kAccSuper : 0);
  return kOk;
}

jvmtiError GetClassMethods(Caller /*caller*/, Class* klass, jint& count, jmethodID*& result) {
  RETURN_IF_ERROR(CheckPrepared(klass));
  std::vector<jmethodID> ids;
  for (Method& method : klass->methods) ids.push_back(IdOf(&CurrentMethod(method)));
  return GiveArray(ids, count, result);
}

jvmtiError GetClassFields(Caller /*caller*/, Class* klass, jint& count, jfieldID*& result) {
  RETURN_IF_ERROR(CheckPrepared(klass));
  std::vector<jfieldID> ids;
  for (Field& field : klass->fields) {
    if (!field.Has(Field::kInjected)) ids.push_back(IdOf(&field));
  }
  return GiveArray(ids, count, result);
}

jvmtiError GetImplementedInterfaces(Caller caller, Class* klass, jint& count, jclass*& result) {
  RETURN_IF_ERROR(CheckPrepared(klass));
  std::vector<const Class*> interfaces;
  if (HasClassFile(klass)) interfaces.assign(klass->interfaces.begin(), klass->interfaces.end());
  return GiveClasses(caller.self, interfaces, count, result);
}

jvmtiError GetClassVersionNumbers(Caller /*caller*/, Class* klass, jint& minor, jint& major) {
  if (!HasClassFile(klass)) return JVMTI_ERROR_ABSENT_INFORMATION;
  klass = CurrentVersion(klass);
  minor = klass->minor_version;
  major = klass->major_version;
  return kOk;
}

// As JVMS 4.4 has it.
std::vector<unsigned char> BytesOfPool(const ConstantPool& pool) {
  std::vector<unsigned char> bytes;
  const auto add = [&](uint64_t number, int size) {
    while (size-- > 0) bytes.push_back(number >> 8 * size);
  };
  for (int index = 1; index < static_cast<int>(pool.size); ++index) {
    const ConstantTag tag = pool.tag(index);
    add(static_cast<uint8_t>(tag), 1);
    switch (tag) {
      case ConstantTag::kUtf8:
        add(pool.utf8(index)->length, 2);
        for (const char letter : pool.utf8(index)->view()) add(letter, 1);
        break;
      case ConstantTag::kLong:
      case ConstantTag::kDouble:
        add(pool.bits64(index++), 8);
        break;
      case ConstantTag::kClass:
      case ConstantTag::kString:
      case ConstantTag::kMethodType:
        add(pool.second_index(index), 2);
        break;
      case ConstantTag::kMethodHandle:
        add(pool.bits32(index), 3);
        break;
      default:
        add(pool.bits32(index), 4);
    }
  }
  return bytes;
}

jvmtiError GetConstantPool(Caller /*caller*/, Class* klass, jint& count, jint& byte_count,
                           unsigned char*& result) {
  if (!HasClassFile(klass)) return JVMTI_ERROR_ABSENT_INFORMATION;
  klass = CurrentVersion(klass);
  count = static_cast<jint>(klass->pool.size);
  return GiveArray(BytesOfPool(klass->pool), byte_count, result);
}

jvmtiError IsInterface(Caller /*caller*/, Class* klass, jboolean& result) {
  result = HasClassFile(klass) && klass->is_interface();
  return kOk;
}

jvmtiError IsArrayClass(Caller /*caller*/, Class* klass, jboolean& result) {
  result = klass->is_array();
  return kOk;
}

jvmtiError GetClassLoader(Caller caller, Class* klass, jobject& result) {
  result = NewLocal(caller.self, LoaderOf(klass->loader()));
  return kOk;
}

}  // namespace

void AddClassFunctions(Table& table) {
  using enum Capability;
  constexpr PhaseSet kStarted = kStart | kLive;
  Offer({kGetSourceFileName, kGetSourceDebugExtension, kGetConstantPool,
         kMaintainOriginalMethodOrder});
  table.GetLoadedClasses = Function<GetLoadedClasses>;
  table.GetClassLoaderClasses = Function<GetClassLoaderClasses>;
  table.GetClassSignature = Function<GetClassSignature, kStarted>;
  table.GetClassStatus = Function<GetClassStatus, kStarted>;
  table.GetSourceFileName = Function<GetSourceFileName, kStarted, kGetSourceFileName>;
  table.GetSourceDebugExtension =
      Function<GetSourceDebugExtension, kStarted, kGetSourceDebugExtension>;
  table.GetClassModifiers = Function<GetClassModifiers, kStarted>;
  table.GetClassMethods = Function<GetClassMethods, kStarted>;
  table.GetClassFields = Function<GetClassFields, kStarted>;
  table.GetImplementedInterfaces = Function<GetImplementedInterfaces, kStarted>;
  table.GetClassVersionNumbers = Function<GetClassVersionNumbers, kStarted>;
  table.GetConstantPool = Function<GetConstantPool, kStarted, kGetConstantPool>;
  table.IsInterface = Function<IsInterface, kStarted>;
  table.IsArrayClass = Function<IsArrayClass, kStarted>;
  table.GetClassLoader = Function<GetClassLoader, kStarted>;
}

}  // namespace siphon::jvmti
