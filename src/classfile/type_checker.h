// The type checker behind VerifyClass, private to this layer.
//
// The first error is kept and ends the check after the current instruction. Until then a failed
// operation yields kTop and leaves the frame within its bounds, so callers need not test each step.
#pragma once

#include <fmt/core.h>

#include "classfile/byte_reader.h"
#include "classfile/bytecodes.h"
#include "classfile/verification_type.h"

namespace siphon {

class TypeChecker {
 public:
  TypeChecker(const ClassFile& file, ClassHierarchy& hierarchy)
      : file_(file), types_(file, hierarchy) {}
  ClassError Run();

 private:
  using Type = VerificationType;
  enum Mark : uint8_t { kInsideInstruction, kStartsInstruction, kStartsNew };

  // A declared frame's locals are a list from the last to the first. Frames share its tail, so
  // memory follows the size of the StackMapTable and not that times max_locals.
  struct Local {
    Type type;
    uint32_t previous;
    // The `locals_version_` that was last found to fit this local and all before it.
    uint32_t matched_version;
  };
  struct Frame {
    int bci;
    int local_count;
    uint32_t last_local;  // In `declared_locals_`.
    int stack_depth;
    uint32_t first_stack_slot;  // In `declared_stacks_`.
    bool this_is_uninitialized;
    // The `locals_version_` that was last found to fit.
    uint32_t matched_version;
  };
  struct Handler {
    uint16_t start_pc;
    uint16_t end_pc;
    uint16_t handler_pc;
    Type caught;
    Frame* frame;  // Null until its stack has been checked.
  };

  // verifier.cc
  void CheckMethod(const ClassFile::Method& method);
  void FindInstructions();
  int CheckedLength(int bci);
  bool StartsInstruction(size_t bci) const {
    return bci < marks_.size() && marks_[bci] != kInsideInstruction;
  }
  void ReadHandlers();
  void CheckVariableRanges(Bytes table);
  void CheckCode();
  void CheckHandlers();
  void CheckJump(int offset);

  // verifier_frames.cc
  void ReadFrames(Bytes table);
  void ReadFrame(ByteReader& in, Frame& frame);
  Type ReadDeclaredType(ByteReader& in, Frame& frame);
  void DeclareLocal(Frame& frame, Type type);
  void ChopLocals(Frame& frame, int count);
  Frame* FrameAt(int bci);
  bool StillHoldsLocalsOf(const Frame& frame) const;
  void Adopt(const Frame& frame);
  // `complaint` is a format for the frame's bci.
  void MatchStack(std::span<const Type> stack, const Frame& frame, const char* complaint);
  void MatchLocals(Frame& frame, const char* complaint);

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
  Type LocalAt(int local) const { return local < local_count_ ? locals_[local] : Type(); }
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
  NameTable field_texts_;
  std::vector<uint64_t> own_fields_;  // Sorted ids of name and descriptor; filled on first use.

  // The method.
  const ClassFile::Method* method_ = nullptr;
  Type result_;
  std::vector<Mark> marks_;  // By bci.
  std::vector<Frame> frames_;
  std::vector<Local> declared_locals_;
  std::vector<Type> declared_stacks_;
  std::vector<Handler> handlers_;
  // The handlers need no new look before this bci, unless the locals change from this version.
  int next_handler_bci_ = 0;
  uint32_t handlers_version_ = 0;

  // The state before the instruction at `bci_`.
  int bci_ = 0;
  std::vector<Type> locals_;
  int local_count_ = 0;          // The rest are kTop, whatever `locals_` holds.
  uint32_t locals_version_ = 0;  // Changes whenever the locals or the flag below do.
  bool this_is_uninitialized_ = false;
  Frame adopted_{};  // The last one, whose `matched_version` is the version that it gave.
  std::vector<std::pair<int, Type>> unequal_locals_;  // Scratch for MatchLocals.
  std::vector<Type> stack_;
  int depth_ = 0;
};

}  // namespace siphon
