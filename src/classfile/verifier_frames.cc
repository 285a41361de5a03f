// The frames that a StackMapTable declares (JVMS 4.7.4), and how the current state is held to them.
#include <algorithm>
#include <utility>

#include "classfile/type_checker.h"

namespace siphon {
namespace {

// The first of each range of frame types.
constexpr int kOneStackItem = 64;
constexpr int kReserved = 128;
constexpr int kOneStackItemExtended = 247;
constexpr int kSameExtended = 251;  // Those before it chop locals, and those after it append.
constexpr int kFull = 255;

}  // namespace

// Also sets the current state to that of the method's entry.
void TypeChecker::ReadFrames(Bytes table) {
  frames_.clear();
  declared_locals_.clear();
  declared_stacks_.clear();
  ++locals_version_;
  if (locals_.size() < method_->max_locals) locals_.resize(method_->max_locals);
  if (stack_.size() < method_->max_stack) stack_.resize(method_->max_stack);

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
  const int kind = in.U1();
  if (kind >= kReserved && kind < kOneStackItemExtended) {
    return FailFormat("StackMapTable format error: reserved frame type");
  }
  frame.bci += 1 + (kind < kReserved ? kind % kOneStackItem : in.U2());
  int stack_items = kind >= kOneStackItem && kind <= kOneStackItemExtended ? 1 : 0;
  int new_locals = kind - kSameExtended;
  if (kind == kFull) {
    frame.local_count = 0;
    frame.this_is_uninitialized = false;
    new_locals = in.U2();
  } else if (kind > kOneStackItemExtended && kind < kSameExtended) {
    ChopLocals(frame, kSameExtended - kind);
  }
  for (; new_locals > 0 && !in.truncated(); --new_locals) {
    DeclareLocal(frame, ReadDeclaredType(in, frame));
  }
  if (kind == kFull) stack_items = in.U2();
  frame.first_stack_slot = declared_stacks_.size();
  for (; stack_items > 0 && !in.truncated(); --stack_items) {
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
  declared_locals_.push_back({type, frame.last_local, 0});
  frame.last_local = declared_locals_.size() - 1;
  ++frame.local_count;
  if (type.is_wide()) DeclareLocal(frame, type.tail());
}

void TypeChecker::ChopLocals(Frame& frame, int count) {
  while (count > 0) {
    if (frame.local_count == 0) return FailFormat("StackMapTable format error: bad chop");
    const Local& last = declared_locals_[frame.last_local];
    if (!last.type.is_tail()) --count;
    frame.last_local = last.previous;
    --frame.local_count;
  }
  if (!frame.this_is_uninitialized) return;
  frame.this_is_uninitialized = false;
  uint32_t at = frame.last_local;
  for (int i = 0; i < frame.local_count; ++i, at = declared_locals_[at].previous) {
    frame.this_is_uninitialized |= declared_locals_[at].type == Type::kUninitializedThis;
  }
}

TypeChecker::Frame* TypeChecker::FrameAt(int bci) {
  const auto found = std::partition_point(frames_.begin(), frames_.end(),
                                          [=](const Frame& frame) { return frame.bci < bci; });
  if (found != frames_.end() && found->bci == bci) return &*found;
  Fail(fmt::format("Expecting a stackmap frame at branch target {}", bci),
       "Expected stackmap frame at this location.");
  return nullptr;
}

// Spares a run of frames with the same locals from walking them each time.
bool TypeChecker::StillHoldsLocalsOf(const Frame& frame) const {
  return adopted_.matched_version == locals_version_ && adopted_.last_local == frame.last_local &&
         adopted_.local_count == frame.local_count &&
         adopted_.this_is_uninitialized == frame.this_is_uninitialized;
}

void TypeChecker::Adopt(const Frame& frame) {
  if (!StillHoldsLocalsOf(frame)) {
    local_count_ = frame.local_count;
    uint32_t at = frame.last_local;
    for (int i = local_count_ - 1; i >= 0; --i, at = declared_locals_[at].previous) {
      locals_[i] = declared_locals_[at].type;
    }
    this_is_uninitialized_ = frame.this_is_uninitialized;
    adopted_ = frame;
    adopted_.matched_version = ++locals_version_;
  }
  depth_ = frame.stack_depth;
  std::copy_n(declared_stacks_.begin() + frame.first_stack_slot, depth_, stack_.begin());
}

void TypeChecker::MatchStack(std::span<const Type> stack, const Frame& frame,
                             const char* complaint) {
  if (std::ssize(stack) != frame.stack_depth) {
    return Fail(fmt::format(fmt::runtime(complaint), frame.bci),
                "Current frame's stack size doesn't match stackmap.");
  }
  for (int i = 0; i < frame.stack_depth && !failed(); ++i) {
    const Type wanted = declared_stacks_[frame.first_stack_slot + i];
    if (!types_.IsAssignable(stack[i], wanted)) {
      return FailType(fmt::format(fmt::runtime(complaint), frame.bci), stack[i], "stack", i,
                      fmt::format("{} (stack map, stack[{}])", types_.Describe(wanted), i));
    }
  }
}

void TypeChecker::MatchLocals(Frame& frame, const char* complaint) {
  if (frame.matched_version == locals_version_ || StillHoldsLocalsOf(frame) || failed()) return;
  frame.matched_version = locals_version_;
  unequal_locals_.clear();
  uint32_t at = frame.last_local;
  for (int i = frame.local_count - 1; i >= 0; --i, at = declared_locals_[at].previous) {
    if (std::exchange(declared_locals_[at].matched_version, locals_version_) == locals_version_)
      break;
    const Type wanted = declared_locals_[at].type;
    if (wanted != LocalAt(i) && wanted != Type::kTop) unequal_locals_.emplace_back(i, wanted);
  }
  // From the lowest slot, since class loaders can observe the order.
  for (; !unequal_locals_.empty(); unequal_locals_.pop_back()) {
    const auto [i, wanted] = unequal_locals_.back();
    if (!types_.IsAssignable(LocalAt(i), wanted)) {
      return FailType(fmt::format(fmt::runtime(complaint), frame.bci), LocalAt(i), "locals", i,
                      fmt::format("{} (stack map, locals[{}])", types_.Describe(wanted), i));
    }
  }
  if (this_is_uninitialized_ && !frame.this_is_uninitialized) {
    Fail(fmt::format(fmt::runtime(complaint), frame.bci),
         "Current frame's flags are not assignable to stack map frame's.");
  }
}

}  // namespace siphon
