#include "codegen/x64/barrier_emitter.h"

#include "codegen/x64/cpu.h"
#include "heap/barrier.h"

namespace siphon {
namespace {

using namespace Xbyak::util;

constexpr size_t kCacheLine = 64;

// Those for stores exist only while the barrier watches.
struct HookStubs {
  uintptr_t before_stores;
  uintptr_t after_stores;
  uintptr_t before_load;
};
constinit HookStubs hook_stubs{};

// A new object is young, or its cards are dirty. The two slots of a word share a card.
bool NeedsCardMark(StoreFacts facts) {
  return !facts.value_is_null && !facts.object_is_new && !facts.follows_store_in_word;
}

void MarkCard(Assembler& out, const RegExp& slot, Reg64 scratch) {
  out.lea(scratch, ptr[slot]);
  out.shr(scratch, kCardShift);
  out.mov(byte[scratch + bases.card_table], kDirtyCard);
}

}  // namespace

void BarrierEmitter::Store(const RegExp& slot, StoreFacts facts, Reg64 scratch, Emit store) {
  CallHook(hook_stubs.before_stores, slot);
  store();
  CallHook(hook_stubs.after_stores, slot);
  if (NeedsCardMark(facts)) MarkCard(out_, slot, scratch);
}

void BarrierEmitter::StoreField(Reg64 object, int32_t offset, StoreFacts facts, Reg64 scratch,
                                Emit store) {
  const RegExp slot = Assembler::InObject(object, offset);
  CallHook(hook_stubs.before_stores, slot);
  store();
  CallHook(hook_stubs.after_stores, slot);
  if (!NeedsCardMark(facts)) return;
  out_.lea(scratch.cvt32(),
           ptr[object + offset / kRefScale]);  // It counts in words, as references do.
  out_.shr(scratch.cvt32(), kCardShift - kRefShift);
  out_.mov(byte[scratch + bases.card_table], kDirtyCard);
}

void BarrierEmitter::BeforeShortCopy(FunctionRef<RegExp()> first, Reg64 count) {
  if (barrier::is_watching) CallHook(hook_stubs.before_stores, first(), count);
}

void BarrierEmitter::AfterShortCopy(const RegExp& first, Reg64 count, Reg64 scratch1,
                                    Reg64 scratch2) {
  CallHook(hook_stubs.after_stores, first, count);
  // With no elements there is no card to mark, and the address may be past the array.
  Target done;
  out_.test(count, count);
  out_.JumpIf(Cond::kEqual, done, Reach::kNear);
  out_.lea(scratch1, ptr[first]);
  MarkCard(out_, scratch1 + count * sizeof(HeapSlot) - sizeof(HeapSlot), scratch2);
  MarkCard(out_, scratch1, scratch1);
  out_.Bind(done);
}

void BarrierEmitter::BeforeWeakLoad(Reg64 object, const RegExp& slot) {
  Target is_plain;
  out_.cmp(byte[Assembler::Absolute(barrier::referent_switch)], 0);
  out_.JumpIf(Cond::kEqual, is_plain, Reach::kNear);
  CallHook(hook_stubs.before_load, slot, object);
  out_.Bind(is_plain);
}

// The operand is 1 unless it is given. The code has no relative address, since the optimizer may
// copy it.
void BarrierEmitter::CallHook(uintptr_t stub, const RegExp& slot, std::optional<Reg64> operand) {
  if (stub == 0) return;
  out_.push(rax);
  operand ? out_.push(*operand) : out_.push(1);
  out_.lea(rax, ptr[slot]);
  out_.push(rax);
  out_.mov(eax, stub);
  out_.call(rax);
  out_.pop(rax);
}

void BarrierEmitter::GenerateStubs() {
  out_.align(kCacheLine);
  const bool was_on = *barrier::referent_switch;
  barrier::referent_switch = reinterpret_cast<bool*>(out_.address());
  out_.db(was_on ? 1 : 0);
  out_.align(kCacheLine);
  hook_stubs.before_load = GenerateStub(reinterpret_cast<const void*>(barrier::BeforeLoad));
  if (!barrier::is_watching) return;
  hook_stubs.before_stores =
      GenerateStub(reinterpret_cast<const void*>(barrier::WatchBeforeStores));
  hook_stubs.after_stores = GenerateStub(reinterpret_cast<const void*>(barrier::WatchAfterStores));
}

// Pops the hook's two arguments, and clobbers only rax and the flags.
uintptr_t BarrierEmitter::GenerateStub(const void* hook) {
  const bool has_avx512 = CpuHas(CpuFeature::kAvx512);
  const int vector_count = has_avx512 ? 32 : 16;
  const int vector_bytes = has_avx512 ? 64 : CpuHas(CpuFeature::kAvx2) ? 32 : 16;
  const auto move_vectors = [&](bool is_load) {
    for (int i = 0; i < vector_count; ++i) {
      const Address place = ptr[rsp + i * vector_bytes];
      const Xmm whole = has_avx512 ? Xmm(Xbyak::Zmm(i)) : Xmm(Xbyak::Ymm(i));
      if (vector_bytes == 16) {
        is_load ? out_.movups(Xmm(i), place) : out_.movups(place, Xmm(i));
      } else {
        is_load ? out_.vmovups(whole, place) : out_.vmovups(place, whole);
      }
    }
  };
  const Reg64 clobbered[] = {rcx, rdx, rsi, rdi, r8, r9, r10, r11};
  const uintptr_t start = out_.address();
  out_.push(rbp);
  out_.mov(rbp, rsp);
  for (const Reg64& reg : clobbered) out_.push(reg);
  out_.sub(rsp, vector_count * vector_bytes);
  move_vectors(false);
  if (vector_bytes > 16) out_.vzeroupper();
  out_.mov(rdi, qword[rbp + 16]);
  out_.mov(rsi, qword[rbp + 24]);
  out_.CallLeaf(hook);
  move_vectors(true);
  out_.add(rsp, vector_count * vector_bytes);
  for (size_t i = std::size(clobbered); i-- > 0;) out_.pop(clobbered[i]);
  out_.pop(rbp);
  out_.ret(16);
  return start;
}

}  // namespace siphon
