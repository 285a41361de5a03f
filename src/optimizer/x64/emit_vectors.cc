// VectorLoop and CopyShort, in AVX2 or AVX-512. No vector outlives its node, so the allocator need
// not know of them.
#include "codegen/x64/barrier_emitter.h"
#include "codegen/x64/cpu.h"
#include "optimizer/graph/vector_loop.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using namespace Xbyak::util;

void Broadcast(Assembler& out, int shift, const Xmm& result, const Xmm& source) {
  if (shift == 0) return out.vpbroadcastb(result, source);
  if (shift == 1) return out.vpbroadcastw(result, source);
  shift == 2 ? out.vpbroadcastd(result, source) : out.vpbroadcastq(result, source);
}

void EmitReal(Assembler& out, Opcode op, bool is_double, const Xmm& to, const Xmm& a,
              const Xmm& b) {
  switch (op) {
    case kAdd:
      return is_double ? out.vaddpd(to, a, b) : out.vaddps(to, a, b);
    case kSub:
      return is_double ? out.vsubpd(to, a, b) : out.vsubps(to, a, b);
    case kMul:
      return is_double ? out.vmulpd(to, a, b) : out.vmulps(to, a, b);
    case kDiv:
      return is_double ? out.vdivpd(to, a, b) : out.vdivps(to, a, b);
    case kAnd:
      return out.vandps(to, a, b);
    case kXor:
      return out.vxorps(to, a, b);
    default:
      return is_double ? out.vsqrtpd(to, a) : out.vsqrtps(to, a);
  }
}

// In AVX-512 these have a lane size, for the sake of masks.
void EmitBitwise(Assembler& out, Opcode op, int shift, const Xmm& to, const Xmm& a, const Xmm& b) {
  if (!MachineHasMasks()) {
    return op == kAnd ? out.vpand(to, a, b) : op == kOr ? out.vpor(to, a, b) : out.vpxor(to, a, b);
  }
  if (op == kAnd) return shift == 3 ? out.vpandq(to, a, b) : out.vpandd(to, a, b);
  if (op == kOr) return shift == 3 ? out.vporq(to, a, b) : out.vpord(to, a, b);
  shift == 3 ? out.vpxorq(to, a, b) : out.vpxord(to, a, b);
}

void EmitInteger(Assembler& out, const VectorStep& step, int shift, const Xmm& to, const Xmm& a,
                 const Xmm& b) {
  switch (step.op) {
    case kAdd:
      if (shift < 2) return shift == 0 ? out.vpaddb(to, a, b) : out.vpaddw(to, a, b);
      return shift == 2 ? out.vpaddd(to, a, b) : out.vpaddq(to, a, b);
    case kSub:
      if (shift < 2) return shift == 0 ? out.vpsubb(to, a, b) : out.vpsubw(to, a, b);
      return shift == 2 ? out.vpsubd(to, a, b) : out.vpsubq(to, a, b);
    case kMul:
      if (shift == 1) return out.vpmullw(to, a, b);
      return shift == 2 ? out.vpmulld(to, a, b) : out.vpmullq(to, a, b);
    case kAnd:
    case kOr:
    case kXor:
      return EmitBitwise(out, step.op, shift, to, a, b);
    case kMin:
      return shift == 2 ? out.vpminsd(to, a, b) : out.vpminsq(to, a, b);
    case kMax:
      return shift == 2 ? out.vpmaxsd(to, a, b) : out.vpmaxsq(to, a, b);
    case kAbs:
      return shift == 2 ? out.vpabsd(to, a) : out.vpabsq(to, a);
    case kShl:
      return shift == 2 ? out.vpslld(to, a, step.operand) : out.vpsllq(to, a, step.operand);
    case kShr:
      return shift == 2 ? out.vpsrad(to, a, step.operand) : out.vpsraq(to, a, step.operand);
    case kRotateRight:
      return shift == 2 ? out.vprord(to, a, step.operand) : out.vprorq(to, a, step.operand);
    default:
      return shift == 2 ? out.vpsrld(to, a, step.operand) : out.vpsrlq(to, a, step.operand);
  }
}

void MoveMasked(Assembler& out, int shift, const auto& to, const auto& from) {
  if (shift < 2) return shift == 0 ? out.vmovdqu8(to, from) : out.vmovdqu16(to, from);
  shift == 2 ? out.vmovdqu32(to, from) : out.vmovdqu64(to, from);
}

// The loop, once its registers are chosen. rax is the index of the vector's first element.
class VectorEmitter {
 public:
  VectorEmitter(Assembler& out, const VectorProgram& program, bool reduces,
                std::span<const int> inputs, std::span<const int> vectors,
                FunctionRef<void()> note_access)
      : out_(out),
        note_access_(note_access),
        program_(program),
        reduces_(reduces),
        inputs_(inputs),
        vectors_(vectors),
        count_(inputs[0]),
        shift_(program.lane_shift),
        lanes_(MachineVectorBytes() >> shift_) {}

  // After a fault the interpreter starts again from the first element, so no store may come before
  // one. It is the end of a mapped file that goes missing.
  void ProbeLastElements() {
    if (std::ranges::find(program_.steps, kStoreElement, &VectorStep::op) == program_.steps.end())
      return;
    for (const VectorStep& step : program_.steps) {
      if (step.op != kLoadElement && step.op != kStoreElement) continue;
      note_access_();
      out_.cmp(byte[Reg64(inputs_[step.operand]) + count_ * (1 << SizeShift(step.element)) - 1], 0);
    }
  }

  void Begin() {
    for (const VectorStep& step : program_.steps) {
      if (step.op == kParameter) Broadcast(out_, shift_, Vector(step.result), InXmm(step.operand));
    }
    if (!reduces_) return;
    // A sum must count its first value once; the others may start from it in every lane.
    const VectorStep& reduction = program_.reduction;
    const Xmm first = InXmm(reduction.operand);
    reduction.op == kAdd || reduction.op == kXor
        ? out_.vmovaps(Xmm(vectors_[reduction.result]), first)
        : Broadcast(out_, shift_, Vector(reduction.result), first);
  }

  // The count is a multiple of the lanes.
  void WholeVectors(Reg64 scratch) {
    program_.descends ? out_.lea(rax, ptr[count_ - lanes_]) : out_.xor_(eax, eax);
    Repeat(count_, scratch);
  }

  // A partial vector at each end lets those between them be aligned for one of the accesses.
  void AnyCount(Reg64 first, Reg64 second) {
    const VectorStep& leader = AccessToAlign();
    out_.mov(first, Reg64(inputs_[leader.operand]));
    out_.shr(first, SizeShift(leader.element));
    out_.and_(first, lanes_ - 1);
    program_.descends ? out_.lea(rax, ptr[count_ + first - 1]) : out_.xor_(eax, eax);
    out_.and_(rax, -lanes_);
    out_.sub(rax, first);
    PartialVector(first, second);
    Target last, done;
    out_.lea(first, ptr[count_ - (lanes_ - 1)]);
    Advance(first);
    out_.JumpIf(siphon::Negate(GoesOn()), last);
    Repeat(first, second);
    out_.Bind(last);
    program_.descends ? out_.cmp(rax, -lanes_) : out_.cmp(count_, rax);
    out_.JumpIf(Cond::kLessOrEqual, done);
    PartialVector(first, second);
    out_.Bind(done);
  }

  // Leaves the reduction's result in rax.
  void End() {
    if (reduces_) {
      const int total = vectors_[program_.reduction.result];
      if (MachineVectorBytes() == 64) {
        out_.vextracti64x4(ymm15, Xbyak::Zmm(total), 1);
        EmitInteger(out_, program_.reduction, shift_, Xbyak::Ymm(total), Xbyak::Ymm(total), ymm15);
      }
      for (int half = 16; half >= 1 << shift_; half /= 2) {
        half == 16 ? out_.vextracti128(xmm15, Xbyak::Ymm(total), 1)
                   : out_.vpsrldq(xmm15, Xmm(total), half);
        EmitInteger(out_, program_.reduction, shift_, Xmm(total), Xmm(total), xmm15);
      }
      out_.vmovq(rax, Xmm(total));
    }
    out_.vzeroupper();
  }

 private:
  Xmm Vector(int number) const {
    if (MachineVectorBytes() == 64) return Xbyak::Zmm(vectors_[number]);
    return Xbyak::Ymm(vectors_[number]);
  }

  static Xmm Scratch() { return MachineVectorBytes() == 64 ? Xmm(zmm15) : Xmm(ymm15); }

  Xmm InXmm(int input) {
    if (IsFloating(program_.kind)) return Xmm(inputs_[input]);
    shift_ == 3 ? out_.vmovq(xmm15, Reg64(inputs_[input]))
                : out_.vmovd(xmm15, Reg32(inputs_[input]));
    return xmm15;
  }

  // A store across two cache lines costs more than a load.
  const VectorStep& AccessToAlign() const {
    const VectorStep* store = std::ranges::find(program_.steps, kStoreElement, &VectorStep::op);
    return store != program_.steps.end()
               ? *store
               : *std::ranges::find(program_.steps, kLoadElement, &VectorStep::op);
  }

  // After Advance: whether there is room for another whole vector.
  Cond GoesOn() const { return program_.descends ? Cond::kGreaterOrEqual : Cond::kLess; }
  void Advance(Reg64 end) {
    if (program_.descends) return out_.sub(rax, lanes_);
    out_.add(rax, lanes_);
    out_.cmp(rax, end);
  }

  // One total would make each vector wait for the one before. This joins several first, while more
  // than that are left.
  void RepeatInGroups(Reg64 end, Reg64 last_start) {
    constexpr int kGroup = 4;
    const int stride = program_.descends ? -lanes_ : lanes_;
    const VectorStep& reduction = program_.reduction;
    Target next, done;
    program_.descends ? out_.mov(last_start, kGroup * lanes_)
                      : out_.lea(last_start, ptr[end - kGroup * lanes_]);
    out_.cmp(rax, last_start);
    out_.JumpIf(siphon::Negate(GoesOn()), done);
    out_.Bind(next);
    for (int i = 0; i < kGroup; ++i) {
      Steps(false, i * stride);
      i == 0 ? out_.vmovaps(Scratch(), Vector(reduction.left))
             : EmitInteger(out_, reduction, shift_, Scratch(), Scratch(), Vector(reduction.left));
    }
    EmitInteger(out_, reduction, shift_, Vector(reduction.result), Vector(reduction.result),
                Scratch());
    out_.add(rax, kGroup * stride);
    out_.cmp(rax, last_start);
    out_.JumpIf(GoesOn(), next);
    out_.Bind(done);
  }

  void Repeat(Reg64 end, Reg64 scratch) {
    if (reduces_) RepeatInGroups(end, scratch);
    Target next;
    out_.nop(-out_.offset() & 15);
    out_.Bind(next);
    Body(false);
    Advance(end);
    out_.JumpIf(GoesOn(), next);
  }

  // Only the lanes whose index is from 0 to below the count.
  void PartialVector(Reg64 mask, Reg64 bound) {
    out_.mov(bound, count_);
    out_.sub(bound, rax);
    out_.mov(mask, lanes_);
    out_.cmp(bound, mask);
    out_.cmovg(bound, mask);
    out_.mov(mask, -1);
    out_.bzhi(mask, mask, bound);
    out_.mov(bound, rax);
    out_.sar(bound, 63);
    out_.and_(bound, rax);
    out_.neg(bound);
    out_.shrx(mask, mask, bound);
    out_.shlx(mask, mask, bound);
    out_.kmovq(k1, mask);
    Body(true);
  }

  Address Elements(const VectorStep& access, int skipped) const {
    const int size = 1 << SizeShift(access.element);
    return ptr[Reg64(inputs_[access.operand]) + rax * size + skipped * size];
  }

  void Load(const VectorStep& step, bool is_partial, int skipped) {
    const Xmm to = is_partial ? Vector(step.result) | k1 | out_.T_z : Vector(step.result);
    const Address from = Elements(step, skipped);
    if (SizeShift(step.element) == shift_)
      return is_partial ? MoveMasked(out_, shift_, to, from) : out_.vmovups(to, from);
    switch (step.element) {
      case BasicType::kInt:
        return out_.vpmovsxdq(to, from);
      case BasicType::kChar:
        return shift_ == 2 ? out_.vpmovzxwd(to, from) : out_.vpmovzxwq(to, from);
      case BasicType::kShort:
        return shift_ == 2 ? out_.vpmovsxwd(to, from) : out_.vpmovsxwq(to, from);
      default:
        if (shift_ == 1) return out_.vpmovsxbw(to, from);
        return shift_ == 2 ? out_.vpmovsxbd(to, from) : out_.vpmovsxbq(to, from);
    }
  }

  void Store(const VectorStep& step, bool is_partial, int skipped) {
    const Address to = is_partial ? Elements(step, skipped) | k1 : Elements(step, skipped);
    const Xmm from = Vector(step.left);
    const int size = SizeShift(step.element);
    if (size == shift_)
      return is_partial ? MoveMasked(out_, shift_, to, from) : out_.vmovups(to, from);
    if (shift_ == 1) return out_.vpmovwb(to, from);
    size == 0 ? out_.vpmovdb(to, from) : out_.vpmovdw(to, from);
  }

  // The result's register may be that of any operand.
  void MultiplyAdd(const VectorStep& step) {
    const Xmm sum = Scratch();
    out_.vmovaps(sum, Vector(step.addend));
    shift_ == 3 ? out_.vfmadd231pd(sum, Vector(step.left), Vector(step.right))
                : out_.vfmadd231ps(sum, Vector(step.left), Vector(step.right));
    out_.vmovaps(Vector(step.result), sum);
  }

  // For the vector that begins `skipped` elements from rax.
  void Steps(bool is_partial, int skipped) {
    for (const VectorStep& step : program_.steps) {
      if (step.op == kLoadElement) {
        note_access_();
        Load(step, is_partial, skipped);
      } else if (step.op == kStoreElement) {
        note_access_();
        Store(step, is_partial, skipped);
      } else if (step.op == kMultiplyAdd) {
        MultiplyAdd(step);
      } else if (step.op != kParameter) {
        const Xmm left = Vector(step.left);
        const Xmm right = step.right >= 0 ? Vector(step.right) : left;
        IsFloating(program_.kind)
            ? EmitReal(out_, step.op, shift_ == 3, Vector(step.result), left, right)
            : EmitInteger(out_, step, shift_, Vector(step.result), left, right);
      }
    }
  }

  void Body(bool is_partial) {
    Steps(is_partial, 0);
    if (!reduces_) return;
    const VectorStep& reduction = program_.reduction;
    const Xmm total = Vector(reduction.result);
    EmitInteger(out_, reduction, shift_, is_partial ? total | k1 : total, total,
                Vector(reduction.left));
  }

  Assembler& out_;
  const FunctionRef<void()> note_access_;  // Just before each instruction that makes one.
  const VectorProgram& program_;
  const bool reduces_;
  const std::span<const int> inputs_;
  const std::span<const int> vectors_;
  const Reg64 count_;
  const int shift_;
  const int lanes_;
};

}  // namespace

bool MachineHasMasks() { return CpuHas(CpuFeature::kAvx512); }

int MachineVectorBytes() {
  return CpuHas(CpuFeature::kWideVectors) ? 64 : CpuHas(CpuFeature::kAvx2) ? 32 : 0;
}

int MachineShortCopyBytes() { return MachineHasMasks() ? MachineVectorBytes() : kShortCopyBytes; }

// Lanes narrower than an int allow only what no higher bit has a part in.
bool MachineHasVector(Opcode op, Kind kind, int lane_shift) {
  if (op == kAdd || op == kSub) return true;
  if (IsFloating(kind)) return op == kMul || op == kDiv || op == kSqrt || op == kMultiplyAdd;
  if (op == kAnd || op == kOr || op == kXor || (op == kMul && lane_shift == 1)) return true;
  if (lane_shift < 2) return false;
  if (op == kShl || op == kUshr) return true;
  const bool has_avx512 = CpuHas(CpuFeature::kAvx512);
  if (op == kRotateRight) return has_avx512;
  return (lane_shift == 2 || has_avx512) &&
         (op == kMul || op == kMin || op == kMax || op == kAbs || op == kShr);
}

void Selector::SelectShortCopy(Node* node) {
  Begin(Form::kCopyShort, node);
  for (const int array : {0, 2}) {
    Node* index = node->input(array + 1);
    Use(node->input(array));
    IsDisplacement(index, SizeShift(node->memory_type)) ? UseImmediate(index) : Use(index);
  }
  Use(node->input(4));
  if (node->memory_type == BasicType::kReference) Temp();
  if (!MachineHasMasks()) Clobber(SetOf(kRsi) | SetOf(kRdi));
}

// One masked load and store. The registers from 16 on need no vzeroupper.
void Emitter::EmitCopyShort() {
  const int shift = SizeShift(node_->memory_type);
  const Reg64 length = Register(4);
  const auto address = [&](int array) {
    return AddressOf(operand(array), operand(array + 1), shift, Array::kDataOffset);
  };
  const bool has_references = node_->memory_type == BasicType::kReference;
  if (has_references) BarrierEmitter(*this).BeforeShortCopy([&] { return address(2); }, length);
  RegExp target = rdi;
  if (MachineHasMasks()) {
    const Xmm elements = MachineShortCopyBytes() == 64 ? Xmm(zmm16) : Xmm(ymm16);
    mov(rax, -1);
    bzhi(rax, rax, length);
    kmovq(k1, rax);
    MoveMasked(*this, shift, elements | k1 | T_z, ptr[address(0)]);
    target = address(2);
    MoveMasked(*this, shift, ptr[target] | k1, elements);
  } else {
    lea(rsi, ptr[address(0)]);
    lea(rdi, ptr[address(2)]);
    lea(eax, ptr[length * (1 << shift)]);
    CallFar(own_stubs_.copy_short);
  }
  if (has_references) BarrierEmitter(*this).AfterShortCopy(target, length, rax, Register(5));
}

void Selector::SelectVectorLoop(Node* node) {
  Begin(Form::kVectorLoop, node);
  if (node->Has(Node::kMayFault)) current().access = node;
  for (Node* input : node->inputs) Use(input);
  Temp();
  Temp();
  for (int i = 0; i < static_cast<const VectorProgram*>(node->operand)->register_count; ++i)
    TempXmm();
  Define();
}

void Emitter::EmitVectorLoop() {
  const auto& program = *static_cast<const VectorProgram*>(node_->operand);
  const bool reduces = node_->kind != Kind::kVoid;
  std::vector<int> registers;
  for (const Operand& each : instruction_->operands)
    registers.push_back(each.storage.reg() % kFirstXmm);
  const int count = node_->input_count();
  const std::span<const int> inputs = std::span(registers).first(count);
  const std::span<const int> vectors = std::span(registers).subspan(count + 2);
  const Reg64 first = Register(count);
  const Reg64 second = Register(count + 1);

  Target done;
  if (reduces) mov(rax, Reg64(inputs[program.reduction.operand]));
  test(Reg64(inputs[0]), Reg64(inputs[0]));
  JumpIf(Cond::kEqual, done);
  const auto note_access = [&] { NoteAccess(); };
  VectorEmitter emitter(*this, program, reduces, inputs, vectors, note_access);
  if (node_->Has(Node::kMayFault)) emitter.ProbeLastElements();
  emitter.Begin();
  MachineHasMasks() ? emitter.AnyCount(first, second) : emitter.WholeVectors(first);
  emitter.End();
  Bind(done);
  if (reduces) EmitResult();
}

}  // namespace siphon::optimizer
