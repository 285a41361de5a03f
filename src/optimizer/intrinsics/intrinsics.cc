// Methods of the library that become a few nodes.
#include "metaspace/intrinsics.h"

#include <bit>

#include "optimizer/builder/builder.h"
#include "optimizer/intrinsics/boxes.h"
#include "optimizer/machine.h"

namespace siphon::optimizer {
namespace {

// Null unless the mirror is a constant.
Class* ClassOfMirror(Builder& builder, Node* mirror) {
  mirror = Unwrap(mirror);
  if (!mirror->Is(Opcode::kObjectConstant)) return nullptr;
  return builder.compilation().Use(Decode<Mirror>(*mirror->handle)->described);
}

Node* LoadDescribedClass(Builder& builder, Node* mirror) {
  if (const Class* klass = ClassOfMirror(builder, mirror))
    return builder.graph().ClassConstant(klass);
  const Node* origin = Unwrap(mirror);
  if (origin->Is(Opcode::kLoadMirror)) return origin->input(0);
  Node* load = builder.NewAccess(Opcode::kLoadField, BasicType::kInt, kImmutable, {mirror});
  load->value = offsetof(Mirror, described);
  return builder.Add(load);
}

Node* MirrorOfClass(Builder& builder, Node* klass) {
  if (klass->is_constant()) {
    return builder.compilation().MirrorConstant(
        FromAddress32<Class>(static_cast<uint32_t>(klass->value)));
  }
  Node* mirror = builder.Add(Opcode::kLoadMirror, Kind::kReference, {klass});
  mirror->type = {ClassOf(CoreClass::kClass), true, true};
  return mirror;
}

bool Give(Builder& builder, Node* result) {
  builder.Push(result);
  return true;
}

bool GiveTruth(Builder& builder, Test test) {
  return Give(builder, builder.Select(test, builder.graph().Int(1), builder.graph().Int(0)));
}

bool IdentityHash(Builder& builder, Method& method, NodeSpan arguments) {
  Graph& graph = builder.graph();
  Builder::Paths done;
  Node* object = arguments[0];
  const Builder::Path is_null = builder.Branch({Condition::kNotEqual, object, graph.Null()}, 0.999);
  Node* status = builder.NewAccess(Opcode::kLoadRaw, BasicType::kInt, kAnywhere,
                                   {object, graph.Long(offsetof(Object, status))});
  builder.CheckpointIfAllocating();
  Node* hash = builder.Binary(Opcode::kUshr, builder.Add(status), graph.Int(Object::kHashShift));
  const Builder::Path unset = builder.Branch({Condition::kNotEqual, hash, graph.Int(0)}, 0.99);
  builder.Push(hash);
  builder.Leave(done);
  builder.Resume(unset);
  builder.Call(CallInfo::Form::kDirect, &method, arguments);
  builder.Leave(done);
  builder.Resume(is_null);
  builder.Push(graph.Int(0));
  builder.Leave(done);
  builder.Join(done);
  return true;
}

bool Modifiers(Builder& builder, Method& method, NodeSpan arguments) {
  Graph& graph = builder.graph();
  Node* address = builder.Binary(
      Opcode::kAdd, builder.Convert(Kind::kLong, LoadDescribedClass(builder, arguments[0])),
      graph.Long(offsetof(Class, known_modifiers)));
  Node* known = builder.Add(
      builder.NewAccess(Opcode::kLoadRaw, BasicType::kChar, kAnywhere, {graph.Null(), address}));
  Builder::Paths done;
  const Builder::Path unknown = builder.Branch({Condition::kNotEqual, known, graph.Int(0)}, 0.99);
  builder.Push(builder.Binary(Opcode::kSub, known, graph.Int(1)));
  builder.Leave(done);
  builder.Resume(unknown);
  builder.Call(CallInfo::Form::kDirect, &method, arguments);
  builder.Leave(done);
  builder.Join(done);
  return true;
}

bool BuildListed(Builder& builder, Method& method, NodeSpan arguments) {
  Graph& graph = builder.graph();
  const auto class_kind = [&] {
    return builder.LoadMetadata(LoadDescribedClass(builder, arguments[0]), BasicType::kByte,
                                offsetof(Class, kind));
  };
  switch (method.intrinsic) {
    case Intrinsic::kObjectInit: {
      if (builder.HasFailed(TrapReason::kIntrinsic) && !arguments[0]->type.is_exact) return false;
      Node* class_flags = builder.LoadMetadata(builder.LoadClass(arguments[0]), BasicType::kChar,
                                               offsetof(Class, flags));
      if (class_flags->is_constant()) return (class_flags->value & Class::kHasFinalizer) == 0;
      builder.Guard({Condition::kNoCommonBits, class_flags, graph.Int(Class::kHasFinalizer)},
                    TrapReason::kIntrinsic);
      return true;
    }
    case Intrinsic::kGetClass:
      return Give(builder, MirrorOfClass(builder, builder.LoadClass(arguments[0])));
    case Intrinsic::kHashCode:
    case Intrinsic::kIdentityHashCode:
      return IdentityHash(builder, method, arguments);
    case Intrinsic::kCurrentThread: {
      Node* thread = builder.Add(Opcode::kCurrentThread, Kind::kReference, {});
      thread->type = {ClassOf(CoreClass::kThread), false, true};
      return Give(builder, thread);
    }
    case Intrinsic::kIsInstance:
      return GiveTruth(builder, {Condition::kInstanceOf, arguments[1],
                                 LoadDescribedClass(builder, arguments[0])});
    case Intrinsic::kIsAssignableFrom: {
      Node* sub = LoadDescribedClass(builder, builder.NullCheck(arguments[1]));
      return GiveTruth(builder,
                       {Condition::kSubtype, sub, LoadDescribedClass(builder, arguments[0])});
    }
    case Intrinsic::kIsArray:
      return GiveTruth(builder, {Condition::kGreaterOrEqual, class_kind(),
                                 graph.Int(static_cast<int>(ObjectKind::kPrimitiveArray))});
    case Intrinsic::kIsPrimitive:
      return GiveTruth(builder, {Condition::kEqual, class_kind(),
                                 graph.Int(static_cast<int>(ObjectKind::kPrimitive))});
    case Intrinsic::kIsInterface:
      return GiveTruth(builder,
                       {Condition::kCommonBits,
                        builder.LoadMetadata(LoadDescribedClass(builder, arguments[0]),
                                             BasicType::kChar, offsetof(Class, access_flags)),
                        graph.Int(kAccInterface)});
    case Intrinsic::kGetModifiers:
      return Modifiers(builder, method, arguments);
    case Intrinsic::kGetClassAccessFlags:
      return arguments[0]->type.is_non_null &&
             Give(builder, builder.LoadMetadata(LoadDescribedClass(builder, arguments[0]),
                                                BasicType::kChar, offsetof(Class, access_flags)));
    case Intrinsic::kReflectNewArray: {
      const Class* component = ClassOfMirror(builder, arguments[0]);
      Class* array = component != nullptr ? LoadAcquire(component->array_class).get() : nullptr;
      return array != nullptr && Give(builder, builder.NewArray(array, arguments[1]));
    }
    case Intrinsic::kAllocateInstance: {
      Class* klass = ClassOfMirror(builder, arguments[1]);
      if (klass == nullptr || !builder.premises().IsInitialized(klass) ||
          klass->kind >= ObjectKind::kMirror || klass->Is(kAccAbstract) || klass->is_interface()) {
        return false;
      }
      return Give(builder, builder.NewInstance(klass));
    }
    case Intrinsic::kReferenceRefersTo:
      return GiveTruth(
          builder, {Condition::kEqual,
                    builder.LoadField(arguments[0], method.holder->FindDeclaredField("referent"),
                                      Node::kVolatile),
                    arguments[1]});
    case Intrinsic::kReachabilityFence:
      builder.CheckpointIfAllocating();
      builder.Add(Opcode::kKeepAlive, Kind::kVoid, {arguments[0]});
      return true;
    case Intrinsic::kFloatToRawIntBits:
    case Intrinsic::kIntBitsToFloat:
    case Intrinsic::kDoubleToRawLongBits:
    case Intrinsic::kLongBitsToDouble:
      return Give(builder,
                  builder.Add(Opcode::kReinterpret, KindOf(method.result_type), {arguments[0]}));
    case Intrinsic::kSqrt:
      return Give(builder, builder.Add(Opcode::kSqrt, Kind::kDouble, {arguments[0]}));
    case Intrinsic::kLoadFence:
    case Intrinsic::kStoreFence:
    case Intrinsic::kFullFence:
      builder.Add(
          Opcode::kFence, Kind::kVoid, {},
          static_cast<int>(method.intrinsic == Intrinsic::kFullFence ? FenceKind::kFull
                                                                     : FenceKind::kCompiler));
      return true;
    default:
      return BuildReflectionIntrinsic(builder, method, arguments);
  }
}

// The library's code for longs divides.
bool MultiplyExactly(Builder& builder, NodeSpan arguments) {
  if (arguments[1]->kind != Kind::kLong || builder.HasFailed(TrapReason::kIntrinsic)) return false;
  Node* product = builder.Binary(Opcode::kMul, arguments[0], arguments[1]);
  Node* high = builder.Binary(Opcode::kMulHigh, arguments[0], arguments[1]);
  builder.Guard(
      {Condition::kEqual, high, builder.Binary(Opcode::kShr, product, builder.graph().Int(63))},
      TrapReason::kIntrinsic);
  return Give(builder, product);
}

// Of Math, StrictMath, Integer and Long.
bool BuildNumeric(Builder& builder, Method& method, NodeSpan arguments) {
  struct Simple {
    std::string_view name;
    Opcode op;
    int value = 0;
  };
  static constexpr Simple kSimple[] = {
      {"min", Opcode::kMin},
      {"max", Opcode::kMax},
      {"abs", Opcode::kAbs},
      {"sqrt", Opcode::kSqrt},
      {"fma", Opcode::kMultiplyAdd},
      {"rint", Opcode::kRound, 0},
      {"floor", Opcode::kRound, 1},
      {"ceil", Opcode::kRound, 2},
      {"multiplyHigh", Opcode::kMulHigh},
      {"bitCount", Opcode::kBitCount},
      {"numberOfLeadingZeros", Opcode::kLeadingZeros},
      {"numberOfTrailingZeros", Opcode::kTrailingZeros},
      {"reverseBytes", Opcode::kReverseBytes},
  };
  if (method.name->view() == "multiplyExact") return MultiplyExactly(builder, arguments);
  if (method.name->view() == "pow" && arguments[1]->IsConstant(std::bit_cast<int64_t>(2.0))) {
    return Give(builder, builder.Binary(Opcode::kMul, arguments[0], arguments[0]));
  }
  const Simple* simple = std::ranges::find(kSimple, method.name->view(), &Simple::name);
  if (simple == std::end(kSimple) || !MachineHas(simple->op)) return false;
  Node* node = builder.graph().NewNode(simple->op, KindOf(method.result_type), arguments);
  node->value = simple->value;
  return Give(builder, builder.Add(node));
}

bool Cast(Builder& builder, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kType)) return false;
  if (Class* klass = ClassOfMirror(builder, arguments[0])) {
    return !klass->is_primitive() && Give(builder, builder.CheckCast(arguments[1], klass));
  }
  builder.Guard({Condition::kCastable, arguments[1], LoadDescribedClass(builder, arguments[0])},
                TrapReason::kType);
  return Give(builder, arguments[1]);
}

bool CheckIndex(Builder& builder, NodeSpan arguments) {
  if (arguments[0]->kind != Kind::kInt || builder.HasFailed(TrapReason::kRange)) return false;
  builder.Guard({Condition::kGreaterOrEqual, arguments[1], builder.graph().Int(0)},
                TrapReason::kRange);
  return Give(builder, builder.BoundsCheck(arguments[0], arguments[1]));
}

}  // namespace

bool BuildIntrinsic(Builder& builder, Method& method, NodeSpan arguments) {
  if (BuildListed(builder, method, arguments)) return true;
  if (method.holder->loader() != BootLoaderData()) return false;
  if (BuildBox(builder, method, arguments)) return true;
  const std::string_view holder = method.holder->name->view();
  const std::string_view name = method.name->view();
  if (holder == "jdk/internal/misc/Unsafe") return BuildUnsafeIntrinsic(builder, method, arguments);
  if (holder == "java/lang/Math" || holder == "java/lang/StrictMath" ||
      holder == "java/lang/Integer" || holder == "java/lang/Long") {
    if (BuildNumeric(builder, method, arguments)) return true;
  }
  if (holder == "java/lang/Class" && name == "cast") return Cast(builder, arguments);
  if (holder == "jdk/internal/util/Preconditions") return CheckIndex(builder, arguments);
  if (holder == "java/lang/Thread" && name == "onSpinWait") {
    builder.Add(Opcode::kFence, Kind::kVoid, {}, static_cast<int>(FenceKind::kSpinWait));
    return true;
  }
  if (holder == "java/lang/invoke/MethodHandleImpl") {
    if (name == "profileBoolean") return Give(builder, arguments[0]);
    if (name == "isCompileConstant") {
      return Give(builder, builder.graph().Int(Unwrap(arguments[0])->is_constant()));
    }
  }
  return false;
}

}  // namespace siphon::optimizer
