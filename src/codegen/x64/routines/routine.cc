#include "codegen/x64/routines/routine.h"

#include <array>

#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/x64/assembler.h"
#include "codegen/x64/routines/memory_mismatch.h"

namespace siphon {
namespace {

using routines::Routine;

#define SIPHON_LIST_OWN(id)
#define SIPHON_LIST_STUB(call) SIPHON_LIST_OWN
#define SIPHON_LIST_ROUTINE(id) {Intrinsic::id, &routines::id},
#define SIPHON_LIST(id, name, descriptor, versions, entry, optimizer) SIPHON_LIST_##entry(id)
constexpr struct {
  Intrinsic id;
  const Routine* routine;
} kRoutines[] = {SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_LIST)};

// By id, the index into kRoutines, or -1.
constexpr auto kIndices = [] {
  std::array<int16_t, static_cast<size_t>(Intrinsic::kCount)> indices{};
  indices.fill(-1);
  for (int16_t i = 0; const auto& row : kRoutines) indices[static_cast<size_t>(row.id)] = i++;
  return indices;
}();

// Each routine has two stubs of these sizes, its entry and its leaf. They lie in the table's order
// whatever the processor, so saved code finds them where it left them.
constexpr size_t kStubSize = 16;
constexpr size_t kLeafSize = 32;
uintptr_t first_stub;

uint64_t Decline() { return kRoutineDeclined; }

class RoutineStubGenerator : public Assembler {
 public:
  RoutineStubGenerator() : Assembler(Permanent{}) {}

  void Generate() {
    const uintptr_t entry = SharedEntry();
    align(kStubSize);
    first_stub = address();
    for (const auto& row : kRoutines) {
      const Routine& routine = *row.routine;
      const bool is_usable = CpuHas(routine.needs);
      const auto decline = reinterpret_cast<uintptr_t>(Decline);
      Stub(is_usable ? reinterpret_cast<uintptr_t>(routine.from_slots) : decline, entry);
      Leaf(is_usable ? routine.direct() : decline);
    }
  }

 private:
  void Stub(uintptr_t function, uintptr_t shared) {
    LoadFunction(function);
    JumpFar(shared);
    int3();
  }

  // A call instruction of its own is predicted better than a shared one.
  void Leaf(uintptr_t function) {
    const uintptr_t end = address() + kLeafSize;
    LoadFunction(function);
    CallRax();
    ret();
    while (address() < end) int3();
  }

  void LoadFunction(uintptr_t function) {
    dw(0xb848);  // mov rax, in its longest form whatever the address
    dq(function);
  }

  void CallRax() {
    push(rbp);
    mov(rbp, rsp);
    and_(rsp, -16);
    call(rax);
    leave();
  }

  uintptr_t SharedEntry() {
    align(kStubSize);
    const uintptr_t start = address();
    Target declined;
    lea(rdi, ptr[rsp + kSlotSize]);
    CallRax();
    cmp(rax, static_cast<int>(kRoutineDeclined));
    JumpIf(Cond::kEqual, declined, Reach::kNear);
    movzx(ecx, word[rbx + offsetof(Method, argument_slots)]);
    pop(rdx);
    lea(rsp, ptr[rsp + rcx * kSlotSize]);
    push(rdx);
    ret();
    Bind(declined);
    mov(edi, ebx);
    CallLeaf(reinterpret_cast<const void*>(OwnEntry));
    jmp(rax);
    return start;
  }
};

}  // namespace

// The topmost of that name, since a subclass may have its own.
uint32_t routines::LibraryField::LookUp(const Class* klass) {
  uint32_t offset = 0;
  for (; klass != nullptr; klass = klass->super) {
    if (const Field* field = klass->FindDeclaredField(name_)) offset = field->offset;
  }
  CHECK(offset != 0);
  StoreRelease(offset_, offset);
  return offset;
}

void GenerateRoutineStubs() {
  routines::has_wide_codes = CpuHas(CpuFeature::kWideCodes);
  RoutineStubGenerator().Generate();
  routines::GenerateMemoryMismatch();
}

std::optional<RoutineCode> FindRoutine(Intrinsic id) {
  const int index = kIndices[static_cast<size_t>(id)];
  if (index < 0) return {};
  const Routine& routine = *kRoutines[index].routine;
  if (!CpuHas(routine.needs)) return {};
  const uintptr_t stub = first_stub + index * (kStubSize + kLeafSize);
  return RoutineCode{stub, routine.has_leaf ? stub + kStubSize : 0, routine.writes,
                     routine.may_decline};
}

}  // namespace siphon
