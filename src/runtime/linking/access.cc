#include "runtime/linking/access.h"

#include "classfile/descriptor.h"
#include "metaspace/attributes.h"
#include "metaspace/intrinsics.h"
#include "runtime/exceptions/exceptions.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "thread/monitors.h"

namespace siphon {
namespace {

std::string DescribeModule(const Module* module) {
  if (module->is_named()) return fmt::format("module {}", module->name->view());
  Ref<> object = ModuleObject(module);
  return fmt::format("unnamed module @{:#x}",
                     object != nullptr ? IdentityHash(*Thread::Current(), object) : 0);
}

// The index of the class that the NestHost attribute names, or 0.
uint16_t ClaimedHostIndex(const Class* klass) {
  const Bytes attribute = FindAttribute(klass->attributes, AttributeKind::kNestHost);
  return attribute.empty() ? 0 : ReadU2(attribute.data());
}

// Null if `host` accepts `klass`, else why not.
const char* CheckMembership(const Class* klass, const Class* host) {
  if (!InSamePackage(klass, host)) return "types are in different packages";
  const Bytes members = FindAttribute(host->attributes, AttributeKind::kNestMembers);
  for (size_t at = 2; at < members.size(); at += 2) {
    if (host->pool.text(ReadU2(&members[at])) == klass->name) return nullptr;
  }
  return "current type is not listed as a nest member";
}

// Null if the answer needs loading or an error message.
Class* PeekNestHost(Class* klass) {
  if (Class* known = LoadAcquire(klass->details->nest_host)) return known;
  const uint16_t index = ClaimedHostIndex(klass);
  Class* host = index == 0 ? klass : PeekClass(klass, index);
  if (host == nullptr || (index != 0 && CheckMembership(klass, host) != nullptr)) return nullptr;
  StoreRelease(klass->details->nest_host, Ptr32(host));
  return host;
}

Class* RejectHost(Class* klass, const std::string& reason) {
  char* copy = klass->owner->arena.NewArray<char>(reason.size() + 1).begin();
  reason.copy(copy, reason.size());
  klass->details->nest_error = copy;
  StoreRelease(klass->details->nest_host, Ptr32(klass));
  return klass;
}

std::string SummarizeThrowable(Ref<> throwable) {
  std::string text = throwable->klass->ExternalName();
  Ref<String> message = throwable->GetReference<String>(core.offsets.throwable_message);
  return message != nullptr ? text + ": " + ToUtf8(message) : text;
}

// All of the rule but for nests.
bool IsAccessibleOutsideNest(const Class* from, const Class* referenced, const Class* holder,
                             uint16_t access_flags) {
  if ((access_flags & kAccPublic) != 0 || from == holder) return true;
  if ((access_flags & kAccPrivate) == 0 && InSamePackage(from, holder)) return true;
  // An interface is no subclass of Object here.
  if ((access_flags & kAccProtected) != 0 && !from->is_interface() && from->IsSubtypeOf(holder) &&
      ((access_flags & kAccStatic) != 0 || from->IsSubtypeOf(referenced) ||
       referenced->IsSubtypeOf(from))) {
    return true;
  }
  return IsReflectionAccessor(from);
}

}  // namespace

const Class* ElementClassOf(const Class* klass) {
  while (klass->is_array()) klass = klass->component;
  return klass;
}

bool IsReflectionAccessor(const Class* klass) {
  const Class* magic = ClassOf(CoreClass::kMagicAccessorImpl);
  return magic != nullptr && klass->IsSubtypeOf(magic);
}

bool IsGoBetween(const Method& method) {
  const Class* accessor = ClassOf(CoreClass::kMethodAccessorImpl);
  return method.intrinsic == Intrinsic::kReflectInvoke || method.Has(Method::kCompiledLambdaForm) ||
         IsLinker(method.intrinsic) ||
         (accessor != nullptr && method.holder->IsSubtypeOf(accessor));
}

bool IsClassAccessible(const Class* from, const Class* target) {
  // An array class has its element's package and is public if that is.
  if (InSamePackage(from, target) || ElementClassOf(target)->is_primitive()) return true;
  if (target->Is(kAccPublic) && Reads(ModuleOf(from), ModuleOf(target)) &&
      IsExportedTo(target->package, ModuleOf(from))) {
    return true;
  }
  return IsReflectionAccessor(from);
}

std::string DescribeModuleDenial(const Class* from, const Class* target) {
  if (!target->Is(kAccPublic) || IsClassAccessible(from, target)) return {};
  const std::string user = DescribeModule(ModuleOf(from));
  const std::string provider = DescribeModule(ModuleOf(target));
  const std::string reason = Reads(ModuleOf(from), ModuleOf(target))
                                 ? fmt::format("{} does not export {} to {}", provider,
                                               DottedName(target->package->name->view()), user)
                                 : fmt::format("{} does not read {}", user, provider);
  return fmt::format("class {} (in {}) cannot access class {} (in {}) because {}",
                     from->ExternalName(), user, target->ExternalName(), provider, reason);
}

ThrowOr<void> CheckClassAccess(Thread& self, const Class* from, const Class* target) {
  if (IsClassAccessible(from, target)) return {};
  target = ElementClassOf(target);
  const std::string denial = DescribeModuleDenial(from, target);
  if (!denial.empty()) return self.Throw(CoreClass::kIllegalAccessError, "{}", denial);
  return self.Throw(CoreClass::kIllegalAccessError, "failed to access class {} from class {} ({})",
                    target->ExternalName(), from->ExternalName(), DescribeOrigins(target, from));
}

ThrowOr<bool> IsMemberAccessible(Thread& self, Class* from, const Class* referenced, Class* holder,
                                 uint16_t access_flags) {
  if (IsAccessibleOutsideNest(from, referenced, holder, access_flags)) return true;
  if ((access_flags & kAccPrivate) == 0) return false;
  return AreNestmates(self, from, holder);
}

bool IsMemberKnownAccessible(Class* from, const Class* referenced, Class* holder,
                             uint16_t access_flags) {
  if (IsAccessibleOutsideNest(from, referenced, holder, access_flags)) return true;
  if ((access_flags & kAccPrivate) == 0) return false;
  const Class* host = PeekNestHost(from);
  return host != nullptr && host == PeekNestHost(holder);
}

ThrowOr<Class*> NestHost(Thread& self, Class* klass) {
  if (Class* known = PeekNestHost(klass)) return known;
  const uint16_t index = ClaimedHostIndex(klass);
  Class* host = ResolveClass(self, klass, index).value();
  if (host == nullptr) {
    if (IsPending(self, CoreClass::kVirtualMachineError)) return Thrown{};
    return RejectHost(klass, fmt::format("Nest host resolution of {} with host {} failed: {}",
                                         klass->ExternalName(), klass->pool.text(index)->view(),
                                         SummarizeThrowable(self.TakeException())));
  }
  if (const char* reason = CheckMembership(klass, host)) {
    return RejectHost(
        klass, fmt::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}",
                           klass->ExternalName(), DescribeLoader(klass->loader()),
                           host->ExternalName(), DescribeLoader(host->loader()), reason));
  }
  StoreRelease(klass->details->nest_host, Ptr32(host));
  return host;
}

ThrowOr<bool> AreNestmates(Thread& self, Class* a, Class* b) {
  if (a == b) return true;
  const Class* host = TRY(NestHost(self, a));
  return host == TRY(NestHost(self, b));
}

}  // namespace siphon
