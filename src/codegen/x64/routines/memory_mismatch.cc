#include "codegen/x64/routines/memory_mismatch.h"

#include "codegen/routines.h"
#include "codegen/x64/assembler.h"

namespace siphon::routines {
namespace {

uintptr_t code_start, fault_exit;

// The operands are in rdi and rsi, their size is in rdx, and rax is the offset.
class MismatchGenerator : public Assembler {
 public:
  MismatchGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    Target in_vector, in_word, done;
    align(32);
    code_start = address();
    xor_(eax, eax);
    ScanIfAtLeast(32, done, [&] {
      vmovdqu(ymm0, ptr[rdi + rax]);
      vpcmpeqb(ymm0, ymm0, ptr[rsi + rax]);
      vpmovmskb(ecx, ymm0);
      inc(ecx);
      JumpIf(Cond::kNotEqual, in_vector);
    });
    ScanIfAtLeast(8, done, [&] {
      mov(rcx, qword[rdi + rax]);
      xor_(rcx, qword[rsi + rax]);
      JumpIf(Cond::kNotEqual, in_word);
    });
    ScanIfAtLeast(1, done, [&] {
      movzx(ecx, byte[rdi + rax]);
      cmp(cl, byte[rsi + rax]);
      JumpIf(Cond::kNotEqual, done);
    });
    Bind(done);
    Leave();
    Bind(in_vector);
    tzcnt(ecx, ecx);
    add(rax, rcx);
    Leave();
    Bind(in_word);
    tzcnt(rcx, rcx);
    shr(ecx, 3);
    add(rax, rcx);
    Leave();
    fault_exit = address();
    mov(rax, kRoutineDeclined);
    Leave();
  }

 private:
  // The last piece overlaps the one before it, so nothing beyond the operands is read.
  void ScanIfAtLeast(int piece, Target& done, auto compare) {
    Target next, too_short;
    mov(r8, rdx);
    sub(r8, piece);
    JumpIf(Cond::kBelow, too_short);
    Bind(next);
    compare();
    add(rax, piece);
    cmp(rax, r8);
    JumpIf(Cond::kBelow, next);
    mov(rax, r8);
    compare();
    mov(rax, rdx);
    Jump(done);
    Bind(too_short);
  }

  void Leave() {
    vzeroupper();
    ret();
  }
};

}  // namespace

void GenerateMemoryMismatch() { MismatchGenerator().Generate(); }

uint64_t MismatchInMemory(const char* a, const char* b, size_t size) {
  return reinterpret_cast<decltype(&MismatchInMemory)>(code_start)(a, b, size);
}

uintptr_t ExitOfMemoryMismatch(uintptr_t pc) {
  return pc >= code_start && pc < fault_exit ? fault_exit : 0;
}

}  // namespace siphon::routines
