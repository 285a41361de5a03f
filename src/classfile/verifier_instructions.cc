// The rule for each instruction (JVMS 4.10.1.9).
#include <algorithm>

#include "classfile/descriptor.h"
#include "classfile/grammar.h"
#include "classfile/stack_effect.h"
#include "classfile/type_checker.h"

namespace siphon {
namespace {

using Type = VerificationType;
using enum ConstantTag;

constexpr const char* kBadOperand = "Bad type on operand stack";

template <typename... Tags>
constexpr uint32_t TagSet(Tags... tags) {
  return ((uint32_t{1} << static_cast<int>(tags)) | ...);
}

size_t Dimensions(std::string_view name) { return name.find_first_not_of('['); }

}  // namespace

inline void TypeChecker::Push(Type type) {
  if (depth_ + (type.is_wide() ? 2 : 1) > method_->max_stack) [[unlikely]] {
    return Fail("Operand stack overflow", "Exceeded max stack size.");
  }
  stack_[depth_++] = type;
  if (type.is_wide()) stack_[depth_++] = type.tail();
}

inline Type TypeChecker::PopSlot() {
  if (depth_ > 0) [[likely]]
    return stack_[--depth_];
  Fail("Operand stack underflow", "Attempt to pop empty stack.");
  return {};
}

inline Type TypeChecker::Pop(Type wanted) {
  if (wanted.is_wide()) {
    if (depth_ < 2) Fail("Operand stack underflow", "Attempt to pop empty stack.");
    PopAssignable(wanted.tail());
  }
  return PopAssignable(wanted);
}

inline Type TypeChecker::PopAssignable(Type wanted) {
  const Type found = PopSlot();
  if (found == wanted) return found;
  if (!failed() && types_.IsAssignable(found, wanted)) return found;
  FailType(kBadOperand, found, "stack", depth_, types_.Describe(wanted));
  return {};
}

// The object need not be initialised.
Type TypeChecker::PopReference() {
  const Type found = PopSlot();
  if (!found.is_reference()) FailType(kBadOperand, found, "stack", depth_, "reference type");
  return found;
}

void TypeChecker::CheckInstruction(Instruction instruction) {
  const Op op = instruction.op();
  if (const PrimitiveEffect& effect = kPrimitiveEffects[op - Op::kNop]; effect.applies) {
    if (effect.top != 0) Pop(Type::OfLetter(effect.top));
    if (effect.below != 0) Pop(Type::OfLetter(effect.below));
    if (effect.result != 0) Push(Type::OfLetter(effect.result));
    return;
  }
  switch (op) {
    case Op::kAconstNull:
      return Push(Type::kNull);
    case Op::kLdc... Op::kLdc2W:
      return CheckConstant(instruction);
    case Op::kIload... Op::kAload:
      return CheckLoad(op, instruction.local());
    case Op::kIstore... Op::kAstore:
      return CheckStore(op, instruction.local());
    case Op::kIaload... Op::kSaload:
    case Op::kIastore... Op::kSastore:
      return CheckArrayAccess(op);
    case Op::kPop... Op::kSwap:
      return CheckShuffle(op);
    case Op::kIinc:
      return ExpectLocal(instruction.local(), Type::kInt);
    case Op::kIfIcmpeq... Op::kIfIcmple:
      Pop(Type::kInt);
      [[fallthrough]];
    case Op::kIfeq... Op::kIfle:
      Pop(Type::kInt);
      return CheckJump(instruction.s2());
    case Op::kIfAcmpeq:
    case Op::kIfAcmpne:
      PopReference();
      [[fallthrough]];
    case Op::kIfnull:
    case Op::kIfnonnull:
      PopReference();
      [[fallthrough]];
    case Op::kGoto:
      return CheckJump(instruction.s2());
    case Op::kGotoW:
      return CheckJump(instruction.s4());
    case Op::kTableswitch:
    case Op::kLookupswitch:
      return CheckSwitch(instruction);
    case Op::kIreturn... Op::kReturn:
      return CheckReturn(op);
    case Op::kGetstatic... Op::kPutfield:
      return CheckFieldAccess(instruction);
    case Op::kInvokevirtual... Op::kInvokedynamic:
      return CheckInvoke(instruction);
    case Op::kNew... Op::kAnewarray:
    case Op::kMultianewarray:
      return CheckAllocation(instruction);
    case Op::kArraylength:
      if (const Type array = PopReference(); array != Type::kNull && !types_.IsArray(array)) {
        FailArray(op, array);
      }
      return Push(Type::kInt);
    case Op::kAthrow:
      Pop(types_.Named("java/lang/Throwable"));
      return;
    case Op::kCheckcast:
    case Op::kInstanceof: {
      const Type type = ClassOperand(instruction.u2());
      Pop(types_.object());
      return Push(op == Op::kCheckcast ? type : Type::kInt);
    }
    case Op::kMonitorenter:
    case Op::kMonitorexit:
      PopReference();
      return;
    default:  // Subroutines cannot be type checked.
      return Fail(instruction.is_wide() ? "Bad wide instruction"
                                        : fmt::format("Bad instruction: {:02x}", op - Op::kNop));
  }
}

// kNull stands for any reference. A long or a double never outlives its second slot.
void TypeChecker::ExpectLocal(int local, Type wanted) {
  const Type found = LocalAt(local);
  if (wanted == Type::kNull ? found.is_reference() : found == wanted) return;
  if (local + (wanted.is_wide() ? 1 : 0) >= method_->max_locals) {
    return Fail(
        wanted.is_wide() ? "get long/double overflows locals" : "Local variable table overflow",
        fmt::format("Local index {} is invalid", local));
  }
  FailType("Bad local variable type", found, "locals", local,
           wanted == Type::kNull ? "reference type" : types_.Describe(wanted));
}

void TypeChecker::CheckLoad(Op op, int local) {
  ExpectLocal(local, op == Op::kAload ? Type::kNull : Type::OfLetter("IJFD"[op - Op::kIload]));
  Push(LocalAt(local));
}

void TypeChecker::CheckStore(Op op, int local) {
  const Type type =
      op == Op::kAstore ? PopReference() : Pop(Type::OfLetter("IJFD"[op - Op::kIstore]));
  const int end = local + (type.is_wide() ? 2 : 1);
  if (end > method_->max_locals) {
    return Fail("Local variable table overflow", fmt::format("Local index {} is invalid", local));
  }
  if (LocalAt(local) == type) return;
  if (locals_[local].is_tail()) SetLocal(local - 1, Type::kTop);
  if (locals_[end - 1].is_wide()) SetLocal(end, Type::kTop);
  SetLocal(local, type);
  if (type.is_wide()) SetLocal(local + 1, type.tail());
}

void TypeChecker::FailArray(Op op, Type found) {
  Fail(fmt::format("Bad type on operand stack in {}", InfoOf(op).mnemonic),
       fmt::format("Invalid type: {} (current frame, stack[{}])", types_.Describe(found), depth_));
}

void TypeChecker::CheckArrayAccess(Op op) {
  const bool is_store = op >= Op::kIastore;
  const char letter = "IJFDLBCS"[op - (is_store ? Op::kIastore : Op::kIaload)];
  // Whether a reference fits the array is checked when it is stored.
  if (is_store) Pop(letter == 'L' ? types_.object() : Type::OfLetter(letter));
  Pop(Type::kInt);
  const Type array = PopReference();
  if (array != Type::kNull) {
    const char element = types_.IsArray(array) ? types_.NameOf(array)[1] : 0;
    const char kind = element == '[' ? 'L' : element == 'Z' ? 'B' : element;
    if (kind != letter) return FailArray(op, array);
  }
  if (is_store) return;
  if (letter != 'L') return Push(Type::OfLetter(letter));
  Push(array == Type::kNull ? array : types_.ComponentOf(array));
}

// A shuffle moves one or two groups of slots, and may split no long or double between groups.
void TypeChecker::CheckShuffle(Op op) {
  const OpInfo& info = InfoOf(op);
  if (depth_ < info.pops) return Fail("Operand stack underflow", "Attempt to pop empty stack.");
  const int top_group = op == Op::kPop2 || IsBetween(op, Op::kDup2, Op::kDup2X2) ? 2 : 1;
  for (int i = 1; i <= info.pops; ++i) {
    const Type type = stack_[depth_ - i];
    if (type == Type::kTop || (type.is_tail() && (i == top_group || i == info.pops))) {
      return FailType(kBadOperand, type, "stack", depth_ - i, "category1 type");
    }
  }
  if (depth_ + info.pushes - info.pops > method_->max_stack) {
    return Fail("Operand stack overflow", "Exceeded max stack size.");
  }
  depth_ = Shuffle(op, stack_.data() + depth_) - stack_.data();
}

void TypeChecker::CheckSwitch(Instruction instruction) {
  const int first_word = 4 - bci_ % 4;
  for (int i = 1; file_.major_version < 51 && i < first_word; ++i) {
    if (instruction.u1(i) != 0) return Fail("Nonzero padding byte in lookupswitch or tableswitch");
  }
  const int count = instruction.case_count();
  for (int i = 1; i < count; ++i) {
    if (instruction.case_key(i - 1) >= instruction.case_key(i)) {
      return Fail("Bad lookupswitch instruction");
    }
  }
  Pop(Type::kInt);
  // By offset, which unlike a target cannot overflow.
  CheckJump(instruction.s4(first_word));
  const int stride = instruction.raw_op() == Op::kTableswitch ? 4 : 8;
  for (int i = 0; i < count; ++i) CheckJump(instruction.s4(first_word + 12 + stride * i));
}

void TypeChecker::CheckReturn(Op op) {
  if (op == Op::kReturn) {
    if (result_ != Type::kVoid) return Fail("Method expects a return value");
    if (this_is_uninitialized_ && file_.Utf8(method_->name_index) == "<init>") {
      Fail("Constructor must call super() or this() before return");
    }
    return;
  }
  const Type found =
      op == Op::kAreturn ? PopReference() : Pop(Type::OfLetter("IJFD"[op - Op::kIreturn]));
  if (result_ == Type::kVoid) return Fail("Method does not expect a return value");
  if (!failed() && !types_.IsAssignable(found, result_)) {
    FailType("Bad return type", found, "stack", depth_,
             types_.Describe(result_) + " (from method signature)");
  }
}

bool TypeChecker::ExpectConstant(uint16_t index, uint32_t allowed_tags) {
  const bool exists = index != 0 && index < file_.tags.size();
  if (exists && (allowed_tags & TagSet(file_.tags[index])) != 0) return true;
  Fail(fmt::format("Illegal {} {} in class {}",
                   exists ? "type at constant pool entry" : "constant pool index", index,
                   DottedName(file_.ClassName(file_.this_class))),
       fmt::format("Constant pool index {} is invalid", index));
  return false;
}

Type TypeChecker::ClassOperand(uint16_t index) {
  return ExpectConstant(index, TagSet(kClass)) ? types_.OfClassEntry(index) : types_.object();
}

void TypeChecker::CheckConstant(Instruction instruction) {
  const uint16_t index = instruction.pool_index();
  const bool is_wide = instruction.raw_op() == Op::kLdc2W;
  if (!ExpectConstant(index, is_wide ? TagSet(kLong, kDouble, kDynamic)
                                     : TagSet(kInteger, kFloat, kString, kClass, kMethodHandle,
                                              kMethodType, kDynamic))) {
    return;
  }
  switch (file_.tags[index]) {
    case kInteger:
      return Push(Type::kInt);
    case kFloat:
      return Push(Type::kFloat);
    case kLong:
      return Push(Type::kLong);
    case kDouble:
      return Push(Type::kDouble);
    case kString:
      return Push(types_.Named("java/lang/String"));
    case kClass:
      return Push(types_.Named("java/lang/Class"));
    case kMethodHandle:
      return Push(types_.Named("java/lang/invoke/MethodHandle"));
    case kMethodType:
      return Push(types_.Named("java/lang/invoke/MethodType"));
    default:
      const Type type = types_.OfFieldDescriptor(Second(Second(index)));
      if (type.is_wide() != is_wide) ExpectConstant(index, 0);
      return Push(type);
  }
}

void TypeChecker::CheckAllocation(Instruction instruction) {
  const Op op = instruction.raw_op();
  if (op == Op::kNewarray) {
    const unsigned element = instruction.u1() - static_cast<int>(BasicType::kBoolean);
    if (element >= 8) return Fail("Illegal newarray instruction");
    Pop(Type::kInt);
    return Push(types_.Named(std::string_view("[Z[C[F[D[B[S[I[J").substr(2 * element, 2)));
  }
  const Type type = ClassOperand(instruction.u2());
  const size_t dimensions = Dimensions(types_.NameOf(type));
  if (op == Op::kNew) {
    if (dimensions != 0) return Fail("Illegal new instruction");
    return Push({Type::kUninitialized, static_cast<uint32_t>(bci_)});
  }
  if (op == Op::kAnewarray) {
    Pop(Type::kInt);
    if (dimensions == kMaxArrayDimensions) {
      return Fail("Illegal anewarray instruction, array has more than 255 dimensions");
    }
    return Push(types_.ArrayOf(type));
  }
  const size_t lengths = instruction.u1(3);
  if (dimensions == 0) return Fail("Illegal constant pool index in multianewarray instruction");
  if (lengths == 0 || lengths > dimensions) {
    return Fail(fmt::format("Illegal dimension in multianewarray instruction: {}", lengths));
  }
  for (size_t i = 0; i < lengths; ++i) Pop(Type::kInt);
  Push(type);
}

void TypeChecker::CheckFieldAccess(Instruction instruction) {
  const Op op = instruction.raw_op();
  const uint16_t index = instruction.u2();
  if (!ExpectConstant(index, TagSet(kFieldref))) return;
  const Type owner = types_.OfClassEntry(First(index));
  if (types_.IsArray(owner)) {
    return Fail(fmt::format("Expecting reference to class in class {} at constant pool index {}",
                            DottedName(file_.ClassName(file_.this_class)), index));
  }
  const Type type = types_.OfFieldDescriptor(Second(Second(index)));
  if (op == Op::kPutstatic || op == Op::kPutfield) Pop(type);
  if (op >= Op::kGetfield) {
    Type receiver = op == Op::kGetfield ? Pop(owner) : PopSlot();
    // A constructor may set its own class's fields before it calls another.
    if (receiver == Type::kUninitializedThis && owner == types_.current() && IsOwnField(index)) {
      receiver = owner;
    }
    if (failed()) return;
    if (op == Op::kPutfield && !types_.IsAssignable(receiver, owner)) {
      return FailType("Bad type on operand stack in putfield", receiver, "stack", depth_,
                      types_.Describe(owner));
    }
    CheckProtected(index, receiver, op == Op::kGetfield ? "data in getfield" : "data in putfield");
  }
  if (op == Op::kGetstatic || op == Op::kGetfield) Push(type);
}

bool TypeChecker::IsOwnField(uint16_t index) {
  const auto key = [this](uint16_t name, uint16_t descriptor) {
    return uint64_t{field_texts_.IdOf(file_.Utf8(name))} << 32 |
           field_texts_.IdOf(file_.Utf8(descriptor));
  };
  if (own_fields_.empty()) {
    for (const ClassFile::Field& field : file_.fields) {
      own_fields_.push_back(key(field.name_index, field.descriptor_index));
    }
    std::sort(own_fields_.begin(), own_fields_.end());
  }
  return std::binary_search(own_fields_.begin(), own_fields_.end(),
                            key(First(Second(index)), Second(Second(index))));
}

void TypeChecker::CheckProtected(uint16_t index, Type receiver, const char* what) {
  if (failed() || types_.MayUseMember(index, receiver)) return;
  FailType(fmt::format("Bad access to protected {}", what), receiver, "stack", depth_,
           types_.Describe(types_.current()));
}

void TypeChecker::CheckInvoke(Instruction instruction) {
  const Op op = instruction.raw_op();
  const uint16_t index = instruction.u2();
  uint32_t tags = TagSet(kMethodref);
  if (op == Op::kInvokeinterface) {
    tags = TagSet(kInterfaceMethodref);
  } else if (op == Op::kInvokedynamic) {
    tags = TagSet(kInvokeDynamic);
  } else if (op != Op::kInvokevirtual && file_.major_version >= 52) {
    tags |= TagSet(kInterfaceMethodref);
  }
  if (!ExpectConstant(index, tags)) return;
  const TypeSystem::Signature signature = types_.OfMethodDescriptor(Second(Second(index)));
  if (op == Op::kInvokeinterface) {
    if (instruction.u1(3) != signature.slots + 1) {
      return Fail("Inconsistent args count operand in invokeinterface");
    }
    if (instruction.u1(4) != 0) return Fail("Fourth operand byte of invokeinterface must be zero");
  } else if (op == Op::kInvokedynamic && instruction.u2(3) != 0) {
    return Fail("Third and fourth operand bytes of invokedynamic must be zero");
  }
  const Type owner = op == Op::kInvokedynamic ? Type() : types_.OfClassEntry(First(index));
  const std::string_view name = file_.Utf8(First(Second(index)));
  const bool is_constructor = name[0] == '<';
  if (is_constructor && (op != Op::kInvokespecial || name != "<init>")) {
    return Fail("Illegal call to internal method");
  }
  if (op == Op::kInvokespecial && !is_constructor) CheckSpecialTarget(index, owner);

  for (size_t i = signature.parameters.size(); i > 0 && !failed(); --i) {
    Pop(signature.parameters[i - 1]);
  }
  if (is_constructor) {
    CheckConstructorCall(index, owner);
    if (signature.result != Type::kVoid) Fail("Return type must be void in <init> method");
  } else if (op == Op::kInvokespecial) {
    Pop(types_.current());
  } else if (op == Op::kInvokevirtual) {
    CheckProtected(index, Pop(owner), "data in invokevirtual");
  } else if (op == Op::kInvokeinterface) {
    Pop(owner);
  }
  if (signature.result != Type::kVoid) Push(signature.result);
}

bool TypeChecker::IsCurrentOrSuperclass(Type type) {
  return type == types_.current() ||
         (file_.super_class != 0 && type == types_.OfClassEntry(file_.super_class));
}

void TypeChecker::CheckSpecialTarget(uint16_t index, Type owner) {
  if (IsCurrentOrSuperclass(owner)) return;
  for (const uint16_t interface : file_.interfaces) {
    if (owner == types_.OfClassEntry(interface)) return;
  }
  if (!types_.IsAssignable(types_.current(), owner)) {
    Fail("Bad invokespecial instruction: current class isn't assignable to reference class.");
  } else if (file_.tags[index] == kInterfaceMethodref) {
    Fail(
        "Bad invokespecial instruction: interface method reference is in an indirect "
        "superinterface.");
  }
}

void TypeChecker::CheckConstructorCall(uint16_t index, Type owner) {
  const Type receiver = PopReference();
  if (failed()) return;
  Type initialized = types_.current();
  if (receiver == Type::kUninitializedThis) {
    if (!IsCurrentOrSuperclass(owner)) {
      return Fail("Bad <init> method call",
                  fmt::format("Type {} is not assignable to {}", types_.Describe(owner),
                              types_.Describe(initialized)));
    }
    this_is_uninitialized_ = false;
  } else if (receiver.kind() == Type::kUninitialized) {
    initialized = ClassOperand(Instruction(method_->bytecode.data(), receiver.payload()).u2());
    if (initialized != owner) {
      return Fail("Call to wrong <init> method",
                  fmt::format("Type {} (constant pool {}) is not assignable to {}",
                              types_.Describe(owner), First(index), types_.Describe(initialized)));
    }
    CheckProtected(index, initialized, "<init> method");
  } else {
    return Fail("Bad operand type when invoking <init>",
                fmt::format("Invalid type: {} (current frame, stack[{}])",
                            types_.Describe(receiver), depth_));
  }
  ReplaceUninitialized(receiver, initialized);
  // A constructor that throws may have run in part, so a handler must accept both states.
  if (!handlers_.empty() && !failed()) CheckHandlers();
}

}  // namespace siphon
