// Verification by type inference (JVMS 4.10.2), which the JDK's libverify does for us. It reads the
// class through the entry points below. "Ix" ones take an index into the class's own fields or
// methods, and "CP" ones an index into its pool, whose tag libverify has already checked.
#include "jdk/old_verifier.h"

#include <dlfcn.h>

#include <utility>

#include <algorithm>

#include "jdk/boot.h"
#include "jni/entry.h"
#include "jni/local_frame.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/access.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"

namespace siphon {
namespace {

enum Verdict : jboolean { kUnverifiable, kVerified, kOutOfMemory, kMalformed };
using VerifyFunction = jboolean (*)(JNIEnv*, jclass, char* message, jint size, jint major_version);

struct ExceptionTableEntry {
  jint start_pc;
  jint end_pc;
  jint handler_pc;
  jint catch_type;
};

constexpr jint kNoSuchMember = -1;

ThrowOr<VerifyFunction> LoadLibverify(Thread& self) {
  static constinit VerifyFunction loaded = nullptr;
  if (const VerifyFunction function = LoadAcquire(loaded)) return function;
  const std::string path = GetLibraryOptions().java_home + "/lib/libverify.so";
  void* function;
  {
    const NativeScope native(self);
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    function = library != nullptr ? dlsym(library, "VerifyClassForMajorVersion") : nullptr;
  }
  if (function == nullptr) {
    return self.Throw(CoreClass::kVerifyError, "Could not link verifier: {}", dlerror());
  }
  StoreRelease(loaded, reinterpret_cast<VerifyFunction>(function));
  return reinterpret_cast<VerifyFunction>(function);
}

// It may be a new version, which shares the mirror of its class.
constinit thread_local const Class* being_verified = nullptr;

// The metadata outlasts the call, as the reference keeps the class loaded.
const Class& ClassOf(JNIEnv* env, jclass klass) {
  const RunningScope running(ThreadOf(env));
  const Class* described = DescribedClass(klass);
  return being_verified != nullptr && being_verified->mirror == described->mirror ? *being_verified
                                                                                  : *described;
}

const Method& MethodOf(JNIEnv* env, jclass klass, jint index) {
  return ClassOf(env, klass).methods[index];
}

const Code& CodeOf(JNIEnv* env, jclass klass, jint index) {
  static constexpr Code kNoCode{};
  const Code* code = MethodOf(env, klass, index).code;
  return code != nullptr ? *code : kNoCode;
}

// A hidden class's entry for itself does not spell its real name.
const char* ClassNameAt(const ConstantPool& pool, jint index) {
  const Class* resolved = pool.resolved_class(index);
  return resolved != nullptr ? resolved->name->c_str() : pool.text(index)->c_str();
}

const char* MemberClassName(JNIEnv* env, jclass klass, jint index) {
  const ConstantPool& pool = ClassOf(env, klass).pool;
  return ClassNameAt(pool, pool.first_index(index));
}

}  // namespace

ThrowOr<void> VerifyOldClass(Thread& self, Class* klass) {
  const VerifyFunction verify = TRY(LoadLibverify(self));
  std::string message(klass->name->length + 256, '\0');
  jboolean verdict;
  {
    const LocalFrame frame(self);
    const auto mirror = static_cast<jclass>(NewLocal(self, MirrorOf(klass)));
    const NativeScope native(self);
    const Class* outer = std::exchange(being_verified, klass);
    verdict = verify(EnvOf(self), mirror, message.data(), message.size(), klass->major_version);
    being_verified = outer;
  }
  if (self.has_exception()) return Thrown{};  // A class that it needed failed to load.
  if (verdict == kVerified) return {};
  const CoreClass error = verdict == kUnverifiable  ? CoreClass::kVerifyError
                          : verdict == kOutOfMemory ? CoreClass::kOutOfMemoryError
                          : verdict == kMalformed   ? CoreClass::kClassFormatError
                                                    : CoreClass::kInternalError;
  return self.Throw(error, "{}", message.c_str());
}

SIPHON_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean initialize,
                                            jclass from) {
  return EnterVm(env, [&](Thread& self) -> ThrowOr<Class*> {
    const std::string_view text(name);
    if (text.size() > 0xffff) {
      return self.Throw(CoreClass::kNoClassDefFoundError,
                        "Class name exceeds maximum length of 65535: {}", text);
    }
    Class* found = DescribedClass(from);
    if (found->name->view() != text)
      found = TRY(LoadClass(self, HeldSymbol(text), found->loader()));
    if (initialize) TRY(EnsureInitialized(self, found));
    return found;
  });
}

SIPHON_EXPORT jboolean JVM_IsSameClassPackage(JNIEnv* env, jclass first, jclass second) {
  return InSamePackage(ElementClassOf(&ClassOf(env, first)), ElementClassOf(&ClassOf(env, second)));
}

// The text that these entry points return is a symbol's, so there is nothing to free.
SIPHON_EXPORT void JVM_ReleaseUTF(const char* /*text*/) {}

SIPHON_EXPORT const char* JVM_GetClassNameUTF(JNIEnv* env, jclass klass) {
  return ClassOf(env, klass).name->c_str();
}

SIPHON_EXPORT jint JVM_GetClassCPEntriesCount(JNIEnv* env, jclass klass) {
  return ClassOf(env, klass).pool.size;
}

SIPHON_EXPORT void JVM_GetClassCPTypes(JNIEnv* env, jclass klass, ConstantTag* tags) {
  const ConstantPool& pool = ClassOf(env, klass).pool;
  std::copy_n(pool.tags.get(), pool.size, tags);
}

SIPHON_EXPORT jint JVM_GetClassFieldsCount(JNIEnv* env, jclass klass) {
  const Array32<Field> fields = ClassOf(env, klass).fields;
  return std::count_if(fields.begin(), fields.end(),
                       [](const Field& field) { return !field.Has(Field::kInjected); });
}

SIPHON_EXPORT jint JVM_GetClassMethodsCount(JNIEnv* env, jclass klass) {
  return ClassOf(env, klass).methods.size();
}

SIPHON_EXPORT jint JVM_GetFieldIxModifiers(JNIEnv* env, jclass klass, jint index) {
  return ClassOf(env, klass).fields[index].access_flags;
}

SIPHON_EXPORT jint JVM_GetMethodIxModifiers(JNIEnv* env, jclass klass, jint index) {
  return MethodOf(env, klass, index).access_flags;
}

SIPHON_EXPORT const char* JVM_GetMethodIxNameUTF(JNIEnv* env, jclass klass, jint index) {
  return MethodOf(env, klass, index).name->c_str();
}

SIPHON_EXPORT const char* JVM_GetMethodIxSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return MethodOf(env, klass, index).descriptor->c_str();
}

SIPHON_EXPORT jint JVM_GetMethodIxArgsSize(JNIEnv* env, jclass klass, jint index) {
  return MethodOf(env, klass, index).argument_slots;
}

SIPHON_EXPORT jboolean JVM_IsConstructorIx(JNIEnv* env, jclass klass, jint index) {
  return MethodOf(env, klass, index).name->view() == "<init>";
}

// A class's methods are exactly those of its class file.
SIPHON_EXPORT jboolean JVM_IsVMGeneratedMethodIx(JNIEnv*, jclass, jint /*index*/) { return false; }

SIPHON_EXPORT jint JVM_GetMethodIxLocalsCount(JNIEnv* env, jclass klass, jint index) {
  return CodeOf(env, klass, index).max_locals;
}

SIPHON_EXPORT jint JVM_GetMethodIxMaxStack(JNIEnv* env, jclass klass, jint index) {
  return CodeOf(env, klass, index).max_stack;
}

SIPHON_EXPORT jint JVM_GetMethodIxByteCodeLength(JNIEnv* env, jclass klass, jint index) {
  return CodeOf(env, klass, index).length;
}

SIPHON_EXPORT void JVM_GetMethodIxByteCode(JNIEnv* env, jclass klass, jint index, uint8_t* bytes) {
  const Code& code = CodeOf(env, klass, index);
  std::copy_n(code.bytes(), code.length, bytes);
}

SIPHON_EXPORT jint JVM_GetMethodIxExceptionTableLength(JNIEnv* env, jclass klass, jint index) {
  return CodeOf(env, klass, index).handler_count;
}

SIPHON_EXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv* env, jclass klass, jint index,
                                                      jint position, ExceptionTableEntry* entry) {
  const ExceptionHandler& handler = CodeOf(env, klass, index).handlers()[position];
  *entry = {handler.start_pc, handler.end_pc, handler.handler_pc, handler.catch_type};
}

SIPHON_EXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv* env, jclass klass, jint index) {
  const auto list = FindAttribute(MethodOf(env, klass, index).attributes, "Exceptions");
  return list.empty() ? 0 : ReadU2(list.data());
}

SIPHON_EXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv* env, jclass klass, jint index,
                                                   uint16_t* classes) {
  const auto list = FindAttribute(MethodOf(env, klass, index).attributes, "Exceptions");
  for (size_t at = 2; at < list.size(); at += 2) *classes++ = ReadU2(&list[at]);
}

SIPHON_EXPORT const char* JVM_GetCPClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return ClassNameAt(ClassOf(env, klass).pool, index);
}

SIPHON_EXPORT const char* JVM_GetCPFieldClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return MemberClassName(env, klass, index);
}

SIPHON_EXPORT const char* JVM_GetCPMethodClassNameUTF(JNIEnv* env, jclass klass, jint index) {
  return MemberClassName(env, klass, index);
}

SIPHON_EXPORT const char* JVM_GetCPMethodNameUTF(JNIEnv* env, jclass klass, jint index) {
  return ClassOf(env, klass).pool.member_name(index)->c_str();
}

SIPHON_EXPORT const char* JVM_GetCPFieldSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return ClassOf(env, klass).pool.member_descriptor(index)->c_str();
}

SIPHON_EXPORT const char* JVM_GetCPMethodSignatureUTF(JNIEnv* env, jclass klass, jint index) {
  return ClassOf(env, klass).pool.member_descriptor(index)->c_str();
}

// These two look for the member that `klass` refers to among those that `holder` declares.
SIPHON_EXPORT jint JVM_GetCPFieldModifiers(JNIEnv* env, jclass klass, jint index, jclass holder) {
  const ConstantPool& pool = ClassOf(env, klass).pool;
  const Field* field =
      ClassOf(env, holder)
          .FindDeclaredField(pool.member_name(index), pool.member_descriptor(index));
  return field != nullptr ? field->access_flags : kNoSuchMember;
}

SIPHON_EXPORT jint JVM_GetCPMethodModifiers(JNIEnv* env, jclass klass, jint index, jclass holder) {
  const ConstantPool& pool = ClassOf(env, klass).pool;
  const Method* method =
      ClassOf(env, holder)
          .FindDeclaredMethod(pool.member_name(index), pool.member_descriptor(index));
  return method != nullptr ? method->access_flags : kNoSuchMember;
}

}  // namespace siphon
