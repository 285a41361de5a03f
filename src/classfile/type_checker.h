// The type checker behind VerifyClass, private to this layer.
//
// The first error is kept and ends the check after the current instruction. Until then a failed
// operation yields kTop and leaves the frame within its bounds, so callers need not test each step.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <unordered_map>

#include "classfile/byte_reader.h"
#include "classfile/bytecodes.h"
#include "classfile/declared_locals.h"
#include "classfile/verification_type.h"

namespace siphon {

class TypeChecker {
 public:
  TypeChecker(const ClassFile& file, ClassHierarchy& hierarchy)
      : file_(file), types_(file, hierarchy) {}
  ClassError Run();
  size_t steps() const { return steps_; }

 private:
  using Type = VerificationType;
  enum Mark : uint8_t { kInsideInstruction, kStartsInstruction, kStartsNew };

  // Up to so many slots or handlers are simply gone through.
  static constexpr int kFew = 32;

  struct Frame {
    int bci = 0;
    int local_count = 0;
    uint32_t last_local = 0;  // In `declared_locals_`.
    int locals_to_this = 0;   // Up to and with the first uninitialised `this`; 0 without one.
    int stack_depth = 0;
    uint32_t first_stack_slot = 0;  // In `declared_stacks_`.
    int stack_matched_at = kNeverMatched;
    bool this_is_uninitialized = false;
  };
  // A declared local, from which downwards a frame's list fitted at that time.
  struct Stop {
    int slot;
    uint32_t node;
    int matched_at;
  };
  struct Handler {
    uint16_t start_pc;
    uint16_t end_pc;
    uint16_t handler_pc;
    Type caught;
    Frame* frame;  // Null until its stack has been checked.
  };
  // The pass over many handlers, which are then sorted by their starts.
  struct Sweep {
    size_t started = 0;
    int checked_at = 0;
    uint16_t end_of_initialized_this = 0;  // Of the started handlers that need that.
    // A segment tree over the declared locals: the last end of a started handler whose list ends
    // there.
    std::vector<uint16_t> ends;
    // By type and slot: how many handlers had started when the slot last got that type.
    std::unordered_map<uint64_t, size_t> suited;
  };

  // verifier.cc
  void CheckMethod(const ClassFile::Method& method);
  void FindInstructions();
  int CheckedLength(int bci);
  bool StartsInstruction(size_t bci) const {
    return bci < marks_.size() && marks_[bci] != kInsideInstruction;
  }
  void CheckVariableRanges(Bytes table);
  void CheckCode();
  void CheckJump(int offset);

  // verifier_handlers.cc
  void ReadHandlers();
  void CheckHandlers();
  void CheckEachHandler();
  void CheckHandler(Handler& handler);
  void SweepHandlers();
  bool SuitsStartedHandlers(int slot);
  bool IsWantedByHandler(uint32_t node);

  // verifier_frames.cc
  void ReadFrames(Bytes table);
  void ReadFrame(ByteReader& in, Frame& frame);
  Type ReadDeclaredType(ByteReader& in, Frame& frame);
  void DeclareLocal(Frame& frame, Type type);
  void ChopLocals(Frame& frame, int count);
  Frame* FrameAt(int bci);

  // verifier_state.cc
  void ClearState();
  void Adopt(const Frame& frame);
  void LogStack();
  void ReplaceUninitialized(Type receiver, Type initialized);
  // `complaint` is a format for the frame's bci.
  void MatchStack(Frame& frame, const char* complaint);
  void MatchStackFully(std::span<const Type> stack, const Frame& frame, const char* complaint);
  Stop FindCheapestStop(const Frame& frame);
  void MatchLocals(const Frame& frame, const char* complaint);
  int now() const { return static_cast<int>(changed_locals_.size()); }
  bool IsAdopted(uint32_t node, int slot) const {
    return slot < adopted_count_ && adopted_[slot] == node;
  }
  void SetLocal(int slot, Type type) {
    if (locals_[slot] == type) return;
    locals_[slot] = type;
    changed_locals_.push_back(slot);
  }

  // verifier_instructions.cc
  void CheckInstruction(Instruction instruction);
  void CheckLoad(Op op, int local);
  void CheckStore(Op op, int local);
  void CheckArrayAccess(Op op);
  [[gnu::cold]] void FailArray(Op op, Type found);
  void CheckShuffle(Op op);
  void CheckSwitch(Instruction instruction);
  void CheckReturn(Op op);
  void CheckConstant(Instruction instruction);
  void CheckAllocation(Instruction instruction);
  void CheckFieldAccess(Instruction instruction);
  bool IsOwnField(uint16_t index);
  void CheckProtected(uint16_t index, Type receiver, const char* what);
  void CheckInvoke(Instruction instruction);
  bool IsCurrentOrSuperclass(Type type);
  void CheckSpecialTarget(uint16_t index, Type owner);
  void CheckConstructorCall(uint16_t index, Type owner);
  bool ExpectConstant(uint16_t index, uint32_t allowed_tags);
  Type ClassOperand(uint16_t index);
  Type LocalAt(int local) const { return local < method_->max_locals ? locals_[local] : Type(); }
  void ExpectLocal(int local, Type wanted);
  void Push(Type type);
  Type PopSlot();
  Type Pop(Type wanted);
  Type PopAssignable(Type wanted);
  Type PopReference();

  uint16_t First(int index) const { return file_.constants[index] >> 16; }
  uint16_t Second(int index) const { return file_.constants[index] & 0xffff; }
  std::span<const Type> stack() const { return {stack_.data(), static_cast<size_t>(depth_)}; }

  [[gnu::cold]] void Fail(std::string_view complaint, std::string_view reason = {});
  [[gnu::cold]] void FailFormat(std::string_view complaint);
  // `place` is "stack" or "locals".
  [[gnu::cold]] void FailType(std::string_view complaint, Type found, const char* place, int slot,
                              std::string_view wanted);
  bool failed() const { return error_.kind != ClassError::kNone; }

  const ClassFile& file_;
  TypeSystem types_;
  ClassError error_;
  size_t steps_ = 0;
  NameTable field_texts_;
  std::vector<uint64_t> own_fields_;  // Sorted ids of name and descriptor; filled on first use.

  // The method.
  const ClassFile::Method* method_ = nullptr;
  Type result_;
  std::vector<Mark> marks_;  // By bci.
  std::vector<Frame> frames_;
  DeclaredLocals declared_locals_;
  std::vector<Type> declared_stacks_;
  std::vector<Handler> handlers_;
  // The handlers need no new look before this bci, unless the locals change from this version.
  int next_handler_bci_ = 0;
  int handlers_version_ = 0;
  std::optional<Sweep> sweep_;

  // The state before the instruction at `bci_`.
  int bci_ = 0;
  std::vector<Type> locals_;
  bool this_is_uninitialized_ = false;
  std::vector<Type> stack_;
  int depth_ = 0;

  // The logs. The stack's is brought up to date only when it is deep.
  std::vector<uint16_t> changed_locals_;
  std::vector<uint16_t> changed_stack_slots_;
  int logged_depth_ = 0;  // The log lacks no change below this.
  // The declared locals of the last frame that was adopted, by slot.
  std::vector<uint32_t> adopted_;
  int adopted_count_ = 0;
  int adopted_at_ = 0;
  // By type, the locals and the complements of the stack slots that got it in so much of each log.
  std::unordered_map<uint32_t, std::vector<int>> uninitialized_places_;
  int indexed_locals_ = 0;
  int indexed_stack_slots_ = 0;
  std::vector<std::pair<int, Type>> unequal_locals_;  // Scratch for MatchLocals.
};

}  // namespace siphon
