// VectorLoop in AVX2. No vector outlives the node, so the allocator need not know of them.
#include "codegen/x64/cpu.h"
#include "optimizer/vector_loop.h"
#include "optimizer/x64/code_generator.h"

namespace siphon::optimizer {
namespace {

using enum Opcode;
using Xbyak::Ymm;

void Broadcast(Assembler& out, int shift, const Ymm& result, const Xmm& source) {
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
    default:
      return is_double ? out.vsqrtpd(to, a) : out.vsqrtps(to, a);
  }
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
      return shift == 1 ? out.vpmullw(to, a, b) : out.vpmulld(to, a, b);
    case kAnd:
      return out.vpand(to, a, b);
    case kOr:
      return out.vpor(to, a, b);
    case kXor:
      return out.vpxor(to, a, b);
    case kMin:
      return out.vpminsd(to, a, b);
    case kMax:
      return out.vpmaxsd(to, a, b);
    case kAbs:
      return out.vpabsd(to, a);
    case kShl:
      return shift == 2 ? out.vpslld(to, a, step.operand) : out.vpsllq(to, a, step.operand);
    case kShr:
      return out.vpsrad(to, a, step.operand);
    default:
      return shift == 2 ? out.vpsrld(to, a, step.operand) : out.vpsrlq(to, a, step.operand);
  }
}

}  // namespace

bool MachineHasVectors() { return CpuHas(CpuFeature::kAvx2); }

// Lanes narrower than an int allow only what no higher bit has a part in.
bool MachineHasVector(Opcode op, Kind kind, int lane_shift) {
  if (op == kAdd || op == kSub) return true;
  if (IsFloating(kind)) return op == kMul || op == kDiv || op == kSqrt;
  if (op == kAnd || op == kOr || op == kXor) return true;
  if (op == kMul) return lane_shift == 1 || lane_shift == 2;
  if (op == kShl || op == kUshr) return lane_shift >= 2;
  return lane_shift == 2 && (op == kMin || op == kMax || op == kAbs || op == kShr);
}

void CodeGenerator::EmitVectorLoop(Node* node) {
  const auto& program = *static_cast<const VectorProgram*>(node->operand);
  const int shift = program.lane_shift;
  const bool is_real = IsFloating(program.kind);
  std::vector<int> inputs;
  for (int i = 0; i < node->input_count(); ++i) {
    Node* input = node->input(i);
    inputs.push_back(IsFloating(input->kind) ? UseXmm(input).getIdx() : Use(input).getIdx());
  }
  std::vector<Ymm> vectors;
  for (int i = 0; i < program.register_count; ++i) vectors.emplace_back(TempXmm().getIdx());
  const Reg64 size(inputs[0]);
  const VectorStep& reduction = program.reduction;
  const bool reduces = node->kind != Kind::kVoid;
  const auto into_xmm = [&](int input) {
    if (is_real) return Xmm(inputs[input]);
    shift == 3 ? vmovq(xmm15, Reg64(inputs[input])) : vmovd(xmm15, Reg32(inputs[input]));
    return xmm15;
  };

  Target next, done;
  if (reduces) mov(rax, Reg64(inputs[reduction.operand]));
  test(size, size);
  JumpIf(Cond::kEqual, done);
  for (const VectorStep& step : program.steps) {
    if (step.op == kParameter)
      Broadcast(*this, shift, vectors[step.result], into_xmm(step.operand));
  }
  if (reduces) {
    // A sum must count its first value once; the others may start from it in every lane.
    const Xmm first = into_xmm(reduction.operand);
    const Ymm& total = vectors[reduction.result];
    reduction.op == kAdd || reduction.op == kXor ? vmovaps(Xmm(total.getIdx()), first)
                                                 : Broadcast(*this, shift, total, first);
  }
  xor_(eax, eax);
  Bind(next);
  for (const VectorStep& step : program.steps) {
    if (step.op == kLoadElement) {
      vmovups(vectors[step.result], ptr[Reg64(inputs[step.operand]) + rax]);
    } else if (step.op == kStoreElement) {
      vmovups(ptr[Reg64(inputs[step.operand]) + rax], vectors[step.left]);
    } else if (step.op != kParameter) {
      const Ymm& left = vectors[step.left];
      const Ymm& right = step.right >= 0 ? vectors[step.right] : left;
      is_real ? EmitReal(*this, step.op, shift == 3, vectors[step.result], left, right)
              : EmitInteger(*this, step, shift, vectors[step.result], left, right);
    }
  }
  if (reduces) {
    const Ymm& total = vectors[reduction.result];
    EmitInteger(*this, reduction, shift, total, total, vectors[reduction.left]);
  }
  add(rax, kVectorBytes);
  cmp(rax, size);
  JumpIf(Cond::kBelow, next);
  if (reduces) {
    const Xmm total(vectors[reduction.result].getIdx());
    for (int half = 16; half >= 1 << shift; half /= 2) {
      half == 16 ? vextracti128(xmm15, vectors[reduction.result], 1) : vpsrldq(xmm15, total, half);
      EmitInteger(*this, reduction, shift, total, total, xmm15);
    }
    vmovq(rax, total);
  }
  vzeroupper();
  Bind(done);
  if (reduces) mov(Sized(node->kind, Define(node)), Sized(node->kind, rax));
}

}  // namespace siphon::optimizer
