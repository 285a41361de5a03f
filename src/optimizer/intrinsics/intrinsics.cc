// The dispatch by id, and the methods of objects, classes and threads that become a few nodes.
#include "optimizer/intrinsics/intrinsics.h"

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

bool GiveTruth(Builder& builder, Test test) {
  return Give(builder, builder.Select(test, builder.graph().Int(1), builder.graph().Int(0)));
}

Node* LoadKind(Builder& builder, Node* mirror) {
  return builder.LoadMetadata(LoadDescribedClass(builder, mirror), BasicType::kByte,
                              offsetof(Class, kind));
}

bool GiveHasFlag(Builder& builder, Node* mirror, Class::Flag flag) {
  Node* class_flags = builder.LoadMetadata(LoadDescribedClass(builder, mirror), BasicType::kChar,
                                           offsetof(Class, flags));
  return GiveTruth(builder, {Condition::kCommonBits, class_flags, builder.graph().Int(flag)});
}

// Pushes the mirror of `klass`, or does `otherwise` if that is 0.
bool GiveMirrorOr(Builder& builder, Node* klass, double probability,
                  FunctionRef<void()> otherwise) {
  Builder::Paths done;
  const Builder::Path none =
      builder.Branch({Condition::kNotEqual, klass, builder.graph().Int(0)}, probability);
  if (!klass->IsConstant(0))
    builder.Push(MirrorOfClass(builder, builder.Refine(klass, {}, nullptr)));
  builder.Leave(done);
  builder.Resume(none);
  otherwise();
  builder.Leave(done);
  builder.Join(done);
  return true;
}

bool AddFence(Builder& builder, FenceKind kind) {
  builder.Add(Opcode::kFence, Kind::kVoid, {}, static_cast<int>(kind));
  return true;
}

}  // namespace

Node* MirrorOfClass(Builder& builder, Node* klass) {
  if (klass->is_constant()) {
    return builder.compilation().MirrorConstant(
        FromAddress32<Class>(static_cast<uint32_t>(klass->value)));
  }
  Node* mirror = builder.Add(Opcode::kLoadMirror, Kind::kReference, {klass});
  mirror->type = {ClassOf(CoreClass::kClass), true, true};
  return mirror;
}

bool BuildIntrinsic(Builder& builder, Method& method, NodeSpan arguments) {
#define SIPHON_BUILD_CALL false
#define SIPHON_BUILD_NODES(Name) Build##Name(builder, method, arguments)
#define SIPHON_BUILD(id, name, descriptor, versions, entry, optimizer) \
  case Intrinsic::id:                                                  \
    return SIPHON_BUILD_##optimizer;
  switch (method.intrinsic) {
    SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_BUILD)
    default:
      return false;
  }
}

bool BuildCallThroughHandle(Builder& builder, Method& method, NodeSpan arguments) {
  return builder.CallThroughHandle(&method, builder.graph().zone().Copy(arguments));
}

// All handles that guard with a test share their bytecode and its profile, so each counts for
// itself.
bool BuildProfiledBoolean(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  const Node* counters = Unwrap(arguments[1]);
  if (!counters->Is(Opcode::kObjectConstant) || Decode<Array>(*counters->handle)->length != 2) {
    return Give(builder, arguments[0]);
  }
  const auto count = [&](int outcome) {
    return Decode<Array>(*counters->handle)->Element<uint32_t>(outcome);
  };
  return Give(builder, builder.WithOutcomes(arguments[0], count(0), count(1)));
}

bool BuildIsConstant(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return Give(builder, builder.graph().Int(Unwrap(arguments[0])->is_constant()));
}

bool BuildObjectInit(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kIntrinsic) && !arguments[0]->type.is_exact) return false;
  Node* class_flags = builder.LoadMetadata(builder.LoadClass(arguments[0]), BasicType::kChar,
                                           offsetof(Class, flags));
  if (class_flags->is_constant()) return (class_flags->value & Class::kHasFinalizer) == 0;
  builder.Guard({Condition::kNoCommonBits, class_flags, builder.graph().Int(Class::kHasFinalizer)},
                TrapReason::kIntrinsic);
  return true;
}

bool BuildGetClass(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return Give(builder, MirrorOfClass(builder, builder.LoadClass(arguments[0])));
}

bool BuildClone(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return CloneInstance(builder, arguments[0]) || CloneArray(builder, arguments[0]);
}

bool BuildIdentityHash(Builder& builder, Method& method, NodeSpan arguments) {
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

bool BuildModifiers(Builder& builder, Method& method, NodeSpan arguments) {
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

bool BuildIsInstance(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveTruth(
      builder, {Condition::kInstanceOf, arguments[1], LoadDescribedClass(builder, arguments[0])});
}

bool BuildIsAssignableFrom(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  Node* sub = LoadDescribedClass(builder, builder.NullCheck(arguments[1]));
  return GiveTruth(builder, {Condition::kSubtype, sub, LoadDescribedClass(builder, arguments[0])});
}

bool BuildIsArray(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveTruth(builder, {Condition::kGreaterOrEqual, LoadKind(builder, arguments[0]),
                             builder.graph().Int(static_cast<int>(ObjectKind::kPrimitiveArray))});
}

bool BuildIsPrimitive(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveTruth(builder, {Condition::kEqual, LoadKind(builder, arguments[0]),
                             builder.graph().Int(static_cast<int>(ObjectKind::kPrimitive))});
}

bool BuildIsInterface(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveTruth(builder, {Condition::kCommonBits,
                             builder.LoadMetadata(LoadDescribedClass(builder, arguments[0]),
                                                  BasicType::kChar, offsetof(Class, access_flags)),
                             builder.graph().Int(kAccInterface)});
}

bool BuildIsHidden(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveHasFlag(builder, arguments[0], Class::kHidden);
}

bool BuildIsRecord(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return GiveHasFlag(builder, arguments[0], Class::kRecord);
}

bool BuildSuperclass(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  Graph& graph = builder.graph();
  Node* klass = LoadDescribedClass(builder, arguments[0]);
  Node* super = builder.Select({Condition::kLess, LoadKind(builder, arguments[0]),
                                graph.Int(static_cast<int>(ObjectKind::kPrimitiveArray))},
                               builder.LoadMetadata(klass, BasicType::kInt, offsetof(Class, super)),
                               graph.ClassConstant(ClassOf(CoreClass::kObject)));
  Node* access = builder.LoadMetadata(klass, BasicType::kChar, offsetof(Class, access_flags));
  super = builder.Select({Condition::kNoCommonBits, access, graph.Int(kAccInterface)}, super,
                         graph.Int(0));
  return GiveMirrorOr(builder, super, 0.8, [&] { builder.Push(graph.Null()); });
}

bool BuildArrayType(Builder& builder, Method& method, NodeSpan arguments) {
  Graph& graph = builder.graph();
  Node* address = builder.Binary(
      Opcode::kAdd, builder.Convert(Kind::kLong, LoadDescribedClass(builder, arguments[0])),
      graph.Long(offsetof(Class, array_class)));
  Node* array = builder.Add(
      builder.NewAccess(Opcode::kLoadRaw, BasicType::kInt, kAnywhere, {graph.Null(), address}));
  return GiveMirrorOr(builder, array, 0.999,
                      [&] { builder.Call(CallInfo::Form::kDirect, &method, arguments); });
}

bool BuildCopyOfAsType(Builder& builder, Method& method, NodeSpan arguments) {
  Class* type = ClassOfMirror(builder, arguments[2]);
  return type != nullptr && type == arguments[0]->type.klass &&
         BuildCopyOf(builder, method, arguments);
}

bool BuildClassAccessFlags(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  return arguments[0]->type.is_non_null &&
         Give(builder, builder.LoadMetadata(LoadDescribedClass(builder, arguments[0]),
                                            BasicType::kChar, offsetof(Class, access_flags)));
}

bool BuildNewArray(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  const Class* component = ClassOfMirror(builder, arguments[0]);
  Class* array = component != nullptr ? LoadAcquire(component->array_class).get() : nullptr;
  return array != nullptr && !builder.HasFailed(TrapReason::kRange) &&
         Give(builder, builder.NewArray(array, arguments[1]));
}

bool BuildAllocateInstance(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  Class* klass = ClassOfMirror(builder, arguments[1]);
  if (klass == nullptr || !builder.premises().IsInitialized(klass) ||
      klass->kind >= ObjectKind::kMirror || klass->Is(kAccAbstract) || klass->is_interface()) {
    return false;
  }
  return Give(builder, builder.NewInstance(klass));
}

bool BuildRefersTo(Builder& builder, Method& method, NodeSpan arguments) {
  Node* referent = builder.LoadReferent(arguments[0], method.holder->FindDeclaredField("referent"));
  return GiveTruth(builder, {Condition::kEqual, referent, arguments[1]});
}

bool BuildReachabilityFence(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  builder.CheckpointIfAllocating();
  builder.Add(Opcode::kKeepAlive, Kind::kVoid, {arguments[0]});
  return true;
}

bool BuildCompilerFence(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return AddFence(builder, FenceKind::kCompiler);
}

bool BuildFullFence(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return AddFence(builder, FenceKind::kFull);
}

bool BuildSpinWait(Builder& builder, Method& /*method*/, NodeSpan /*arguments*/) {
  return AddFence(builder, FenceKind::kSpinWait);
}

bool BuildCast(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kType)) return false;
  if (Class* klass = ClassOfMirror(builder, arguments[0])) {
    return !klass->is_primitive() && Give(builder, builder.CheckCast(arguments[1], klass));
  }
  builder.Guard({Condition::kCastable, arguments[1], LoadDescribedClass(builder, arguments[0])},
                TrapReason::kType);
  return Give(builder, arguments[1]);
}

bool BuildCheckIndex(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  if (builder.HasFailed(TrapReason::kRange)) return false;
  builder.Guard({Condition::kGreaterOrEqual, arguments[1], builder.graph().Int(0)},
                TrapReason::kRange);
  return Give(builder, builder.BoundsCheck(arguments[0], arguments[1]));
}

// It never declines: all memory segments share one call of it, so one failure there says nothing of
// the others.
bool BuildCheckLongIndex(Builder& builder, Method& /*method*/, NodeSpan arguments) {
  builder.Guard({Condition::kGreaterOrEqual, arguments[1], builder.graph().Long(0)},
                TrapReason::kRange);
  builder.Guard({Condition::kBelow, arguments[0], arguments[1]}, TrapReason::kRange);
  return Give(builder, arguments[0]);
}

}  // namespace siphon::optimizer
