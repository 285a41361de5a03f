#include "optimizer/x64/vector_assembler.h"

#include "base/check.h"
#include "codegen/x64/cpu.h"
#include "optimizer/vectors/machine.h"

// Emits the one of four instructions that suits the width of the lanes.
#define BY_LANE(b, w, d, q, ...)             \
  (lane_shift() == 0   ? out_.b(__VA_ARGS__) \
   : lane_shift() == 1 ? out_.w(__VA_ARGS__) \
   : lane_shift() == 2 ? out_.d(__VA_ARGS__) \
                       : out_.q(__VA_ARGS__))
#define BY_SUFFIX(name, ...) BY_LANE(name##b, name##w, name##d, name##q, __VA_ARGS__)
// The same for the widths from 2 bytes on, and from 4.
#define BY_WORD_SUFFIX(name, ...) BY_LANE(name##w, name##w, name##d, name##q, __VA_ARGS__)
#define BY_WIDE(d, q, ...) (lane_shift() == 2 ? out_.d(__VA_ARGS__) : out_.q(__VA_ARGS__))
#define BY_REAL(name, ...) BY_WIDE(name##ps, name##pd, __VA_ARGS__)

namespace siphon::optimizer {

using enum VectorOp;
using namespace Xbyak::util;
using Xbyak::Ymm;
using Xbyak::Zmm;

int MachineVectorBytes() { return MachineHasMasks() ? 64 : CpuHas(CpuFeature::kAvx2) ? 32 : 0; }

bool MachineHasMasks() { return CpuHas(CpuFeature::kAvx512); }

bool MachineHasVector(VectorForm form) {
  const bool has_avx512 = MachineHasMasks();
  const bool is_recent = CpuHas(CpuFeature::kWideVectors);
  const bool is_real = form.shape.is_real();
  const int size = form.shape.lane_bytes();
  switch (form.op) {
    case kMul:
      return is_real || size == 2 || size == 4 || (size == 8 && has_avx512);
    case kDiv:
      return is_real;
    case kMin:
    case kMax:
    case kUnsignedMin:
    case kUnsignedMax:
    case kAbs:
      return !is_real && (size < 8 || has_avx512);
    case kSaturatingAdd:
    case kSaturatingSub:
    case kSaturatingUnsignedAdd:
    case kSaturatingUnsignedSub:
      return size <= 2;
    case kShl:
    case kShr:
    case kUshr:
      if (size == 1 || has_avx512) return size != 1;
      return size == 2 ? form.source == BasicType::kVoid : size == 4 || form.op != kShr;
    case kRotateLeft:
    case kRotateRight:
      return has_avx512 && size >= 4;
    case kNeg:
    case kTrailingZeros:
    case kReverse:
    case kReverseBytes:
      return false;
    case kBitCount:
      return is_recent;
    case kLeadingZeros:
      return is_recent && size >= 4;
    case kCompareToBits:
    case kBitsToMask:
      return has_avx512;
    case kMaskToBits:
      return has_avx512 || size != 2;
    case kPermute:
      if (size == 1) return is_recent;
      // Xbyak encodes vpermq of four lanes as vpermd.
      return size == 4 || (has_avx512 && (size == 2 || form.shape.lanes == 8));
    case kCompress:
    case kExpand:
      return size >= 4 ? has_avx512 : is_recent;
    case kConvert:
      if (has_avx512) return true;
      if (!is_real && !IsFloating(KindOf(form.source))) return size > 1 << SizeShift(form.source);
      return form.shape.lane != BasicType::kLong && form.source != BasicType::kLong;
    default:
      return true;
  }
}

Xmm VectorAssembler::Sized(int number, int bytes) {
  if (bytes == 64) return Zmm(number);
  return bytes == 32 ? Ymm(number) : Xmm(number);
}

bool VectorAssembler::NeedsAvx512() const {
  return is_widest() || std::max(std::ranges::max(registers_.inputs), registers_.result) >= 16;
}

void VectorAssembler::Clear(int number) {
  const Xmm low(number);
  number >= 16 ? out_.vpxord(low, low, low) : out_.vpxor(low, low, low);
}

void VectorAssembler::Emit(const Node* node, const Registers& registers,
                           FunctionRef<void()> note_access) {
  node_ = node;
  form_ = FormOf(node);
  registers_ = registers;
  if (node->Is(Opcode::kVector)) return EmitOperation();
  const RegExp address = AddressOfAccess();
  if (node->input(1)->kind == Kind::kVector) return EmitGatherOrScatter(address, note_access);
  node->Is(Opcode::kVectorLoad) ? EmitLoad(address, note_access) : EmitStore(address, note_access);
}

void VectorAssembler::EmitOperation() {
  switch (form_.op) {
    case kConstant:
      return EmitConstant();
    case kBroadcast:
      return EmitBroadcast();
    case kFirst:
      return EmitFirst();
    case kSlide:
    case kJoin:
    case kResize:
      return EmitMove();
    case kAnd:
    case kOr:
    case kXor:
    case kAndNot:
    case kBlend:
    case kCompressBits:
    case kExpandBits:
      return EmitBitwise();
    case kShl:
    case kShr:
    case kUshr:
    case kRotateLeft:
    case kRotateRight:
      return EmitShift();
    case kMultiplyAdd:
      return EmitMultiplyAdd();
    case kCompare:
    case kUnordered:
      return EmitCompare();
    case kCompareToBits:
      CompareIntoK1();
      return K1ToBits();
    case kMaskToBits:
      return EmitMaskToBits();
    case kBitsToMask:
      out_.kmovq(k1, Reg64(registers_.inputs[0]));
      return K1ToMask();
    case kPermute:
    case kLookUp:
    case kCompress:
    case kExpand:
      return EmitPermutation();
    case kConvert:
    case kZeroExtend:
      return EmitConversion();
    default:
      return form_.shape.is_real() ? EmitReal() : EmitInteger();
  }
}

void VectorAssembler::EmitConstant() {
  std::span bytes(reinterpret_cast<const uint8_t*>(node_->value),
                  std::max(16, form_.shape.bytes()));
  const Xmm to = Out();
  if (std::ranges::count(bytes, 0) == std::ssize(bytes)) return Clear(registers_.result);
  if (std::ranges::count(bytes, 0xff) == std::ssize(bytes))
    return NeedsAvx512() ? out_.vpternlogd(to, to, to, 0xff) : out_.vpcmpeqd(to, to, to);
  const bool repeats = std::ranges::equal(bytes.subspan(8), bytes.first(bytes.size() - 8));
  if (repeats) bytes = bytes.first(8);
  auto entry = std::ranges::find_if(
      pool_, [&](const PoolEntry& known) { return std::ranges::equal(known.bytes, bytes); });
  if (entry == pool_.end()) (entry = pool_.emplace(entry))->bytes = bytes;
  repeats ? out_.vpbroadcastq(to, ptr[rip + entry->label])
          : out_.vmovups(to, ptr[rip + entry->label]);
}

void VectorAssembler::EmitConstants() {
  if (pool_.empty()) return;
  while (out_.offset() % 16 != 0) out_.int3();
  pool_.sort(
      [](const PoolEntry& a, const PoolEntry& b) { return a.bytes.size() > b.bytes.size(); });
  for (PoolEntry& entry : pool_) {
    out_.L(entry.label);
    out_.db(entry.bytes.data(), entry.bytes.size());
  }
}

// An int for lanes of longs is not negative.
void VectorAssembler::EmitBroadcast() {
  const int from = registers_.inputs[0];
  const Kind kind = node_->input(0)->kind;
  if (!IsFloating(kind) && MachineHasMasks()) {
    const Reg64 bits(from);
    if (lane_shift() == 3) return out_.vpbroadcastq(Out(), bits);
    if (lane_shift() == 2) return out_.vpbroadcastd(Out(), bits.cvt32());
    return lane_shift() == 1 ? out_.vpbroadcastw(Out(), bits.cvt16())
                             : out_.vpbroadcastb(Out(), bits.cvt8());
  }
  if (!IsFloating(kind))
    kind == Kind::kLong ? out_.vmovq(xmm15, Reg64(from)) : out_.vmovd(xmm15, Reg32(from));
  BY_SUFFIX(vpbroadcast, Out(), IsFloating(kind) ? Xmm(from) : xmm15);
}

void VectorAssembler::EmitFirst() {
  const Xmm from(registers_.inputs[0]);
  const Reg64 to(registers_.result);
  if (form_.shape.is_real()) {
    if (registers_.result != registers_.inputs[0]) out_.vmovaps(Xmm(registers_.result), from);
    return;
  }
  if (lane_shift() == 3) return out_.vmovq(to, from);
  out_.vmovd(to.cvt32(), from);
  if (lane_shift() == 0) out_.movsx(to.cvt32(), to.cvt8());
  if (lane_shift() == 1) out_.movsx(to.cvt32(), to.cvt16());
}

void VectorAssembler::EmitMove() {
  const int to = registers_.result;
  const int from = registers_.inputs[0];
  const auto bytes = static_cast<int>(node_->value);
  if (form_.op == kJoin) {
    const int upper = registers_.inputs[1];
    if (is_widest()) return out_.vinserti64x4(Zmm(to), Zmm(from), Ymm(upper), 1);
    return NeedsAvx512() ? out_.vinserti32x4(Ymm(to), Ymm(from), Xmm(upper), 1)
                         : out_.vinserti128(Ymm(to), Ymm(from), Xmm(upper), 1);
  }
  if (form_.op == kSlide) {
    if (bytes == 32) return out_.vextracti64x4(Ymm(to), Zmm(from), 1);
    if (bytes == 16 && NeedsAvx512()) return out_.vextracti32x4(Xmm(to), Ymm(from), 1);
    return bytes == 16 ? out_.vextracti128(Xmm(to), Ymm(from), 1)
                       : out_.vpsrldq(Xmm(to), Xmm(from), bytes);
  }
  if (to == from && bytes >= form_.shape.bytes()) return;
  bytes == 8 ? out_.vmovq(Xmm(to), Xmm(from)) : out_.vmovaps(Sized(to, bytes), Sized(from, bytes));
}

void VectorAssembler::EmitReal() {
  const Xmm to = Out(), a = In(0), b = In(1);
  switch (form_.op) {
    case kAdd:
      return BY_REAL(vadd, to, a, b);
    case kSub:
      return BY_REAL(vsub, to, a, b);
    case kMul:
      return BY_REAL(vmul, to, a, b);
    case kDiv:
      return BY_REAL(vdiv, to, a, b);
    case kLesser:
      return BY_REAL(vmin, to, a, b);
    case kGreater:
      return BY_REAL(vmax, to, a, b);
    case kSqrt:
      return BY_REAL(vsqrt, to, a);
    default: {
      CHECK(form_.op == kRound);
      constexpr int kQuietly = 8;
      const auto mode = static_cast<uint8_t>(node_->value | kQuietly);
      return NeedsAvx512() ? BY_REAL(vrndscale, to, a, mode) : BY_REAL(vround, to, a, mode);
    }
  }
}

void VectorAssembler::EmitInteger() {
  const Xmm to = Out(), a = In(0), b = In(1);
  const bool of_bytes = lane_shift() == 0;
  switch (form_.op) {
    case kAdd:
      return BY_SUFFIX(vpadd, to, a, b);
    case kSub:
      return BY_SUFFIX(vpsub, to, a, b);
    case kMul:
      return BY_WORD_SUFFIX(vpmull, to, a, b);
    case kMin:
      return BY_SUFFIX(vpmins, to, a, b);
    case kMax:
      return BY_SUFFIX(vpmaxs, to, a, b);
    case kUnsignedMin:
      return BY_SUFFIX(vpminu, to, a, b);
    case kUnsignedMax:
      return BY_SUFFIX(vpmaxu, to, a, b);
    case kSaturatingAdd:
      return of_bytes ? out_.vpaddsb(to, a, b) : out_.vpaddsw(to, a, b);
    case kSaturatingSub:
      return of_bytes ? out_.vpsubsb(to, a, b) : out_.vpsubsw(to, a, b);
    case kSaturatingUnsignedAdd:
      return of_bytes ? out_.vpaddusb(to, a, b) : out_.vpaddusw(to, a, b);
    case kSaturatingUnsignedSub:
      return of_bytes ? out_.vpsubusb(to, a, b) : out_.vpsubusw(to, a, b);
    case kMulLowHalves:
      return out_.vpmuludq(to, a, b);
    case kByteDistance:
      return out_.vpsadbw(to, a, b);
    case kAbs:
      return BY_SUFFIX(vpabs, to, a);
    case kBitCount:
      return BY_SUFFIX(vpopcnt, to, a);
    default:
      CHECK(form_.op == kLeadingZeros);
      return BY_WIDE(vplzcntd, vplzcntq, to, a);
  }
}

void VectorAssembler::EmitBitwise() {
  const Xmm to = Out(), a = In(0), b = In(1);
  const auto integer = [&](int number) { return Xbyak::Reg32e(number, form_.shape.lane_bits()); };
  switch (form_.op) {
    case kAnd:
      return NeedsAvx512() ? out_.vpandd(to, a, b) : out_.vpand(to, a, b);
    case kOr:
      return NeedsAvx512() ? out_.vpord(to, a, b) : out_.vpor(to, a, b);
    case kXor:
      return NeedsAvx512() ? out_.vpxord(to, a, b) : out_.vpxor(to, a, b);
    case kAndNot:
      return NeedsAvx512() ? out_.vpandnd(to, b, a) : out_.vpandn(to, b, a);
    case kCompressBits:
      return out_.pext(integer(to.getIdx()), integer(a.getIdx()), integer(b.getIdx()));
    case kExpandBits:
      return out_.pdep(integer(to.getIdx()), integer(a.getIdx()), integer(b.getIdx()));
    default:
      break;
  }
  const Xmm mask = In(2);
  if (!MachineHasMasks()) return out_.vpblendvb(to, a, b, mask);
  // The truth table of the choice, for each place that the operands may have.
  if (to == a) return out_.vpternlogd(to, b, mask, 0xd8);
  if (to == b) return out_.vpternlogd(to, a, mask, 0xe4);
  if (to != mask) out_.vmovaps(to, mask);
  out_.vpternlogd(to, b, a, 0xca);
}

void VectorAssembler::EmitShift() {
  const Xmm to = Out(), a = In(0);
  const VectorOp op = form_.op;
  const auto shift_all = [&](const auto& count) {
    op == kShl   ? BY_WORD_SUFFIX(vpsll, to, a, count)
    : op == kShr ? BY_WORD_SUFFIX(vpsra, to, a, count)
                 : BY_WORD_SUFFIX(vpsrl, to, a, count);
  };
  if (node_->input_count() == 1) {
    const auto count = static_cast<uint8_t>(node_->value);
    if (op == kRotateLeft) return BY_WIDE(vprold, vprolq, to, a, count);
    return op == kRotateRight ? BY_WIDE(vprord, vprorq, to, a, count) : shift_all(count);
  }
  if (node_->input(1)->kind == Kind::kInt) {
    out_.vmovd(xmm15, Reg32(registers_.inputs[1]));
    return shift_all(xmm15);
  }
  const Xmm counts = In(1);
  if (op == kRotateLeft) return BY_WIDE(vprolvd, vprolvq, to, a, counts);
  if (op == kRotateRight) return BY_WIDE(vprorvd, vprorvq, to, a, counts);
  op == kShl   ? BY_WORD_SUFFIX(vpsllv, to, a, counts)
  : op == kShr ? BY_WORD_SUFFIX(vpsrav, to, a, counts)
               : BY_WORD_SUFFIX(vpsrlv, to, a, counts);
}

void VectorAssembler::EmitMultiplyAdd() {
  const Xmm to = Out(), a = In(0), b = In(1), c = In(2);
  if (to != c && (to == a || to == b)) return BY_REAL(vfmadd213, to, to == a ? b : a, c);
  if (to != c) out_.vmovaps(to, c);
  BY_REAL(vfmadd231, to, a, b);
}

// The predicates in the order of Condition. The instructions for reals and integers agree on these.
static uint8_t PredicateOf(const Node* node) {
  constexpr uint8_t kPredicates[] = {0, 4, 1, 5, 2, 6, 1, 5, 2, 6};
  constexpr uint8_t kIsUnordered = 3;
  return FormOf(node).op == kUnordered ? kIsUnordered
                                       : kPredicates[static_cast<int>(node->condition)];
}

void VectorAssembler::CompareIntoK1() {
  const Xmm a = In(0), b = In(1);
  const uint8_t predicate = PredicateOf(node_);
  if (form_.shape.is_real()) return BY_REAL(vcmp, k1, a, b, predicate);
  node_->condition >= Condition::kBelow ? BY_SUFFIX(vpcmpu, k1, a, b, predicate)
                                        : BY_SUFFIX(vpcmp, k1, a, b, predicate);
}

void VectorAssembler::K1ToMask() { BY_SUFFIX(vpmovm2, Out(), k1); }

void VectorAssembler::K1ToBits() {
  const Reg64 to(registers_.result);
  out_.kmovq(to, k1);
  if (form_.shape.bytes() < 16) out_.and_(to.cvt32(), (1 << form_.shape.lanes) - 1);
}

void VectorAssembler::EmitCompare() {
  const Xmm to = Out(), a = In(0), b = In(1);
  if (!NeedsAvx512()) {
    if (form_.shape.is_real()) return BY_REAL(vcmp, to, a, b, PredicateOf(node_));
    if (node_->condition == Condition::kEqual) return BY_SUFFIX(vpcmpeq, to, a, b);
    if (node_->condition == Condition::kGreater) return BY_SUFFIX(vpcmpgt, to, a, b);
    if (node_->condition == Condition::kLess) return BY_SUFFIX(vpcmpgt, to, b, a);
  }
  CompareIntoK1();
  K1ToMask();
}

void VectorAssembler::EmitMaskToBits() {
  if (NeedsAvx512() || lane_shift() == 1) {
    BY_LANE(vpmovb2m, vpmovw2m, vpmovd2m, vpmovq2m, k1, In(0));
    return K1ToBits();
  }
  const Reg32 to(registers_.result);
  lane_shift() == 0 ? out_.vpmovmskb(to, In(0)) : BY_REAL(vmovmsk, to, In(0));
  if (form_.shape.bytes() < 16) out_.and_(to, (1 << form_.shape.lanes) - 1);
}

void VectorAssembler::EmitPermutation() {
  const Xmm to = Out(), a = In(0);
  if (form_.op == kLookUp) return out_.vpshufb(to, a, In(1));
  if (form_.op == kPermute) {
    const Xmm indices = In(1);
    if (lane_shift() < 2)
      return lane_shift() == 0 ? out_.vpermb(to, indices, a) : out_.vpermw(to, indices, a);
    if (to.isXMM()) return out_.vpermilps(to, a, indices);
    // Xbyak's Ymm stands for the wider registers too.
    return BY_WIDE(vpermd, vpermq, static_cast<const Ymm&>(to), static_cast<const Ymm&>(indices),
                   a);
  }
  out_.kmovq(k1, Reg64(registers_.inputs[1]));
  const Xmm chosen = to | k1 | out_.T_z;
  form_.op == kCompress ? BY_LANE(vcompressb, vcompressw, vpcompressd, vpcompressq, chosen, a)
                        : BY_SUFFIX(vpexpand, chosen, a);
}

void VectorAssembler::Extend(const Xmm& to, const Xbyak::Operand& from) {
  const bool has_sign = form_.op == kConvert;
  switch (SizeShift(form_.source)) {
    case 0:
      return has_sign ? BY_WORD_SUFFIX(vpmovsxb, to, from) : BY_WORD_SUFFIX(vpmovzxb, to, from);
    case 1:
      return has_sign ? BY_WIDE(vpmovsxwd, vpmovsxwq, to, from)
                      : BY_WIDE(vpmovzxwd, vpmovzxwq, to, from);
    default:
      return has_sign ? out_.vpmovsxdq(to, from) : out_.vpmovzxdq(to, from);
  }
}

void VectorAssembler::EmitConversion() {
  using enum BasicType;
  const Shape source = form_.shape.With(form_.source);
  const BasicType lane = form_.shape.lane;
  const Xmm to = Out();
  const Xmm from = Sized(registers_.inputs[0], source.bytes());
  if (!source.is_real() && !form_.shape.is_real()) {
    if (source.lane_bytes() < form_.shape.lane_bytes()) return Extend(to, from);
    if (source.lane == kShort) return out_.vpmovwb(to, from);
    if (source.lane == kInt) return lane == kByte ? out_.vpmovdb(to, from) : out_.vpmovdw(to, from);
    return BY_LANE(vpmovqb, vpmovqw, vpmovqd, vpmovqd, to, from);
  }
  switch (source.lane) {
    case kInt:
      return BY_REAL(vcvtdq2, to, from);
    case kLong:
      return BY_REAL(vcvtqq2, to, from);
    case kFloat:
      return lane == kDouble ? out_.vcvtps2pd(to, from) : BY_WIDE(vcvttps2dq, vcvttps2qq, to, from);
    default:
      return lane == kFloat ? out_.vcvtpd2ps(to, from) : BY_WIDE(vcvttpd2dq, vcvttpd2qq, to, from);
  }
}

// An address has room for one scaled register, and a reference needs that place.
RegExp VectorAssembler::AddressOfAccess() {
  const bool gathers = node_->input(1)->kind == Kind::kVector;
  RegExp address(static_cast<size_t>(node_->value));
  if (NeedsRegister(node_, 0)) {
    const Reg64 base(registers_.inputs[0]);
    if (node_->input(0)->kind != Kind::kReference) {
      address = address + base;
    } else if (gathers || (form_.index_shift != 0 && NeedsRegister(node_, 1))) {
      out_.lea(rax, ptr[Assembler::InObject(base, 0)]);
      address = address + rax;
    } else {
      address = address + Assembler::InObject(base, 0);
    }
  }
  const int index = registers_.inputs[1];
  const int scale = 1 << form_.index_shift;
  if (gathers) return address + Sized(index, form_.shape.lanes * 4) * scale;
  if (!NeedsRegister(node_, 1)) return address;
  return scale == 1 ? address + Reg64(index) : address + Reg64(index) * scale;
}

void VectorAssembler::MoveLanes(const auto& to, const auto& from) {
  BY_LANE(vmovdqu8, vmovdqu16, vmovdqu32, vmovdqu64, to, from);
}

void VectorAssembler::EmitLoad(const RegExp& address, FunctionRef<void()> note_access) {
  const bool is_masked = node_->input_count() == 3;
  const bool has_bits = is_masked && MachineHasMasks();
  if (has_bits) out_.kmovq(k1, Reg64(registers_.inputs[2]));
  const Xmm to = has_bits ? Out() | k1 | out_.T_z : Out();
  note_access();
  if (form_.op == kBroadcast) return BY_SUFFIX(vpbroadcast, to, ptr[address]);
  if (form_.source != BasicType::kVoid) return Extend(to, ptr[address]);
  if (has_bits) return MoveLanes(to, ptr[address]);
  if (is_masked) return BY_WIDE(vpmaskmovd, vpmaskmovq, to, In(2), ptr[address]);
  switch (form_.shape.bytes()) {
    case 1:
      return out_.vpbroadcastb(to, ptr[address]);
    case 2:
      return out_.vpbroadcastw(to, ptr[address]);
    case 4:
      return out_.vmovd(to, ptr[address]);
    case 8:
      return out_.vmovq(to, ptr[address]);
    default:
      return out_.vmovups(to, ptr[address]);
  }
}

void VectorAssembler::EmitStore(const RegExp& address, FunctionRef<void()> note_access) {
  const bool is_masked = node_->input_count() == 4;
  const bool has_bits = is_masked && MachineHasMasks();
  if (has_bits) out_.kmovq(k1, Reg64(registers_.inputs[3]));
  const Xmm from = In(2);
  note_access();
  if (has_bits) return MoveLanes(ptr[address] | k1, from);
  if (is_masked) return BY_WIDE(vpmaskmovd, vpmaskmovq, ptr[address], In(3), from);
  switch (form_.shape.bytes()) {
    case 1:
      return out_.vpextrb(ptr[address], from, 0);
    case 2:
      return out_.vpextrw(ptr[address], from, 0);
    case 4:
      return out_.vmovd(ptr[address], from);
    case 8:
      return out_.vmovq(ptr[address], from);
    default:
      return out_.vmovups(ptr[address], from);
  }
}

// The instructions clear their mask as they go.
void VectorAssembler::EmitGatherOrScatter(const RegExp& address, FunctionRef<void()> note_access) {
  const int mask = node_->input_count() - 1;
  MachineHasMasks() ? out_.kmovq(k1, Reg64(registers_.inputs[mask]))
                    : out_.vmovaps(Scratch(), In(mask));
  if (node_->Is(Opcode::kVectorStore)) {
    note_access();
    return BY_WIDE(vpscatterdd, vpscatterdq, ptr[address] | k1, In(2));
  }
  Clear(registers_.result);
  note_access();
  MachineHasMasks() ? BY_WIDE(vpgatherdd, vpgatherdq, Out() | k1, ptr[address])
                    : BY_WIDE(vpgatherdd, vpgatherdq, Out(), ptr[address], Scratch());
}

}  // namespace siphon::optimizer
