// java.lang.ClassLoader and Class.forName: finding and defining classes.
#include <algorithm>

#include "jdk/natives.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/linking.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "runtime/objects/strings.h"
#include "runtime/security_checks.h"

namespace siphon {
namespace {

constexpr size_t kLongestName = UINT16_MAX;

// The flags of JavaLangAccess.defineClass.
enum DefineFlag { kNestmate = 1, kHidden = 2, kStrongLoaderLink = 4, kAccessVmAnnotations = 8 };

// A loader gets its metadata when the VM first has something to record for it.
bool IsUnknown(Handle<> loader) {
  return !loader.is_null() && LoadAcquire(loader.get().As<LoaderObject>()->data) == nullptr;
}

ThrowOr<Class*> FindClassFromCaller(Thread& self, std::string_view name, bool initialize,
                                    Handle<> loader, Class* caller) {
  if (name.size() > kLongestName) {
    return self.Throw(CoreClass::kClassNotFoundException,
                      "Class name exceeds maximum length of {}: {}", kLongestName, name);
  }
  // Loaders that define nothing must bring about their own unloading too.
  if (IsUnknown(loader)) TRY(EnsureMetaspace(self, 0));
  Class* klass = TRY(LoadClassOrNull(self, HeldSymbol(name), DataOfLoader(loader.get())));
  if (klass == nullptr) return self.Throw(CoreClass::kClassNotFoundException, "{}", name);
  if (!loader.is_null() && caller != nullptr) TRY(CheckPackageAccess(self, caller, klass));
  if (initialize && !klass->is_array()) TRY(EnsureInitialized(self, klass));
  return klass;
}

ThrowOr<Class*> FindBootClass(Thread& self, const char* name) {
  if (name == nullptr || std::string_view(name).size() > kLongestName) return nullptr;
  return LoadClassOrNull(self, HeldSymbol(name), BootLoaderData());
}

Class* FindRecordedClass(Thread& /*self*/, Handle<> loader, Handle<String> dotted_name) {
  if (dotted_name.is_null() || IsUnknown(loader)) return nullptr;
  std::string name = ToModifiedUtf8(dotted_name.get());
  if (name.size() > kLongestName) return nullptr;
  std::replace(name.begin(), name.end(), '.', '/');
  const HeldSymbol symbol = HeldSymbol::Find(name);
  return symbol != nullptr ? FindLoadedClass(symbol, DataOfLoader(loader.get())) : nullptr;
}

ThrowOr<HeldSymbol> InternClassName(Thread& self, const char* name) {
  if (name == nullptr) return HeldSymbol();
  if (std::string_view(name).size() <= kLongestName) return HeldSymbol(name);
  return self.Throw(CoreClass::kNoClassDefFoundError, "Class name exceeds maximum length of {}: {}",
                    kLongestName, name);
}

std::span<const uint8_t> BytesOf(const jbyte* bytes, jsize length) {
  return {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(length)};
}

ThrowOr<Class*> DefineInLoader(Thread& self, const char* name, Handle<> loader,
                               std::span<const uint8_t> bytes, Handle<> domain,
                               const char* source) {
  const HeldSymbol symbol = TRY(InternClassName(self, name));
  return DefineClass(self, {.bytes = bytes,
                            .name = symbol,
                            .loader = loader,
                            .protection_domain = domain,
                            .source = source});
}

ThrowOr<Class*> DefineBesideLookup(Thread& self, Class* lookup, const char* name,
                                   std::span<const uint8_t> bytes, Handle<> domain, bool initialize,
                                   int flags, Handle<> class_data) {
  if (lookup == nullptr) {
    return self.Throw(CoreClass::kIllegalArgumentException, "Lookup class is null");
  }
  const HeldSymbol symbol = TRY(InternClassName(self, name));
  const std::string source = lookup->ExternalName();
  Class* klass =
      TRY(DefineClass(self, {.bytes = bytes,
                             .name = symbol,
                             .loader = NewHandle(self, LoaderOf(lookup->loader())),
                             .protection_domain = domain,
                             .source = source.c_str(),
                             .lookup_class = lookup,
                             .class_data = class_data,
                             .is_hidden = (flags & kHidden) != 0,
                             .is_nestmate = (flags & kNestmate) != 0,
                             .lives_with_loader = (flags & kStrongLoaderLink) != 0,
                             .may_use_vm_annotations = (flags & kAccessVmAnnotations) != 0}));
  // MethodHandleProxies puts its hidden classes into modules of their own.
  const bool may_lie_elsewhere = (flags & (kHidden | kNestmate)) == kHidden;
  if (!may_lie_elsewhere && klass->package != lookup->package) {
    return self.Throw(CoreClass::kIllegalArgumentException,
                      "Lookup class and defined class are in different packages");
  }
  TRY(initialize ? EnsureInitialized(self, klass) : LinkClass(self, klass));
  return klass;
}

}  // namespace

SIPHON_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initialize,
                                             jobject loader, jclass caller) {
  return Enter(env, FindClassFromCaller, name, initialize, loader, caller);
}
SIPHON_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return Enter(env, FindBootClass, name);
}
SIPHON_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return Enter(env, FindRecordedClass, loader, name);
}
SIPHON_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader,
                                               const jbyte* bytes, jsize length, jobject domain,
                                               const char* source) {
  return Enter(env, DefineInLoader, name, loader, BytesOf(bytes, length), domain, source);
}
SIPHON_EXPORT jclass JVM_DefineClass(JNIEnv* env, const char* name, jobject loader,
                                     const jbyte* bytes, jsize length, jobject domain) {
  return JVM_DefineClassWithSource(env, name, loader, bytes, length, domain, nullptr);
}
SIPHON_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name,
                                           const jbyte* bytes, jsize length, jobject domain,
                                           jboolean initialize, int flags, jobject class_data) {
  return Enter(env, DefineBesideLookup, lookup, name, BytesOf(bytes, length), domain, initialize,
               flags, class_data);
}

}  // namespace siphon
