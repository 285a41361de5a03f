#include "codegen/x64/short_moves.h"

#include "codegen/x64/cpu.h"

namespace siphon {
namespace {

// These registers leave no upper halves behind to slow down SSE code.
constexpr int kFirstUpperRegister = 16;

void MovePiece(Assembler& a, int bytes, int number, const RegExp& place, bool loads) {
  if (bytes == 64) {
    const Xbyak::Zmm wide(kFirstUpperRegister + number);
    return loads ? a.vmovdqu64(wide, a.ptr[place]) : a.vmovdqu64(a.ptr[place], wide);
  }
  if (bytes == 16)
    return loads ? a.movups(Xmm(number), a.ptr[place]) : a.movups(a.ptr[place], Xmm(number));
  using enum BasicType;
  const BasicType type = bytes == 8 ? kLong : bytes == 4 ? kInt : bytes == 2 ? kChar : kByte;
  loads ? a.Load(type, Reg64(number), place) : a.Store(type, place, Reg64(number));
}

// The first and the last `half` bytes. All is read before anything is written.
void MoveEnds(Assembler& a, ShortMove move, int half) {
  const bool copies = move == ShortMove::kCopy;
  const int bytes =
      copies && half >= 64 && CpuHas(CpuFeature::kWideVectors) ? 64 : std::min(half, 16);
  const int pieces = half / bytes;
  for (const bool loads : {true, false}) {
    const Reg64 base = loads ? a.rsi : a.rdi;
    for (int i = 0; (copies || !loads) && i < 2 * pieces; ++i) {
      const RegExp place = i < pieces ? base + bytes * i : base + a.rdx - bytes * (2 * pieces - i);
      MovePiece(a, bytes, copies ? i : 0, place, loads);
    }
  }
}

}  // namespace

void EmitShortMove(Assembler& a, ShortMove move, FunctionRef<void()> finish) {
  for (int half = kMostShortMoveBytes / 2; half > 0; half /= 2) {
    Target shorter;
    a.cmp(a.edx, half > 16 ? half + 1 : half);
    a.JumpIf(Cond::kBelow, shorter);
    MoveEnds(a, move, half);
    finish();
    a.Bind(shorter);
  }
  finish();
}

}  // namespace siphon
