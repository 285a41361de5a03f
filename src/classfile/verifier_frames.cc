// The frames that a StackMapTable declares (JVMS 4.7.4).
#include <algorithm>

#include "classfile/frame_header.h"
#include "classfile/type_checker.h"

namespace siphon {

// Also sets the current state to that of the method's entry.
void TypeChecker::ReadFrames(Bytes table) {
  ClearState();
  frames_.clear();
  declared_locals_.Clear();
  declared_stacks_.clear();

  Frame frame{.bci = -1};
  if ((method_->access_flags & kAccStatic) == 0) {
    frame.this_is_uninitialized =
        file_.Utf8(method_->name_index) == "<init>" && types_.current() != types_.object();
    DeclareLocal(frame, frame.this_is_uninitialized ? Type::kUninitializedThis : types_.current());
  }
  const TypeSystem::Signature signature = types_.OfMethodDescriptor(method_->descriptor_index);
  for (const Type parameter : signature.parameters) DeclareLocal(frame, parameter);
  result_ = signature.result;
  if (frame.local_count > method_->max_locals) return FailFormat("Arguments can't fit into locals");
  Adopt(frame);

  if (table.empty()) return;
  ByteReader in(table);
  for (int count = in.U2(); count > 0; --count) {
    ReadFrame(in, frame);
    if (in.truncated()) break;
    if (frame.local_count > method_->max_locals || frame.stack_depth > method_->max_stack) {
      FailFormat("StackMapTable format error: bad type array size");
    }
    if (!StartsInstruction(frame.bci)) {
      Fail("StackMapTable error: bad offset", "Invalid stackmap specification.");
    }
    if (failed()) return;
    frames_.push_back(frame);
  }
  if (in.truncated()) FailFormat("StackMapTable format error: access beyond the end of attribute");
  if (in.remaining() != 0) FailFormat("StackMapTable format error: wrong attribute size");
}

// Turns the previous frame into the next.
void TypeChecker::ReadFrame(ByteReader& in, Frame& frame) {
  const FrameHeader header = FrameHeader::Read(in);
  if (header.is_reserved) return FailFormat("StackMapTable format error: reserved frame type");
  frame.bci += header.advance;
  if (header.is_full) {
    frame.local_count = frame.locals_to_this = 0;
    frame.this_is_uninitialized = false;
  }
  if (header.chopped != 0) ChopLocals(frame, header.chopped);
  for (int i = 0; i < header.new_locals && !in.truncated(); ++i) {
    DeclareLocal(frame, ReadDeclaredType(in, frame));
  }
  frame.first_stack_slot = declared_stacks_.size();
  for (int stack_items = header.ReadStackItems(in); stack_items > 0 && !in.truncated();
       --stack_items) {
    const Type type = ReadDeclaredType(in, frame);
    declared_stacks_.push_back(type);
    if (type.is_wide()) declared_stacks_.push_back(type.tail());
  }
  frame.stack_depth = declared_stacks_.size() - frame.first_stack_slot;
}

VerificationType TypeChecker::ReadDeclaredType(ByteReader& in, Frame& frame) {
  const int tag = in.U1();
  if (tag == Type::kUninitializedThis) frame.this_is_uninitialized = true;
  if (tag < Type::kObject) return static_cast<Type::Kind>(tag);
  if (tag > Type::kUninitialized) {
    FailFormat("StackMapTable format error: bad verification type");
    return {};
  }
  const uint16_t operand = in.U2();
  if (in.truncated()) return {};
  if (tag == Type::kUninitialized) {
    if (operand >= marks_.size() || marks_[operand] != kStartsNew) {
      FailFormat("StackMapTable format error: bad offset for Uninitialized");
      return {};
    }
    return {Type::kUninitialized, operand};
  }
  if (operand >= file_.tags.size() || file_.tags[operand] != ConstantTag::kClass) {
    FailFormat("StackMapTable format error: bad class index");
    return {};
  }
  return types_.OfClassEntry(operand);
}

void TypeChecker::DeclareLocal(Frame& frame, Type type) {
  frame.last_local = declared_locals_.Add({type, frame.last_local, frame.local_count++});
  if (type == Type::kUninitializedThis && frame.locals_to_this == 0)
    frame.locals_to_this = frame.local_count;
  if (type.is_wide()) DeclareLocal(frame, type.tail());
}

void TypeChecker::ChopLocals(Frame& frame, int count) {
  while (count > 0) {
    if (frame.local_count == 0) return FailFormat("StackMapTable format error: bad chop");
    const DeclaredLocals::Node& last = declared_locals_[frame.last_local];
    if (!last.type.is_tail()) --count;
    frame.last_local = last.previous;
    --frame.local_count;
  }
  if (frame.locals_to_this > frame.local_count) frame.locals_to_this = 0;
  frame.this_is_uninitialized = frame.locals_to_this != 0;
}

TypeChecker::Frame* TypeChecker::FrameAt(int bci) {
  const auto found = std::partition_point(frames_.begin(), frames_.end(),
                                          [=](const Frame& frame) { return frame.bci < bci; });
  if (found != frames_.end() && found->bci == bci) return &*found;
  Fail(fmt::format("Expecting a stackmap frame at branch target {}", bci),
       "Expected stackmap frame at this location.");
  return nullptr;
}

}  // namespace siphon
