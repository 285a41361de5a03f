// A call of a C function, with the change of the thread's mode around it.
//
// The site lies after the way back into Java, with the result in rax, so it is like that of any
// call. While the thread is outside, its anchor names that site, and no register holds a reference.
#include "codegen/x64/native_words.h"
#include "optimizer/x64/emitter.h"

namespace siphon::optimizer {
namespace {

using namespace Xbyak::util;

// The second and the third survive the call.
constexpr int kFunctionRegister = Xbyak::Operand::R11;
constexpr int kResultBufferRegister = Xbyak::Operand::R12;
constexpr int kErrnoRegister = Xbyak::Operand::R13;

// As the allocator numbers them. The word is below the stack's, and is used.
int RegisterOfWord(uint16_t word) {
  if (word >= kFirstVectorWord) return kFirstXmm + word - kFirstVectorWord;
  if (word >= kFirstRegisterWord) return kIntegerArgumentRegisters[word - kFirstRegisterWord];
  return word == kFunctionWord ? kFunctionRegister
         : word == kErrnoWord  ? kErrnoRegister
                               : kResultBufferRegister;
}

int RegisterOfResult(uint16_t word) {
  return word >= kFirstVectorWord ? RegisterOfWord(word)
                                  : kIntegerResultRegisters[word - kFirstRegisterWord];
}

RegExp StackSlot(int index) { return rsp + index * sizeof(uint64_t); }

}  // namespace

void Selector::SelectNativeCall(Node* call) {
  Begin(Form::kCallNative, call).site_kind = SiteKind::kAfterCall;
  for (int i = 0; i < call->input_count(); ++i) {
    const auto [slot, type, word] = call->call->native->arguments[i];
    if (type == BasicType::kReference || word >= kFirstStackWord) {
      UseAnywhere(call->input(i));
    } else if (word != kUnusedWord) {
      UseFixed(call->input(i), RegisterOfWord(word));
    } else {
      AddOperand(nullptr, Operand::kNone);
    }
  }
  Clobber(kClobberedByJava);
  Define();
}

// Gives the slot that holds the frame's own stack pointer.
RegExp Emitter::PassNativeArguments() {
  const NativeCall& native = *node_->call->native;
  const int slots = native.word_count - kFirstStackWord;
  mov(rax, rsp);
  and_(rsp, -16);
  sub(rsp, AlignUp((slots + 1) * sizeof(uint64_t), 16));
  mov(qword[StackSlot(slots)], rax);
  for (int i = 0; i < node_->input_count(); ++i) {
    const auto [slot, type, word] = native.arguments[i];
    if (type == BasicType::kReference || word < kFirstStackWord) continue;
    CopyTo(kRax, operand(i));
    mov(qword[StackSlot(word - kFirstStackWord)], rax);
  }
  // The offsets are in place by now.
  for (int i = 0; i < node_->input_count(); ++i) {
    const auto [slot, type, word] = native.arguments[i];
    if (type != BasicType::kReference) continue;
    CopyTo(kRax, operand(i));
    shl(rax, kRefShift);
    word >= kFirstStackWord ? add(qword[StackSlot(word - kFirstStackWord)], rax)
                            : add(Reg64(RegisterOfWord(word)), rax);
  }
  return StackSlot(slots);
}

void Emitter::TakeNativeResults(const NativeCall& native) {
  if (native.saves_errno) CallFar(own_stubs_.save_errno);
  if (native.results.size() > 1) {
    for (const auto [word, offset] : native.results) {
      const int reg = RegisterOfResult(word);
      const Address place = qword[Reg64(kResultBufferRegister) + offset];
      reg >= kFirstXmm ? movq(place, Xmm(reg - kFirstXmm)) : mov(place, Reg64(reg));
    }
  }
  TakeNativeResult(*this, native.result_type);
}

void Emitter::EmitCallNative() {
  const NativeCall& native = *node_->call->native;
  LeaveWideVectors();
  SlowPath* back = native.is_critical ? nullptr : &Defer();
  if (back != nullptr) {
    LoadAddress(rax, back->resume);
    mov(THREAD_FIELD(qword, anchor.pc), rax);
    mov(THREAD_FIELD(qword, anchor.sp), rsp);
    mov(THREAD_FIELD(qword, anchor.fp), rbp);
  }
  const RegExp own_sp = PassNativeArguments();
  // A variadic function wants to know how many vector registers it has been given.
  mov(eax, std::ranges::count_if(native.arguments, [](NativeArgument argument) {
        return argument.word >= kFirstVectorWord && argument.word < kFirstStackWord;
      }));
  // A safepoint that waits for this thread is not woken, but looks again soon.
  if (back != nullptr) mov(THREAD_FIELD(dword, mode), static_cast<int>(ThreadMode::kNative));
  call(Reg64(kFunctionRegister));
  TakeNativeResults(native);
  mov(rsp, qword[own_sp]);
  if (back != nullptr) {
    mov(ecx, static_cast<int>(ThreadMode::kRunning));
    xchg(THREAD_FIELD(dword, mode), ecx);
    cmp(rsp, THREAD_FIELD(qword, poll_limit));
    JumpIf(Cond::kBelowOrEqual, back->entry);
    cmp(THREAD_FIELD(dword, pending_exception), 0);  // The function may have used the JNI.
    JumpIf(Cond::kNotEqual, back->entry);
    Bind(back->resume);
  }
  NoteSite(instruction_->site);
  EndCall();
}

}  // namespace siphon::optimizer
