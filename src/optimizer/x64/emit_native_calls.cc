// A call of a C function, with the change of the thread's mode around it.
//
// The site lies after the way back into Java, with the result in rax, so it is like that of any
// call. While the thread is outside, its anchor names that site, and no register holds a reference.
#include "codegen/x64/native_words.h"
#include "optimizer/x64/code_generator.h"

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

// Gives the slot that holds the frame's own stack pointer.
RegExp CodeGenerator::PassNativeArguments(const Node* call) {
  const NativeCall& native = *call->call->native;
  // Above the stack arguments wait the references, until their offsets are in place.
  const int stacked = native.word_count - kFirstStackWord;
  const int slots = stacked + static_cast<int>(std::ranges::count(
                                  native.arguments, BasicType::kReference, &NativeArgument::type));
  mov(rax, rsp);
  and_(rsp, -16);
  sub(rsp, AlignUp((slots + 1) * sizeof(uint64_t), 16));
  mov(qword[StackSlot(slots)], rax);
  std::vector<std::pair<int, Node*>> in_registers;
  std::vector<uint16_t> heap_words;
  for (int i = 0; i < call->input_count(); ++i) {
    const auto [slot, type, word] = native.arguments[i];
    if (type == BasicType::kReference) {
      CopyTo(rax.getIdx(), call->input(i));
      mov(qword[StackSlot(stacked + static_cast<int>(heap_words.size()))], rax);
      heap_words.push_back(word);
    } else if (word >= kFirstStackWord) {
      CopyTo(rax.getIdx(), call->input(i));
      mov(qword[StackSlot(word - kFirstStackWord)], rax);
    } else if (word != kUnusedWord) {
      in_registers.emplace_back(RegisterOfWord(word), call->input(i));
    }
  }
  CopyAllTo(in_registers);
  for (int waiting = stacked; const uint16_t word : heap_words) {
    imul(rax, qword[StackSlot(waiting++)], kRefScale);
    word >= kFirstStackWord ? add(qword[StackSlot(word - kFirstStackWord)], rax)
                            : add(Reg64(RegisterOfWord(word)), rax);
  }
  return StackSlot(slots);
}

void CodeGenerator::TakeNativeResults(const NativeCall& native) {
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

// The registers have been saved. It ends at the site.
void CodeGenerator::EmitNativeCall(const Node* call) {
  const NativeCall& native = *call->call->native;
  SlowPath* back = native.is_critical ? nullptr : &Defer(call, -1);
  if (back != nullptr) {
    LoadAddress(rax, back->resume);
    mov(THREAD_FIELD(qword, anchor.pc), rax);
    mov(THREAD_FIELD(qword, anchor.sp), rsp);
    mov(THREAD_FIELD(qword, anchor.fp), rbp);
  }
  const RegExp own_sp = PassNativeArguments(call);
  // A variadic function wants to know how many vector registers it has been given.
  mov(eax, std::ranges::count_if(native.arguments, [](NativeArgument argument) {
        return argument.word >= kFirstVectorWord && argument.word < kFirstStackWord;
      }));
  // A safepoint that waits for this thread is not woken, but looks again soon.
  if (back != nullptr) mov(THREAD_FIELD(dword, mode), static_cast<int>(ThreadMode::kNative));
  Assembler::call(Reg64(kFunctionRegister));
  TakeNativeResults(native);
  mov(rsp, qword[own_sp]);
  if (back == nullptr) return;
  mov(ecx, static_cast<int>(ThreadMode::kRunning));
  xchg(THREAD_FIELD(dword, mode), ecx);
  cmp(rsp, THREAD_FIELD(qword, poll_limit));
  JumpIf(Cond::kBelowOrEqual, back->entry);
  cmp(THREAD_FIELD(dword, pending_exception), 0);  // The function may have used the JNI.
  JumpIf(Cond::kNotEqual, back->entry);
  Bind(back->resume);
}

}  // namespace siphon::optimizer
