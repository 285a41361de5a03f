// The calls by which the Vector API hands an operation to the compiler. Each names its classes, and
// ends in Java code that does the same, which runs if a call is declined here.
#include "base/flags.h"
#include "classfile/descriptor.h"
#include "optimizer/intrinsics/intrinsics.h"
#include "optimizer/vectors/api_types.h"
#include "optimizer/vectors/elementary.h"
#include "optimizer/vectors/vector_class.h"
#include "releases/vector_calls.h"
#include "runtime/loading/loading.h"

namespace siphon::optimizer {
namespace {

using enum VectorOp;

// By the library's names for them.
std::optional<VectorOp> LanewiseOp(std::string_view name) {
  struct Row {
    char name[14];
    VectorOp op;
  };
  // clang-format off
  static constexpr Row kRows[] = {
      {"ADD", kAdd}, {"SUB", kSub}, {"MUL", kMul}, {"DIV", kDiv}, {"MIN", kMin}, {"MAX", kMax},
      {"AND", kAnd}, {"OR", kOr}, {"XOR", kXor}, {"FMA", kMultiplyAdd},
      {"ABS", kAbs}, {"NEG", kNeg}, {"SQRT", kSqrt},
      {"LSHIFT", kShl}, {"RSHIFT", kShr}, {"URSHIFT", kUshr},
      {"LROTATE", kRotateLeft}, {"RROTATE", kRotateRight},
      {"BIT_COUNT", kBitCount}, {"TZ_COUNT", kTrailingZeros}, {"LZ_COUNT", kLeadingZeros},
      {"REVERSE", kReverse}, {"REVERSE_BYTES", kReverseBytes},
      {"COMPRESS_BITS", kCompressBits}, {"EXPAND_BITS", kExpandBits},
      {"UMIN", kUnsignedMin}, {"UMAX", kUnsignedMax},
      {"SADD", kSaturatingAdd}, {"SSUB", kSaturatingSub},
      {"SUADD", kSaturatingUnsignedAdd}, {"SUSUB", kSaturatingUnsignedSub}};
  // clang-format on
  for (const Row& row : kRows) {
    if (name == row.name) return row.op;
  }
  return {};
}

// The library numbers its operations anew in each version, so its own constants tell which is
// meant.
std::string_view NameOfNumber(std::string_view prefix, int64_t number) {
  const Class* support =
      FindLoadedClass(FindSymbol("jdk/internal/vm/vector/VectorSupport"), BootLoaderData());
  for (const Field& field : support->fields) {
    const std::string_view name = field.name->view();
    if (name.starts_with(prefix) && field.is_static() && field.type == BasicType::kInt &&
        MirrorOf(support)->At<int32_t>(field.offset) == number) {
      return name.substr(prefix.size());
    }
  }
  return {};
}

class ApiCall {
 public:
  ApiCall(Builder& builder, std::string_view roles, NodeSpan arguments, Kind result_kind)
      : builder_(builder),
        graph_(builder.graph()),
        roles_(roles),
        arguments_(arguments),
        result_kind_(result_kind) {}

  bool Build(VectorCall call);

 private:
  struct Placer {
    Builder& builder;
    Node* operator()(Node* node) const { return builder.Add(node); }
  };

  // Null if the call has none.
  Node* Argument(char role) const {
    const size_t place = roles_.find(role);
    return place != std::string_view::npos ? arguments_[place] : nullptr;
  }
  bool IsGiven(char role) const {
    return Argument(role) != nullptr && !Argument(role)->IsConstant(0);
  }
  std::string_view Name(std::string_view prefix = "VECTOR_OP_") const {
    return NameOfNumber(prefix, Argument('o')->value);
  }
  const VectorClass* Describe(Class* klass) {
    return DescribeVectorClass(graph_.zone(), builder_.premises(), klass);
  }
  const VectorClass* ClassOf(char role);
  bool FindClasses();
  Node* Operand(char role, const VectorClass* klass);
  Node* Operand(char role) { return Operand(role, own_); }
  Node* Mask() { return IsGiven('m') ? Operand('m', masks_) : nullptr; }
  bool GiveBox(const VectorClass* klass, Node* vector);
  // The lanes that the mask leaves out are those of `otherwise`, or 0.
  bool GiveMasked(Node* vector, Node* otherwise);
  // A lane's value travels as the bits of a long.
  Node* FromBits(Node* bits);
  bool GiveBits(Node* scalar);

  bool Broadcast();
  bool Lanewise();
  bool Compare();
  bool Reduce();
  bool Extract();
  bool Convert();
  Node* ToShuffle(Shape from, Node* numbers, Shape to);
  bool AddIndex();
  bool TestMask();
  bool QueryMask();
  bool IotaShuffle();
  Node* Rearrange(Node* vector, Shape of_indices, Node* indices);
  bool SelectFrom();
  bool Compress();
  std::optional<VectorAddress> Address();
  Node* Finish(Node* access);
  bool Load();
  bool Store();

  Builder& builder_;
  Graph& graph_;
  const std::string_view roles_;
  const NodeSpan arguments_;
  const Kind result_kind_;
  const Placer placer_{builder_};
  VectorMaker make_{graph_, placer_};
  const VectorClass* own_ = nullptr;
  const VectorClass* masks_ = nullptr;
  Shape shape_;
};

const VectorClass* ApiCall::ClassOf(char role) {
  const Node* mirror = Unwrap(Argument(role));
  if (!mirror->Is(Opcode::kObjectConstant)) return nullptr;
  return Describe(Decode<Mirror>(*mirror->handle)->described);
}

bool ApiCall::FindClasses() {
  if (Argument('o') != nullptr && !Argument('o')->is_constant()) return false;
  if (Argument('V') != nullptr) {
    own_ = ClassOf('V');
  } else if (IsExactVector(Argument('a')->type)) {
    own_ = Describe(Argument('a')->type.klass);
  }
  if (own_ == nullptr) return false;
  shape_ = own_->shape;
  if (IsGiven('M')) masks_ = ClassOf('M');
  return masks_ != nullptr || !IsGiven('m');
}

Node* ApiCall::Operand(char role, const VectorClass* klass) {
  Node* object = RequireClass(builder_, Argument(role), klass->klass);
  const Node* origin = Unwrap(object);
  if (origin->Is(Opcode::kVectorBox) && origin->type.klass == klass->klass) return origin->input(0);
  // The object may be one that escape analysis has to allocate here.
  builder_.CheckpointIfAllocating();
  Node* vector = graph_.NewNode(Opcode::kVectorUnbox, Kind::kVector, {object});
  vector->operand = klass;
  graph_.has_vector_boxes = true;
  return builder_.Add(vector);
}

bool ApiCall::GiveBox(const VectorClass* klass, Node* vector) {
  Node* box = graph_.NewNode(Opcode::kVectorBox, Kind::kReference, {vector});
  box->operand = klass;
  box->type = klass->type();
  box->state = builder_.StateBefore();
  graph_.has_allocations = graph_.has_vector_boxes = true;
  return Give(builder_, builder_.Add(box));
}

bool ApiCall::GiveMasked(Node* vector, Node* otherwise) {
  if (Node* mask = Mask()) {
    vector = otherwise != nullptr ? make_.Blend(shape_, otherwise, vector, mask)
                                  : make_.Binary(kAnd, shape_, vector, mask);
  }
  return GiveBox(own_, vector);
}

Node* ApiCall::FromBits(Node* bits) {
  if (shape_.lane_bytes() < 8) bits = builder_.Convert(Kind::kInt, bits);
  return shape_.is_real() ? builder_.Add(Opcode::kReinterpret, KindOf(shape_.lane), {bits}) : bits;
}

bool ApiCall::GiveBits(Node* scalar) {
  if (IsFloating(scalar->kind))
    scalar = builder_.Add(Opcode::kReinterpret, KindOf(shape_.integral().lane), {scalar});
  return Give(builder_, builder_.Convert(Kind::kLong, scalar));
}

bool ApiCall::Broadcast() {
  if (Argument('y') != nullptr && !Argument('y')->is_constant()) return false;
  return GiveBox(own_, IsGiven('y') ? make_.BitsToMask(shape_, Argument('x'))
                                    : make_.Broadcast(shape_, FromBits(Argument('x'))));
}

bool ApiCall::Lanewise() {
  const std::optional<VectorOp> op = LanewiseOp(Name());
  const std::optional<Elementary> function = FindElementary(Name(), shape_);
  if (!op && !function) return false;
  Node* a = Operand('a');
  Node* b = Argument('b') != nullptr ? Operand('b') : nullptr;
  if (function) return GiveMasked(MakeElementary(make_, *function, shape_, a), a);
  if (Node* count = Argument('x')) return GiveMasked(make_.Shift(*op, shape_, a, count), a);
  if (*op == kMultiplyAdd) return GiveMasked(make_.MultiplyAdd(shape_, a, b, Operand('c')), a);
  return GiveMasked(b != nullptr ? make_.Binary(*op, shape_, a, b) : make_.Unary(*op, shape_, a),
                    a);
}

bool ApiCall::Compare() {
  std::string_view name = Name("BT_");
  const bool is_unsigned = name.size() == 3 && name[0] == 'u';
  if (is_unsigned) name.remove_prefix(1);
  if (masks_ == nullptr || name.size() != 2 || (is_unsigned && shape_.is_real())) return false;
  Node* a = Operand('a');
  Node* b = Operand('b');
  // Only these of the graph's orders are false for NaN.
  if (name[0] == 'g') std::swap(a, b);
  using enum Condition;
  const Condition condition = name == "eq"     ? kEqual
                              : name == "ne"   ? kNotEqual
                              : name[1] == 't' ? (is_unsigned ? kBelow : kLess)
                                               : (is_unsigned ? kBelowOrEqual : kLessOrEqual);
  Node* result = make_.Compare(condition, shape_, a, b);
  if (Node* mask = Mask()) result = make_.Binary(kAnd, shape_, result, mask);
  return GiveBox(masks_, result);
}

bool ApiCall::Reduce() {
  const std::optional<VectorOp> op = LanewiseOp(Name());
  if (!op || !(op == kAdd || op == kMul || op == kMin || op == kMax || (op >= kAnd && op <= kXor)))
    return false;
  Node* a = Operand('a');
  if (Node* mask = Mask()) a = make_.Blend(shape_, make_.Identity(*op, shape_), a, mask);
  return GiveBits(make_.Reduce(*op, shape_, a));
}

bool ApiCall::Extract() {
  Node* a = Operand('a');
  if (own_->role != VectorClass::kMask) return GiveBits(make_.Extract(shape_, a, Argument('x')));
  Node* bits = builder_.Binary(Opcode::kUshr, make_.MaskToBits(shape_, a), Argument('x'));
  return Give(builder_, builder_.Binary(Opcode::kAnd, bits, graph_.Long(1)));
}

// A number that names no lane is wrapped, and then made negative.
Node* ApiCall::ToShuffle(Shape from, Node* numbers, Shape to) {
  if (from.is_real() || from.lane == BasicType::kLong) {
    numbers = make_.Convert(from, BasicType::kInt, numbers);
    from = from.With(BasicType::kInt);
  }
  Node* wrapped = make_.Binary(kAnd, from, numbers, make_.Splat(from, from.lanes - 1));
  Node* fits = make_.Compare(Condition::kEqual, from, wrapped, numbers);
  Node* mark = make_.Binary(kAndNot, from, make_.Splat(from, -from.lanes), fits);
  return make_.Convert(from, to.lane, make_.Binary(kOr, from, wrapped, mark));
}

bool ApiCall::Convert() {
  const VectorClass* target = ClassOf('T');
  const std::string_view name = Name();
  if (target == nullptr || !(name == "REINTERPRET" || name.ends_with("CAST"))) return false;
  const Shape to = target->shape;
  Node* a = Operand('a');
  if (name == "REINTERPRET") return GiveBox(target, make_.Resize(shape_, to, a));
  if (target->role == VectorClass::kShuffle)
    return shape_.lanes == to.lanes && GiveBox(target, ToShuffle(shape_, a, to));
  const Shape part{shape_.lane, std::min(shape_.lanes, to.lanes)};
  a = make_.Resize(shape_, part, a);
  a = name == "UCAST" ? make_.ZeroExtend(part, to.lane, a) : make_.Convert(part, to.lane, a);
  return GiveBox(target, make_.Resize(part.With(to.lane), to, a));
}

bool ApiCall::AddIndex() {
  Node* a = Operand('a');
  Node* steps = make_.Iota(shape_);
  if (!Argument('x')->IsConstant(1)) {
    Node* scale = make_.Broadcast(shape_, builder_.Convert(KindOf(shape_.lane), Argument('x')));
    steps = make_.Binary(kMul, shape_, steps, scale);
  }
  return GiveBox(own_, make_.Binary(kAdd, shape_, a, steps));
}

bool ApiCall::TestMask() {
  const std::string_view name = Name("BT_");
  if (name != "ne" && name != "overflow") return false;
  Node* bits = make_.MaskToBits(shape_, Operand('a'));
  const Test any{Condition::kNotEqual, bits, graph_.Long(0)};
  const Test all{Condition::kEqual, bits, graph_.Long(shape_.all_lanes())};
  return Give(builder_, builder_.Select(name == "ne" ? any : all, graph_.Int(1), graph_.Int(0)));
}

bool ApiCall::QueryMask() {
  const std::string_view name = Name();
  Node* bits = make_.MaskToBits(shape_, Operand('a'));
  const auto count = [&](Opcode op, Node* value) { return builder_.Add(op, Kind::kInt, {value}); };
  Node* result = nullptr;
  if (name == "MASK_TOLONG") {
    result = bits;
  } else if (name == "MASK_TRUECOUNT") {
    result = count(Opcode::kBitCount, bits);
  } else if (name == "MASK_FIRSTTRUE") {
    result = count(Opcode::kTrailingZeros,
                   builder_.Binary(Opcode::kOr, bits, graph_.Long(~shape_.all_lanes())));
  } else if (name == "MASK_LASTTRUE") {
    result = builder_.Binary(Opcode::kSub, graph_.Int(63), count(Opcode::kLeadingZeros, bits));
  }
  return result != nullptr && Give(builder_, builder_.Convert(result_kind_, result));
}

bool ApiCall::IotaShuffle() {
  Node* start = Argument('x');
  Node* step = Argument('y');
  if (!Argument('z')->is_constant()) return false;
  const bool wraps = IsGiven('z');
  if (start->is_constant() && step->is_constant()) {
    return GiveBox(own_, make_.Constant(shape_, [&](int lane) -> int64_t {
      const auto number = static_cast<int32_t>(start->value + lane * step->value);
      const int wrapped = number & (shape_.lanes - 1);
      return wraps || wrapped == number ? wrapped : wrapped - shape_.lanes;
    }));
  }
  const Shape exact = wraps ? shape_ : shape_.With(BasicType::kInt);
  if (exact.bytes() > MachineVectorBytes()) return false;
  Node* numbers = make_.Iota(exact);
  if (!step->IsConstant(1))
    numbers = make_.Binary(kMul, exact, numbers, make_.Broadcast(exact, step));
  numbers = make_.Binary(kAdd, exact, numbers, make_.Broadcast(exact, start));
  return GiveBox(own_, wraps
                           ? make_.Binary(kAnd, exact, numbers, make_.Splat(exact, exact.lanes - 1))
                           : ToShuffle(exact, numbers, shape_));
}

// Where a version forbids a negative index, the library has tested for one.
Node* ApiCall::Rearrange(Node* vector, Shape of_indices, Node* indices) {
  indices = make_.Binary(kAnd, of_indices, indices, make_.Splat(of_indices, shape_.lanes - 1));
  return make_.Permute(shape_, vector,
                       make_.ZeroExtend(of_indices, shape_.integral().lane, indices));
}

bool ApiCall::SelectFrom() {
  const Shape numbers = shape_.is_real() ? shape_.With(BasicType::kInt) : shape_;
  Node* indices = make_.Convert(shape_, numbers.lane, Operand('a'));
  Node* first = Rearrange(Operand('b'), numbers, indices);
  if (Argument('c') == nullptr) return GiveMasked(first, nullptr);
  Node* second = Rearrange(Operand('c'), numbers, indices);
  Node* bit = make_.Splat(numbers, shape_.lanes);
  Node* is_second =
      make_.Compare(Condition::kEqual, numbers, make_.Binary(kAnd, numbers, indices, bit), bit);
  return GiveBox(own_, make_.Blend(shape_, first, second,
                                   make_.Convert(numbers, shape_.integral().lane, is_second)));
}

bool ApiCall::Compress() {
  const std::string_view name = Name();
  if (!IsGiven('m')) return false;
  if (name == "MASK_COMPRESS") {
    const Shape lanes = shape_.integral();
    Node* count = builder_.Add(Opcode::kBitCount, Kind::kInt, {make_.MaskToBits(lanes, Mask())});
    Node* bound = make_.Broadcast(lanes, count);
    return GiveBox(masks_, make_.Compare(Condition::kLess, lanes, make_.Iota(lanes), bound));
  }
  if (name != "COMPRESS" && name != "EXPAND") return false;
  Node* a = Operand('a');
  Node* result = make_.Compress(name == "COMPRESS" ? kCompress : kExpand, shape_, a, Mask());
  return result != nullptr && GiveBox(own_, result);
}

std::optional<VectorAddress> ApiCall::Address() {
  Node* base = Argument('B');
  Node* offset = Argument('O');
  if (Argument('I') != nullptr) {
    const VectorClass* indices = ClassOf('I');
    if (indices == nullptr || !offset->is_constant() || shape_.lane_bytes() < 4) return {};
    return {{base, Operand('i', indices), SizeShift(shape_.lane), offset->value}};
  }
  // With all its lanes in an array, the index of the first is not negative.
  if (!IsGiven('m') && base->type.is_non_null && offset->Is(Opcode::kAdd) &&
      offset->input(1)->IsConstant(Array::kDataOffset)) {
    const Node* index = offset->input(0);
    int shift = 0;
    if (index->Is(Opcode::kShl) && index->input(1)->is_constant() && index->input(1)->value <= 3) {
      shift = static_cast<int>(index->input(1)->value);
      index = index->input(0);
    }
    if (index->Is(Opcode::kConvert) && index->input(0)->kind == Kind::kInt)
      return {{base, index->input(0), shift, Array::kDataOffset}};
  }
  return {{base, offset}};
}

Node* ApiCall::Finish(Node* access) {
  const Type base = Argument('B')->type;
  if (base.is_non_null && base.klass != nullptr && base.klass->kind == ObjectKind::kPrimitiveArray)
    access->location = ElementLocation(base.klass->element_type);
  // Memory outside the heap may be a file that has shrunk.
  if (!base.is_non_null) {
    access->flags |= Node::kMayFault;
    if (builder_.HasFailed(TrapReason::kIntrinsic)) access->flags |= Node::kNoRecompile;
    access->reason = TrapReason::kIntrinsic;
    access->state = builder_.StateBefore();
  }
  return access;
}

bool ApiCall::Load() {
  const bool reads_all = IsGiven('m') && !VectorMaker::CanMask(shape_);
  if (reads_all && (Argument('x') == nullptr || !Argument('x')->IsConstant(1))) return false;
  const std::optional<VectorAddress> address = Address();
  if (!address) return false;
  Node* mask = reads_all ? nullptr : Mask();
  builder_.CheckpointIfAllocating();
  if (own_->role == VectorClass::kMask) {
    Node* truths = Finish(make_.Load(shape_.With(BasicType::kByte), *address));
    return GiveBox(own_, make_.TruthsToMask(shape_, truths));
  }
  Node* vector = Finish(make_.Load(shape_, *address, mask));
  return reads_all ? GiveMasked(vector, nullptr) : GiveBox(own_, vector);
}

bool ApiCall::Store() {
  if ((IsGiven('m') && !VectorMaker::CanMask(shape_)) ||
      (Argument('I') != nullptr && !MachineHasMasks())) {
    return false;
  }
  const std::optional<VectorAddress> address = Address();
  if (!address) return false;
  Node* vector = Operand('a');
  Node* mask = Mask();
  builder_.CheckpointIfAllocating();
  Finish(own_->role == VectorClass::kMask ? make_.Store(shape_.With(BasicType::kByte), *address,
                                                        make_.MaskToTruths(shape_, vector))
                                          : make_.Store(shape_, *address, vector, mask));
  return true;
}

bool ApiCall::Build(VectorCall call) {
  if (call == VectorCall::kSameObject) {
    builder_.CheckpointIfAllocating();  // Its array is about to be read.
    return Give(builder_, Argument('a'));
  }
  if (!FindClasses()) return false;
  switch (call) {
    case VectorCall::kBroadcast:
      return Broadcast();
    case VectorCall::kLanewise:
      return Lanewise();
    case VectorCall::kCompare:
      return Compare();
    case VectorCall::kBlend: {
      Node* a = Operand('a');
      return IsGiven('m') && GiveMasked(Operand('b'), a);
    }
    case VectorCall::kReduce:
      return Reduce();
    case VectorCall::kExtract:
      return Extract();
    case VectorCall::kInsert: {
      Node* a = Operand('a');
      return GiveBox(own_, make_.Insert(shape_, a, Argument('x'), FromBits(Argument('y'))));
    }
    case VectorCall::kConvert:
      return Convert();
    case VectorCall::kAddIndex:
      return AddIndex();
    case VectorCall::kLoad:
      return Load();
    case VectorCall::kStore:
      return Store();
    case VectorCall::kTestMask:
      return TestMask();
    case VectorCall::kQueryMask:
      return QueryMask();
    case VectorCall::kMaskOfRange: {
      Node* count = builder_.Binary(Opcode::kSub, Argument('y'), Argument('x'));
      Node* bound = make_.Broadcast(shape_, count);
      return GiveBox(own_, make_.Compare(Condition::kLess, shape_, make_.Iota(shape_), bound));
    }
    case VectorCall::kIotaShuffle:
      return IotaShuffle();
    case VectorCall::kShuffleToVector: {
      const VectorClass* target = ClassOf('T');
      return target != nullptr &&
             GiveBox(target, make_.Convert(shape_, target->shape.lane, Operand('a')));
    }
    case VectorCall::kRearrange: {
      const VectorClass* shuffles = ClassOf('S');
      if (shuffles == nullptr) return false;
      Node* a = Operand('a');
      return GiveMasked(Rearrange(a, shuffles->shape, Operand('b', shuffles)), nullptr);
    }
    case VectorCall::kSelectFrom:
      return SelectFrom();
    default:
      return Compress();
  }
}

// An update may have changed the parameters.
bool FitsRoles(const Method& method, std::string_view roles) {
  ParameterReader in(method.descriptor->view());
  for (const char role : roles) {
    if (in.done()) return false;
    const std::string_view type = in.Next();
    const bool is_class = std::string_view("VTMSI").find(role) != std::string_view::npos;
    const bool is_number = std::string_view("oOxyz").find(role) != std::string_view::npos;
    if (role != '_' &&
        (is_class != (type == "Ljava/lang/Class;") || is_number != (type.size() == 1)))
      return false;
  }
  return in.done();
}

}  // namespace

bool BuildVectorCall(Builder& builder, Method& method, NodeSpan arguments) {
  if (flags.skip_intrinsics != nullptr &&
      method.FullName().find(flags.skip_intrinsics) != std::string::npos) {
    return false;
  }
  const VectorCallRow row = FindVectorCall(method.name->view());
  return !row.roles.empty() && method.is_static() && FitsRoles(method, row.roles) &&
         ApiCall(builder, row.roles, arguments, KindOf(method.result_type)).Build(row.call);
}

}  // namespace siphon::optimizer
