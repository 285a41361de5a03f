#pragma once

#include <string>

#include "base/address_map.h"
#include "classfile/code_view.h"
#include "metaspace/constant_pool.h"

namespace siphon {

enum class Intrinsic : uint16_t;
struct MethodState;

// The Code attribute, free of subroutines once the class is linked. It is never written again.
struct Code {
  uint16_t max_stack;
  uint16_t max_locals;
  uint16_t length;
  uint16_t handler_count;
  Ptr32<const ExceptionHandler> handler_table;
  Ptr32<const AttributeList> attributes;

  const uint8_t* bytes() const { return reinterpret_cast<const uint8_t*>(this + 1); }
  std::span<const ExceptionHandler> handlers() const {
    return {handler_table.get(), handler_count};
  }
};

// How invokevirtual and invokeinterface get from a resolved method to the selected one.
enum class Dispatch : uint8_t {
  kDirect,  // It is private, final, static or a constructor, or its class is final.
  kVtable,  // It is declared in a class.
  kItable,  // It is declared in an interface.
};

struct Method {
  enum Flag : uint16_t {
    kCallerSensitive = 1 << 0,
    kHidden = 1 << 1,  // By annotation, or as a member of a hidden class.
    kForceInline = 1 << 2,
    kDontInline = 1 << 3,
    kCompiledLambdaForm = 1 << 4,
    kScoped = 1 << 5,
    kConstructor = 1 << 6,
    kReservedStackAccess = 1 << 7,
    kSharesSubroutines = 1 << 8,  // Has paths that were never verified, so it is not optimized.
    // See runtime/redefinition/versions.h.
    kReplaced = 1 << 14,
    kOfVersion = 1 << 15,
  };

  // Every call of the method jumps through one of these: see codegen/frame.h.
  uint32_t entry = static_cast<uint32_t>(FirstCallEntry());
  uint32_t register_entry = static_cast<uint32_t>(FirstRegisterEntry());
  Ptr32<Class> holder;
  Ptr32<const Code> code;  // Null if abstract or native.
  Ptr32<const Symbol> name;
  Ptr32<const Symbol> descriptor;
  Ptr32<const AttributeList> attributes;
  Ptr32<MethodState> state;  // The tiers' own, from the first call on.
  // The index into the vtable; for kItable, a multiple of 8 that serves as the method's hash.
  // Nothing dispatches to the method of a version, so that has the version's address here.
  uint32_t dispatch_key = 0;
  uint16_t access_flags = 0;
  uint16_t flags = 0;
  uint16_t argument_slots = 0;  // With the receiver.
  Intrinsic intrinsic{};
  BasicType result_type = BasicType::kVoid;
  Dispatch dispatch = Dispatch::kDirect;
  bool is_overridden = false;  // By a loaded class, directly or not. Only for kVtable.

  bool Is(AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool Has(Flag flag) const { return (flags & flag) != 0; }
  bool is_static() const { return Is(kAccStatic); }
  // The class whose pool its code refers to, and whose owner keeps it alive. That is the holder,
  // unless a redefinition brought the method.
  Class* version() const {
    return Has(kOfVersion) ? FromAddress32<Class>(dispatch_key) : holder.get();
  }

  // -1 if unknown.
  int LineAt(int bci) const;
  // "java.util.List.indexOf(Ljava/lang/Object;)I"
  std::string FullName() const;
};
static_assert(kIsPlainData<Method> && kIsPlainData<Code>);

// Shows a method to the analyses of the classfile layer.
class MethodView final : public PoolView, public CodeView {
 public:
  explicit MethodView(const Method& method);
  MethodView(const MethodView&) = delete;
  ConstantTag TagAt(uint16_t index) const override;
  MemberText MemberAt(uint16_t index) const override;
  std::string_view ClassNameAt(uint16_t index) const override;
  std::string_view Utf8At(uint16_t index) const override;

 private:
  const ConstantPool& constants_;
};

}  // namespace siphon
