#include "runtime/linking/member_resolver.h"

#include <algorithm>

#include "classfile/descriptor.h"
#include "releases/release.h"
#include "runtime/linking/access.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/lookup.h"
#include "runtime/linking/member_resolution.h"
#include "runtime/loading/class_details.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/modules.h"

namespace siphon {
namespace {

constexpr CoreClass kIncompatible = CoreClass::kIncompatibleClassChangeError;
// From this version on, only an initialiser may set a final field.
constexpr int kStrictFinalsVersion = 53;

Op InstructionOf(ReferenceKind kind) {
  if (kind == ReferenceKind::kInvokeVirtual) return Op::kInvokevirtual;
  if (kind == ReferenceKind::kInvokeStatic) return Op::kInvokestatic;
  return kind == ReferenceKind::kInvokeInterface ? Op::kInvokeinterface : Op::kInvokespecial;
}

bool IsSameOrDirectInterface(const Class* klass, const Class* interface) {
  return klass == interface ||
         std::any_of(klass->interfaces.begin(), klass->interfaces.end(),
                     [&](const Class* direct) { return direct == interface; });
}

}  // namespace

// The message is made only on a thread that may read the heap.
template <typename Describe>
Thrown MemberResolver::Refuse(CoreClass type, Describe describe) const {
  return self_ != nullptr ? self_->Throw(type, "{}", describe()) : Thrown{};
}

ThrowOr<bool> MemberResolver::IsAccessible(Class* holder, uint16_t access_flags) const {
  if (caller_ == nullptr) return true;
  if (self_ == nullptr) return IsMemberKnownAccessible(caller_, referenced_, holder, access_flags);
  return IsMemberAccessible(*self_, caller_, referenced_, holder, access_flags);
}

std::string MemberResolver::DescribeDenial(const Class* holder, uint16_t access_flags,
                                           const std::string& member) const {
  const auto word = [&](AccessFlag flag, const char* text) {
    return (access_flags & flag) != 0 ? text : "";
  };
  std::string message =
      fmt::format("class {} tried to access {}{}{}{} ({})", caller_->ExternalName(),
                  word(kAccAbstract, "abstract "), word(kAccProtected, "protected "),
                  word(kAccPrivate, "private "), member, DescribeOrigins(caller_, holder));
  const char* first = caller_->details->nest_error;
  const char* second = holder->details->nest_error;
  if ((access_flags & kAccPrivate) != 0 && (first != nullptr || second != nullptr)) {
    message += fmt::format(", ({}{}{})", first != nullptr ? first : "",
                           first != nullptr && second != nullptr ? ", " : "",
                           second != nullptr ? second : "");
  }
  return message;
}

std::string MemberResolver::DescribeReference() const {
  return DescribeMethod(referenced_, name_, descriptor_);
}

ThrowOr<Field*> MemberResolver::FindField(bool checks_access) const {
  Field* field = LookUpField(referenced_, name_, descriptor_);
  if (field == nullptr) {
    return Refuse(CoreClass::kNoSuchFieldError, [&] {
      if (!LinkedRelease().describes_missing_fields) return std::string(name_->view());
      return fmt::format("Class {} does not have member field '{} {}'", referenced_->ExternalName(),
                         SourceTypeName(descriptor_->view()), name_->view());
    });
  }
  Class* holder = field->holder;
  if (checks_access && !TRY(IsAccessible(holder, field->access_flags))) {
    return Refuse(CoreClass::kIllegalAccessError, [&] {
      return DescribeDenial(holder, field->access_flags,
                            fmt::format("field {}.{}", holder->ExternalName(), name_->view()));
    });
  }
  if (caller_ == nullptr) return field;
  const Symbol* type = ConstrainLoaders(descriptor_, caller_->loader(), holder->loader());
  if (type == nullptr) return field;
  return Refuse(CoreClass::kLinkageError, [&] {
    return fmt::format(
        "loader constraint violation: when resolving field \"{0}\" of type {1}, the class loader "
        "{2} of the current class, {3}, and the class loader {4} for the field's defining {5}, "
        "{6}, "
        "have different Class objects for type {1} ({7}; {8})",
        name_->view(), DottedName(type->view()), DescribeLoader(caller_->loader()),
        caller_->ExternalName(), DescribeLoader(holder->loader()), DescribeKind(holder),
        holder->ExternalName(), DescribeOrigin(caller_, true), DescribeOrigin(holder, true));
  });
}

ThrowOr<void> MemberResolver::CheckFieldUse(const Field* field, Op op, const Method* from) const {
  const bool wants_static = op == Op::kGetstatic || op == Op::kPutstatic;
  const auto describe = [&] {
    return fmt::format("{} {}field {}.{}", wants_static ? "static" : "non-static",
                       wants_static == field->is_static() ? "final " : "",
                       referenced_->ExternalName(), name_->view());
  };
  if (wants_static != field->is_static()) {
    return Refuse(kIncompatible, [&] { return "Expected " + describe(); });
  }
  if (!field->Is(kAccFinal) || op == Op::kGetstatic || op == Op::kGetfield) return {};
  if (field->holder != caller_) {
    return Refuse(CoreClass::kIllegalAccessError, [&] {
      return fmt::format(
          "Update to {} attempted from a different class ({}) than the field's declaring class",
          describe(), caller_->ExternalName());
    });
  }
  const std::string_view initializer = wants_static ? "<clinit>" : "<init>";
  if (from->version()->major_version < kStrictFinalsVersion || from->name->view() == initializer)
    return {};
  return Refuse(CoreClass::kIllegalAccessError, [&] {
    return fmt::format(
        "Update to {} attempted from a different method ({}) than the initializer method {} ",
        describe(), from->name->view(), initializer);
  });
}

ThrowOr<void> MemberResolver::CheckClassKind(Op op, ConstantTag tag) const {
  const bool is_interface = referenced_->is_interface();
  if (op == (is_interface ? Op::kInvokevirtual : Op::kInvokeinterface)) {
    return Refuse(kIncompatible, [&] {
      return fmt::format("Found {} {}, but {} was expected", is_interface ? "interface" : "class",
                         referenced_->ExternalName(), is_interface ? "class" : "interface");
    });
  }
  if (is_interface == (tag == ConstantTag::kInterfaceMethodref)) return {};
  return Refuse(kIncompatible, [&] {
    return fmt::format("Method '{}' must be {}Methodref constant", DescribeReference(),
                       is_interface ? "Interface" : "");
  });
}

ThrowOr<void> MemberResolver::CheckAccess(const Method* method) const {
  // The clone method of an array is public (JLS 10.7).
  if (referenced_->is_array() && name_->view() == "clone") return {};
  if (TRY(IsAccessible(method->holder, method->access_flags))) return {};
  return Refuse(CoreClass::kIllegalAccessError, [&] {
    return DescribeDenial(method->holder, method->access_flags,
                          "method '" + DescribeMethod(method->holder, name_, descriptor_) + "'");
  });
}

ThrowOr<void> MemberResolver::CheckConstraints(const Method* method) const {
  if (caller_ == nullptr) return {};
  const Class* holder = method->holder;
  const Symbol* type = ConstrainLoaders(descriptor_, caller_->loader(), holder->loader());
  if (type == nullptr) return {};
  return Refuse(CoreClass::kLinkageError, [&] {
    return fmt::format(
        "loader constraint violation: when resolving {}method '{}' the class loader {} of the "
        "current class, {}, and the class loader {} for the method's defining class, {}, have "
        "different Class objects for the type {} used in the signature ({}; {})",
        referenced_->is_interface() ? "interface " : "", DescribeReference(),
        DescribeLoader(caller_->loader()), caller_->name->view(), DescribeLoader(holder->loader()),
        holder->name->view(), type->view(), DescribeOrigin(caller_, true),
        DescribeOrigin(holder, true));
  });
}

ThrowOr<Method*> MemberResolver::FindMethod() const {
  Method* method = LookUpMethod(referenced_, name_, descriptor_);
  if (method == nullptr) {
    return Refuse(CoreClass::kNoSuchMethodError, [&] { return "'" + DescribeReference() + "'"; });
  }
  TRY(CheckAccess(method));
  TRY(CheckConstraints(method));
  return method;
}

ThrowOr<void> MemberResolver::CheckStaticness(const Method* method, Op op) const {
  if (method->is_static() == (op == Op::kInvokestatic)) return {};
  return Refuse(kIncompatible, [&] {
    const char* complaint = op == Op::kInvokestatic    ? "Expected static"
                            : op == Op::kInvokevirtual ? "Expecting non-static"
                                                       : "Expected instance not static";
    return fmt::format("{} method '{}'", complaint, DescribeMethod(method));
  });
}

ThrowOr<void> MemberResolver::CheckPolymorphicCall(Op op) const {
  for (const Method& declared : referenced_->methods) {
    if (declared.name != name_) continue;
    TRY(CheckAccess(&declared));
    return CheckStaticness(&declared, op);
  }
  UNREACHABLE();
}

// JVMS 6.5 invokespecial.
ThrowOr<CallTarget> MemberResolver::PlanSpecialCall(Method* resolved) const {
  if (resolved->Has(Method::kConstructor)) {
    if (resolved->holder == referenced_) return CallTarget{resolved};
    return Refuse(CoreClass::kNoSuchMethodError, [&] {
      return fmt::format("{}: method '{}' not found", referenced_->ExternalName(),
                         DescribeSignature(resolved));
    });
  }
  const bool is_checked = caller_ != nullptr && !IsReflectionAccessor(caller_);
  const Class* start = referenced_;
  if (referenced_->is_interface()) {
    if (is_checked && !IsSameOrDirectInterface(caller_, referenced_)) {
      return Refuse(kIncompatible, [&] {
        return fmt::format(
            "Interface method reference: '{}', is in an indirect superinterface of {}",
            DescribeReference(), caller_->ExternalName());
      });
    }
  } else if (caller_ != nullptr && caller_ != referenced_ && caller_->IsSubtypeOf(referenced_)) {
    start = caller_->super;
  }

  Method* selected = resolved;
  if (start != referenced_ || (resolved->holder->is_interface() && resolved->holder != start)) {
    selected = nullptr;
    for (const Class* next = start; next != nullptr && !next->is_interface(); next = next->super) {
      Method* declared = next->FindDeclaredMethod(name_, descriptor_);
      if (declared == nullptr || declared->is_static()) continue;
      selected = declared;
      break;
    }
    if (selected == nullptr) {
      const Implementation found = FindInSuperinterfaces(start, name_, descriptor_);
      if (found.is_ambiguous) {
        return self_ != nullptr ? ThrowConflictingDefaults(*self_, start, resolved) : Thrown{};
      }
      selected = found.method;
    }
  }
  if (selected == nullptr || selected->Is(kAccAbstract)) {
    return Refuse(CoreClass::kAbstractMethodError, [&] { return "'" + DescribeReference() + "'"; });
  }
  if (selected != resolved) TRY(CheckConstraints(selected));
  return CallTarget{.method = selected,
                    .receiver_check = is_checked && caller_->is_interface() ? caller_ : nullptr};
}

ThrowOr<CallTarget> MemberResolver::PlanCall(Method* resolved, Op op) const {
  TRY(CheckStaticness(resolved, op));
  if (op == Op::kInvokespecial) return PlanSpecialCall(resolved);
  CallTarget target{resolved, resolved->dispatch};
  if (op == Op::kInvokeinterface &&
      (resolved->dispatch != Dispatch::kItable || resolved->holder != referenced_)) {
    target.receiver_check = referenced_;
  }
  return target;
}

ThrowOr<Field*> ResolveFieldByName(Thread& self, Class* referenced, const Symbol* name,
                                   const Symbol* descriptor, Class* caller) {
  return MemberResolver(&self, caller, referenced, name, descriptor)
      .FindField(/*checks_access=*/false);
}

ThrowOr<CallTarget> ResolveMethodByName(Thread& self, Class* referenced, const Symbol* name,
                                        const Symbol* descriptor, ReferenceKind kind,
                                        Class* caller) {
  TRY(LinkClass(self, referenced));
  const MemberResolver resolver(&self, caller, referenced, name, descriptor);
  const Op op = InstructionOf(kind);
  TRY(resolver.CheckClassKind(
      op, referenced->is_interface() ? ConstantTag::kInterfaceMethodref : ConstantTag::kMethodref));
  return resolver.PlanCall(TRY(resolver.FindMethod()), op);
}

}  // namespace siphon
