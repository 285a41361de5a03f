// Rewrites an instruction once its operand is resolved. The operand is written before the opcode,
// and the slow form reads the original bytecode, so a thread that races sees one form or the other.
#include <cstring>

#include "codegen/method_state.h"
#include "interpreter/quick_ops.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"

namespace siphon {
namespace {

Mutex<LockRank::kDynamicOperands> dynamic_operand_lock;

Quick FieldAccessOf(BasicType type, bool is_put) {
  switch (type) {
    case BasicType::kBoolean:
      return is_put ? Quick::kPutBoolean : Quick::kGetByte;
    case BasicType::kByte:
      return is_put ? Quick::kPutByte : Quick::kGetByte;
    case BasicType::kChar:
      return is_put ? Quick::kPutShort : Quick::kGetChar;
    case BasicType::kShort:
      return is_put ? Quick::kPutShort : Quick::kGetShort;
    case BasicType::kLong:
    case BasicType::kDouble:
      return is_put ? Quick::kPutLong : Quick::kGetLong;
    case BasicType::kReference:
      return is_put ? Quick::kPutReference : Quick::kGetInt;
    default:
      return is_put ? Quick::kPutInt : Quick::kGetInt;
  }
}

class Quickener {
 public:
  Quickener(Thread& self, MethodState& state, uint8_t* position)
      : self_(self),
        method_(*state.method),
        position_(position),
        instruction_(method_.code->bytes(), static_cast<int>(position - state.quick_code())) {}

  ThrowOr<Quick> Run() {
    const Op op = instruction_.op();
    const Quick quick = TRY(op == Op::kNew ? New() : IsInvoke(op) ? Invoke() : FieldAccess());
    if (is_final_) StoreRelease(opcode(), static_cast<uint8_t>(quick));
    return quick;
  }

 private:
  uint8_t& opcode() const { return OpcodeAt(*method_.state, instruction_.bci()); }

  ThrowOr<void> Initialize(Class* klass) {
    TRY(EnsureInitialized(self_, klass));
    is_final_ = klass->is_initialized();
    return {};
  }

  ThrowOr<Quick> New() {
    Class* klass = TRY(ResolveClass(self_, method_.version(), instruction_.pool_index()));
    if (klass->Is(kAccAbstract) || klass->is_interface()) {
      return self_.Throw(CoreClass::kInstantiationError, "{}", klass->ExternalName());
    }
    TRY(Initialize(klass));
    return Quick::kNew;
  }

  ThrowOr<Quick> FieldAccess() {
    const Op op = instruction_.op();
    const Field* field = TRY(ResolveField(self_, &method_, instruction_.pool_index(), op));
    const bool is_put = op == Op::kPutfield || op == Op::kPutstatic;
    if (field->is_static()) {
      TRY(Initialize(field->holder));
      return is_put ? Quick::kPutStatic : Quick::kGetStatic;
    }
    // Only the general templates have a fence, and the barrier of a weak load.
    if (field->offset > UINT16_MAX || (is_put ? field->Is(kAccVolatile) : IsReferent(*field))) {
      return is_put ? Quick::kPutAnyField : Quick::kGetAnyField;
    }
    const auto offset = static_cast<uint16_t>(field->offset);
    std::memcpy(position_ + 1, &offset, sizeof offset);
    return FieldAccessOf(field->type, is_put);
  }

  Quick LinkDynamic(const CallTarget& target) {
    const MutexLock lock(dynamic_operand_lock);
    if (opcode() == static_cast<uint8_t>(Op::kInvokedynamic)) {
      auto* call = method_.version()->owner->arena.New<LinkedCall>();
      *call = {target.method, target.appendix};
      const uint32_t address = Address32(call);
      std::memcpy(position_ + 1, &address, sizeof address);
      StoreRelease(opcode(), static_cast<uint8_t>(Quick::kCallDynamic));
    }
    return Quick::kCallDynamic;
  }

  ThrowOr<Quick> Invoke() {
    const Op op = instruction_.op();
    const CallTarget target = TRY(ResolveCall(self_, &method_, instruction_.bci()));
    if (op == Op::kInvokedynamic) return LinkDynamic(target);
    const ConstantPool& pool = method_.version()->pool;
    if (pool.resolved_polymorphic_call(instruction_.pool_index()) != nullptr) {
      return Quick::kCallPolymorphic;
    }
    const int result_slots = SlotCount(target.method->result_type);
    const bool is_plain = target.receiver_check == nullptr &&
                          target.method == pool.resolved_method(instruction_.pool_index());
    if (op == Op::kInvokeinterface) {
      const bool uses_itable = is_plain && target.dispatch == Dispatch::kItable;
      return uses_itable ? Quick::kCallItable + result_slots : Quick::kCallSelectedLong;
    }
    if (!is_plain) return Quick::kCallSelected;
    if (op == Op::kInvokestatic) {
      TRY(Initialize(target.method->holder));
      return Quick::kCallStatic + result_slots;
    }
    if (target.dispatch == Dispatch::kItable) return Quick::kCallItableShort;
    return (target.dispatch == Dispatch::kDirect ? Quick::kCallDirect : Quick::kCallVtable) +
           result_slots;
  }

  Thread& self_;
  Method& method_;
  uint8_t* position_;
  Instruction instruction_;
  bool is_final_ = true;
};

}  // namespace

uint64_t Quicken(Thread& self, MethodState& state, uint8_t* position) {
  return static_cast<uint64_t>(Quickener(self, state, position).Run().value());
}

}  // namespace siphon
