// The builder's constants, fields, arrays and allocations.
#include <cstring>
#include <utility>

#include "metaspace/vector_api.h"
#include "optimizer/builder/builder.h"
#include "optimizer/reuse/code_store.h"
#include "runtime/exceptions/trace_seed.h"
#include "runtime/linking/linking.h"

namespace siphon::optimizer {
namespace {

// In the order of iaload to saload.
constexpr BasicType kElementTypes[] = {BasicType::kInt,    BasicType::kLong,      BasicType::kFloat,
                                       BasicType::kDouble, BasicType::kReference, BasicType::kByte,
                                       BasicType::kChar,   BasicType::kShort};

// Before version 53, any method of a class may write its final fields.
bool IsWrittenAfterInitialization(const Field& field) {
  constexpr int kStrictFinalsVersion = 53;
  const Class& holder = *field.holder;
  if (holder.major_version >= kStrictFinalsVersion) return false;
  const Op store = field.is_static() ? Op::kPutstatic : Op::kPutfield;
  for (const Method& method : holder.methods) {
    const Code* code = method.code;
    if (code == nullptr || method.name->view() == (field.is_static() ? "<clinit>" : "<init>"))
      continue;
    const uint8_t* bytes = code->bytes();
    const int length = code->length;
    // Most methods do not have the opcode's byte at all.
    if (std::memchr(bytes, static_cast<int>(store), length) == nullptr) continue;
    for (int bci = 0; bci < length; bci = Instruction(bytes, bci).next_bci()) {
      const Instruction instruction(bytes, bci);
      if (instruction.raw_op() == store &&
          holder.pool.member_name(instruction.pool_index()) == field.name) {
        return true;
      }
    }
  }
  return false;
}

// Segments, layouts and scopes: the library counts on their final fields being constants.
bool IsOfForeignMemory(const Class& holder) {
  const std::string_view name = holder.name->view();
  return holder.loader() == BootLoaderData() &&
         (name.starts_with("jdk/internal/foreign/") || name.starts_with("jdk/incubator/foreign/"));
}

// Whether reflection cannot, or in the library's core classes does not, write this final field.
bool IsTrustedFinal(const Field& field) {
  if (!field.Is(kAccFinal)) return false;
  if (field.Has(Field::kTrustedFinal)) return !IsWrittenAfterInitialization(field);
  const Class* holder = field.holder;
  if (field.is_static()) {
    if (holder != ClassOf(CoreClass::kSystem)) return !IsWrittenAfterInitialization(field);
    return !field.descriptor->view().starts_with("Ljava/io/");
  }
  if (holder->loader() != BootLoaderData()) return false;
  const std::string_view name = holder->name->view();
  return name.starts_with("java/lang/invoke/") || name.starts_with("sun/invoke/") ||
         name.starts_with("jdk/internal/reflect/") ||
         (name.starts_with("java/lang/") && name.rfind('/') == 9) ||
         name.ends_with("FieldUpdaterImpl") || IsOfForeignMemory(*holder) || IsOfVectorApi(*holder);
}

// Whether it has its last value from the constructor on, so that a call cannot change it.
bool IsImmutable(const Field& field) {
  if (!field.Is(kAccFinal) || field.is_static()) return false;
  if (field.Has(Field::kTrustedFinal)) return !IsWrittenAfterInitialization(field);
  if (field.holder == ClassOf(CoreClass::kString) || IsOfForeignMemory(*field.holder) ||
      IsOfVectorApi(*field.holder))
    return true;
  for (auto box = CoreClass::kBoolean; box <= CoreClass::kLong;
       box = static_cast<CoreClass>(static_cast<int>(box) + 1)) {
    if (field.holder == ClassOf(box)) return true;
  }
  return false;
}

constexpr int kMostArraysInLine = 12;

// That a multianewarray makes; some large number if it is not known.
int64_t CountArrays(NodeSpan lengths) {
  if (lengths.size() == 1) return 1;
  if (!lengths[0]->is_constant() || lengths[0]->value < 0) return INT32_MAX;
  return std::min<int64_t>(1 + lengths[0]->value * CountArrays(lengths.subspan(1)), INT32_MAX);
}

void InitializeClass(Thread& self, Class* klass) {
  static_cast<void>(EnsureInitialized(self, klass));
}

}  // namespace

Node* Builder::Narrow(Node* value, BasicType type) {
  if (type == BasicType::kBoolean) return Binary(Opcode::kAnd, value, graph_.Int(1));
  if (SizeShift(type) >= 2) return value;
  Node* node = graph_.NewNode(Opcode::kNarrow, Kind::kInt, {value});
  node->memory_type = type;
  return Add(node);
}

Node* Builder::NewAccess(Opcode op, BasicType type, Location location,
                         std::initializer_list<Node*> inputs) {
  const bool is_store =
      op == Opcode::kStoreField || op == Opcode::kStoreElement || op == Opcode::kStoreRaw;
  Node* node = graph_.NewNode(op, is_store ? Kind::kVoid : KindOf(type), inputs);
  node->memory_type = type;
  node->location = location;
  return node;
}

Node* Builder::LoadMetadata(Node* address, BasicType type, size_t offset) {
  Node* node = NewAccess(Opcode::kLoadMetadata, type, kImmutable, {address});
  node->value = static_cast<int64_t>(offset);
  return Add(node);
}

Node* Builder::PrimitiveConstant(uint64_t bits, BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
    case BasicType::kByte:
      return graph_.Int(static_cast<int8_t>(bits));
    case BasicType::kShort:
      return graph_.Int(static_cast<int16_t>(bits));
    default:
      return graph_.Constant(KindOf(type), SlotCount(type) == 2 ? static_cast<int64_t>(bits)
                                                                : static_cast<int32_t>(bits));
  }
}

// Null if the code must load it: the value may not be stored, or is a zero that may yet change.
Node* Builder::ReadConstant(Node* holder, size_t offset, BasicType type, bool takes_zero,
                            const Field* field) {
  const int object = compilation_.NumberOf(holder);
  Node* value = nullptr;
  if (type == BasicType::kReference) {
    value = compilation_.ObjectConstant(premises().ReferenceAt(object, offset, takes_zero, field));
  } else if (const std::optional<uint64_t> bits =
                 field != nullptr && field->is_static()
                     ? premises().StaticValue(*field, takes_zero)
                     : premises().BitsAt(object, offset, type, takes_zero, field)) {
    value = PrimitiveConstant(*bits, type);
  }
  return value != nullptr && (takes_zero || !value->IsConstant(0)) ? value : nullptr;
}

void Builder::BuildConstant(uint16_t index) {
  const ConstantPool& pool = method_.version()->pool;
  switch (pool.tag(index)) {
    case ConstantTag::kInteger:
      return Push(graph_.Constant(Kind::kInt, pool.bits32(index)));
    case ConstantTag::kFloat:
      return Push(graph_.Constant(Kind::kFloat, pool.bits32(index)));
    case ConstantTag::kLong:
      return Push(graph_.Constant(Kind::kLong, static_cast<int64_t>(pool.bits64(index))));
    case ConstantTag::kDouble:
      return Push(graph_.Constant(Kind::kDouble, static_cast<int64_t>(pool.bits64(index))));
    case ConstantTag::kClass: {
      const Class* klass = premises().ClassAt(method_.version(), index);
      if (klass == nullptr) return Deoptimize(TrapReason::kUnresolved);
      return Push(compilation_.MirrorConstant(klass));
    }
    default:
      break;
  }
  if (pool.resolved_constant(index) == nullptr) return Deoptimize(TrapReason::kUnresolved);
  Node* constant = compilation_.ObjectConstant(premises().ConstantAt(method_.version(), index));
  const BasicType type = pool.tag(index) == ConstantTag::kDynamic
                             ? BasicTypeOf(pool.member_descriptor(index)->c_str()[0])
                             : BasicType::kReference;
  if (type == BasicType::kReference) return Push(constant);
  Push(LoadField(constant, constant->type.klass->FindDeclaredField("value"), 0));
}

void Builder::EnsureInitialized(Class* klass) {
  if (premises().IsInitialized(klass)) return;
  for (const Builder* frame = this; frame != nullptr; frame = frame->caller_) {
    if (frame->method_.is_static() && frame->method_.holder == klass) return;
  }
  if (LoadAcquire(klass->state) != ClassState::kInitializing) {
    return Deoptimize(TrapReason::kUnresolved);
  }
  // Code that is hot inside a static initialiser.
  premises().TieToThisRun();  // By the function's address.
  Node* operand = graph_.ClassConstant(compilation_.Use(klass));
  Node* state = NewAccess(Opcode::kLoadRaw, BasicType::kByte, kAnywhere,
                          {graph_.Null(), graph_.Long(Address32(&klass->state))});
  state->flags |= Node::kVolatile;
  const Path waits = Branch(
      {Condition::kEqual, Add(state), graph_.Int(static_cast<int>(ClassState::kInitialized))},
      0.99);
  const int top = std::exchange(frame_.top, top_before_);
  Paths paths;
  Leave(paths);
  Resume(waits);
  AddCall({CallInfo::Form::kFunction}, reinterpret_cast<int64_t>(InitializeClass), Kind::kVoid,
          {&operand, 1}, StateBefore());
  frame_.top = top_before_;
  Leave(paths);
  Merge(paths, bci_);
  frame_.top = top;
}

Node* Builder::FoldField(Node* object, const Field* field) {
  Node* holder = Unwrap(object);
  if (holder->Is(Opcode::kNew) && field->Is(kAccFinal)) {
    for (auto store = shared_.final_stores.rbegin(); store != shared_.final_stores.rend();
         ++store) {
      if (store->object != holder || store->field != field) continue;
      const bool holds =
          store->block->Dominates(block_) && (store->epoch == shared_.epoch || IsImmutable(*field));
      return holds ? store->value : nullptr;
    }
  }
  if (!holder->Is(Opcode::kObjectConstant)) return nullptr;
  if (!field->is_static() && !holder->type.klass->IsSubtypeOf(field->holder)) return nullptr;
  const bool is_call_site_target = field->holder == ClassOf(CoreClass::kCallSite) &&
                                   field->offset == core.offsets.call_site_target;
  const bool is_stable = field->Has(Field::kStable);
  if (!is_stable && !is_call_site_target && !IsTrustedFinal(*field)) return nullptr;
  // A call site that keeps changing would keep the compiler busy.
  if (is_call_site_target && !shared_.prunes) return nullptr;
  if (field->is_static() && !premises().IsInitialized(field->holder)) return nullptr;
  const bool is_static_primitive = field->is_static() && field->type != BasicType::kReference;
  if (is_static_primitive && code_store->is_varying_field(*field)) return nullptr;
  const bool takes_zero = !is_call_site_target && IsTrustedFinal(*field);
  Node* value = ReadConstant(holder, field->offset, field->type, takes_zero, field);
  if (value == nullptr) return nullptr;
  if (is_call_site_target) compilation_.AssumeTarget(holder, value);
  if (is_stable && field->descriptor->c_str()[0] == '[') value->flags |= Node::kStable;
  return value;
}

Node* Builder::LoadField(Node* object, const Field* field, int flags) {
  if (Node* known = FoldField(object, field)) return known;
  Node* load = NewAccess(Opcode::kLoadField, field->type,
                         IsImmutable(*field) ? kImmutable : graph_.LocationOf(field), {object});
  load->field = field;
  load->value = field->offset;
  load->flags = flags;
  load->type = DeclaredType(field->descriptor->view(), field->holder);
  return Add(load);
}

void Builder::StoreField(Node* object, const Field* field, Node* value, int flags) {
  if (field->type == BasicType::kBoolean) value = Narrow(value, field->type);
  if (field->type == BasicType::kReference) CheckpointIfAllocating();
  Node* store =
      NewAccess(Opcode::kStoreField, field->type,
                IsImmutable(*field) ? kImmutable : graph_.LocationOf(field), {object, value});
  store->field = field;
  store->value = field->offset;
  store->flags = flags;
  Add(store);
  if (!field->Is(kAccFinal)) return;
  if (Unwrap(object)->Is(Opcode::kNew)) {
    shared_.final_stores.push_back(
        {Unwrap(object), field, Narrow(value, field->type), block_, shared_.epoch});
  } else {  // It may be one of the new objects under another name.
    std::erase_if(shared_.final_stores,
                  [&](const FinalStore& each) { return each.field == field; });
  }
}

// A collection may clear it, so the load is one that is neither moved nor reused.
Node* Builder::LoadReferent(Node* reference, const Field* field) {
  CheckpointIfAllocating();
  Node* load = NewAccess(Opcode::kLoadRaw, BasicType::kReference, kAnywhere,
                         {reference, graph_.Long(field->offset)});
  load->field = field;
  load->flags = Node::kWeak;
  return Add(load);
}

void Builder::BuildFieldAccess(Instruction instruction) {
  const Op op = instruction.op();
  const Field* field = premises().FieldAt(method_, instruction.pool_index(), op);
  if (field == nullptr) return Deoptimize(TrapReason::kUnresolved);
  if (field->is_static()) EnsureInitialized(field->holder);
  if (is_dead_) return;
  const bool is_store = op == Op::kPutfield || op == Op::kPutstatic;
  Node* value = is_store ? Pop(KindOf(field->type)) : nullptr;
  Node* object =
      field->is_static() ? compilation_.MirrorConstant(field->holder) : NullCheckOrThrow(Pop());
  const int flags = field->Is(kAccVolatile) ? Node::kVolatile : 0;
  if (is_store) return StoreField(object, field, value, flags);
  Push(IsReferent(*field) ? LoadReferent(object, field) : LoadField(object, field, flags));
}

Node* Builder::LoadElement(Node* array, Node* index, BasicType type) {
  const Class* klass = array->type.klass;
  if (klass != nullptr && !klass->is_array()) klass = nullptr;
  if (array->Has(Node::kStable) && index->is_constant() && index->value >= 0 &&
      index->value < array->value && klass != nullptr) {
    const size_t offset = Array::kDataOffset + (index->value << SizeShift(type));
    if (Node* value = ReadConstant(array, offset, type, /*takes_zero=*/false, nullptr)) {
      if (type == BasicType::kReference && klass->component->is_array())
        value->flags |= Node::kStable;
      return value;
    }
  }
  Node* load = NewAccess(Opcode::kLoadElement, type, ElementLocation(type), {array, index});
  load->value = Array::kDataOffset;
  if (type == BasicType::kReference && klass != nullptr)
    load->type = TypeOfInstances(klass->component);
  return Add(load);
}

void Builder::StoreElement(Node* array, Node* index, BasicType type, Node* value) {
  if (type == BasicType::kReference) CheckpointIfAllocating();
  Node* store =
      NewAccess(Opcode::kStoreElement, type, ElementLocation(type), {array, index, value});
  store->value = Array::kDataOffset;
  Add(store);
}

void Builder::BuildArrayLoad(Op op) {
  Node* index = Pop();
  Node* array = NullCheckOrThrow(Pop());
  Push(LoadElement(array, BoundsCheckOrThrow(index, array), kElementTypes[op - Op::kIaload]));
}

void Builder::BuildArrayStore(Op op) {
  const BasicType type = kElementTypes[op - Op::kIastore];
  Node* value = Pop(KindOf(type));
  Node* index = Pop();
  Node* array = NullCheckOrThrow(Pop());
  index = BoundsCheckOrThrow(index, array);
  if (type == BasicType::kReference) CheckArrayStore(array, value);
  if (type == BasicType::kByte && array->type.klass != BasicArrayClass(BasicType::kByte)) {
    Node* bit = Narrow(value, BasicType::kBoolean);
    Node* booleans = graph_.ClassConstant(BasicArrayClass(BasicType::kBoolean));
    value = Select({Condition::kEqual, LoadClass(array), booleans}, bit, value);
  }
  StoreElement(array, index, type, value);
}

void Builder::CheckArrayStore(Node* array, Node* value) {
  if (value->is_null()) return;
  // What was read from an array fits it.
  const Node* origin = Unwrap(value);
  if (origin->Is(Opcode::kLoadElement) && Unwrap(origin->input(0)) == Unwrap(array)) return;
  const auto check = [&](Node* component) {
    const Test fits{Condition::kCastable, value, component};
    if (HasThrown(TrapReason::kType)) ThrowUnless(fits, FailedCheck::kStore, {value});
    Guard(fits, TrapReason::kType);
  };
  const Class* declared = array->type.klass;
  if (declared != nullptr && declared->kind == ObjectKind::kReferenceArray) {
    const bool fits =
        value->type.klass != nullptr && value->type.klass->IsSubtypeOf(declared->component);
    const bool is_plain = declared->component == ClassOf(CoreClass::kObject);
    // Object[] is often a stand-in for another array type, unless it is a field's own.
    const bool is_likely_exact = !is_plain || Unwrap(array)->Is(Opcode::kLoadField);
    if (array->type.is_exact ||
        (is_likely_exact && (fits || is_plain) && !HasFailed(TrapReason::kIntrinsic))) {
      Guard({Condition::kEqual, LoadClass(array), graph_.ClassConstant(declared)},
            TrapReason::kIntrinsic);
      return check(graph_.ClassConstant(declared->component));
    }
  }
  Node* klass = LoadClass(array);
  const Class* plain = BasicArrayClass(BasicType::kReference);
  // An Object[] takes any value, whose header then need not be fetched.
  const Path takes_any =
      declared == nullptr || declared == plain
          ? Branch({Condition::kNotEqual, klass, graph_.ClassConstant(plain)}, 0.5)
          : Path{};
  check(LoadMetadata(klass, BasicType::kInt, offsetof(Class, component)));
  if (takes_any.block == nullptr) return;
  // The merge's Checkpoints repeat the store, so they need its operands.
  const int top = std::exchange(frame_.top, top_before_);
  Paths paths;
  Leave(paths);
  Resume(takes_any);
  frame_.top = top_before_;
  Leave(paths);
  Merge(paths, bci_);
  frame_.top = top;
}

Class* Builder::LikelySubtype(const Class* klass) {
  const TypeProfile* types = profile_ != nullptr ? profile_->TypesAt(bci_) : nullptr;
  if (types == nullptr || klass->depth < Class::kDisplaySize) return nullptr;
  Class* likely = types->Ranked()[0].klass;
  return likely != nullptr && likely->IsSubtypeOf(klass) ? compilation_.Use(likely) : nullptr;
}

Node* Builder::NewInstance(Class* klass) {
  Node* node = graph_.NewNode(Opcode::kNew, Kind::kReference);
  node->klass = compilation_.Use(klass);
  node->type = {klass, true, true};
  node->state = StateBefore();
  graph_.has_allocations = true;
  return Add(node);
}

Node* Builder::NewArray(Class* klass, Node* length) {
  Guard({Condition::kGreaterOrEqual, length, graph_.Int(0)}, TrapReason::kRange);
  Node* node = graph_.NewNode(Opcode::kNewArray, Kind::kReference, {length});
  node->klass = compilation_.Use(klass);
  node->type = {klass, true, true};
  node->state = StateBefore();
  graph_.has_allocations = true;
  return Add(node);
}

Node* Builder::NewArrayOrThrow(Class* klass, Node* length) {
  if (HasThrown(TrapReason::kRange)) {
    ThrowUnless({Condition::kGreaterOrEqual, length, graph_.Int(0)}, FailedCheck::kLength,
                {length});
  }
  return NewArray(klass, length);
}

Node* Builder::NewNestedArrays(Class* klass, NodeSpan lengths) {
  Node* array = NewArray(klass, lengths[0]);
  for (int i = 0; lengths.size() > 1 && i < lengths[0]->value; ++i) {
    StoreElement(array, graph_.Int(i), BasicType::kReference,
                 NewNestedArrays(klass->component, lengths.subspan(1)));
  }
  return array;
}

void Builder::BuildAllocation(Instruction instruction) {
  const Op op = instruction.op();
  if (op == Op::kNewarray) {
    return Push(NewArrayOrThrow(BasicArrayClass(static_cast<BasicType>(instruction.u1())), Pop()));
  }
  Class* klass = premises().ClassAt(method_.version(), instruction.pool_index());
  if (klass != nullptr && op == Op::kAnewarray) klass = LoadAcquire(klass->array_class);
  if (klass == nullptr || (op == Op::kNew && (klass->Is(kAccAbstract) || klass->is_interface()))) {
    return Deoptimize(TrapReason::kUnresolved);
  }
  if (op == Op::kAnewarray) return Push(NewArrayOrThrow(klass, Pop()));
  if (op == Op::kNew) {
    EnsureInitialized(klass);
    Node* object = NewInstance(klass);
    BeginConcatenation(object);
    return Push(object);
  }
  const int dimensions = instruction.u1(3);
  frame_.top -= dimensions;
  const NodeSpan lengths = frame_.slots.subspan(frame_.top, dimensions);
  if (CountArrays(lengths) <= kMostArraysInLine && !HasThrown(TrapReason::kRange)) {
    // A negative length counts even after one that is zero.
    for (Node* length : lengths)
      Guard({Condition::kGreaterOrEqual, length, graph_.Int(0)}, TrapReason::kRange);
    return Push(NewNestedArrays(klass, lengths));
  }
  Node* array = AddCall({CallInfo::Form::kMultiArray}, Address32(compilation_.Use(klass)),
                        Kind::kReference, lengths, StateBefore());
  array->type = {klass, true, true};
  Push(array);
}

}  // namespace siphon::optimizer
