// The rules for resolving one reference to a field or a method, apart from any constant pool.
#pragma once

#include "runtime/linking/resolution.h"

namespace siphon {

// Without a thread it runs anywhere, and "throws" with nothing pending wherever the answer would
// need loading or an exception.
class MemberResolver {
 public:
  // A null `caller` may use anything.
  MemberResolver(Thread* self, Class* caller, Class* referenced, const Symbol* name,
                 const Symbol* descriptor)
      : self_(self),
        caller_(caller),
        referenced_(referenced),
        name_(name),
        descriptor_(descriptor) {}

  // JVMS 5.4.3.2.
  ThrowOr<Field*> FindField(bool checks_access = true) const;
  // What the instruction `op` in the method `from` asks of the resolved field.
  ThrowOr<void> CheckFieldUse(const Field* field, Op op, const Method* from) const;

  // Whether the class is of the kind that the instruction and the reference's tag call for.
  ThrowOr<void> CheckClassKind(Op op, ConstantTag tag) const;
  // JVMS 5.4.3.3 and 5.4.3.4.
  ThrowOr<Method*> FindMethod() const;
  // The instruction's linkage checks, and as much of selection as needs no receiver.
  ThrowOr<CallTarget> PlanCall(Method* resolved, Op op) const;
  // For a signature-polymorphic method, in place of the last two.
  ThrowOr<void> CheckPolymorphicCall(Op op) const;

 private:
  template <typename Describe>
  Thrown Refuse(CoreClass type, Describe describe) const;
  ThrowOr<bool> IsAccessible(Class* holder, uint16_t access_flags) const;
  std::string DescribeDenial(const Class* holder, uint16_t access_flags,
                             const std::string& member) const;
  std::string DescribeReference() const;
  ThrowOr<void> CheckAccess(const Method* method) const;
  ThrowOr<void> CheckConstraints(const Method* method) const;
  ThrowOr<void> CheckStaticness(const Method* method, Op op) const;
  ThrowOr<CallTarget> PlanSpecialCall(Method* resolved) const;

  Thread* self_;
  Class* caller_;
  Class* referenced_;
  const Symbol* name_;
  const Symbol* descriptor_;
};

}  // namespace siphon
