#include <algorithm>

#include "base/check.h"
#include "classfile/bytecodes.h"
#include "classfile/descriptor.h"
#include "classfile/testing/class_builder.h"

namespace siphon {
namespace {

using enum ConstantTag;
using Labels = std::map<std::string, int>;

std::vector<std::string> Split(const std::string& text, const char* separators) {
  std::vector<std::string> words;
  for (size_t end = 0, start; (start = text.find_first_not_of(separators, end)) != text.npos;) {
    end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
  }
  return words;
}

Op OpNamed(const std::string& mnemonic) {
  for (int i = 0; i < kOpCount; ++i) {
    if (mnemonic == kOpInfo[i].mnemonic) return Op::kNop + i;
  }
  Fatal("no instruction is called {}", mnemonic);
}

// One pass over the text. The first finds the labels, and the second uses them.
class CodePass {
 public:
  CodePass(const MethodSpec& method, ClassBuilder& builder, Labels& labels, bool is_final)
      : method_(method),
        builder_(builder),
        labels_(labels),
        is_final_(is_final),
        words_(Split(method.code, " \n")) {}

  ByteString Run() {
    while (next_ < words_.size()) AddStatement(Word());
    ByteString body = Shorts({method_.max_stack, method_.max_locals});
    Append(body, code_.size(), 4);
    Append(body, code_);
    Append(body, handlers_.size() / 8, 2);
    Append(body, handlers_);
    std::vector<RawAttribute> attributes = method_.code_attributes;
    if (frame_count_ > 0) {
      attributes.push_back({"StackMapTable", Shorts({frame_count_})});
      Append(attributes.back().body, frames_);
    }
    builder_.AppendAttributes(body, attributes);
    return body;
  }

 private:
  const std::string& Word() { return words_.at(next_++); }
  int Number() { return std::stoi(Word()); }
  int Label(const std::string& name) { return is_final_ ? labels_.at(name) : 0; }
  int Offset() { return Label(Word()) - bci_; }

  void AddStatement(const std::string& word) {
    bci_ = code_.size();
    if (word.ends_with(':')) {
      labels_[word.substr(0, word.size() - 1)] = bci_;
    } else if (word == ".byte") {
      Append(code_, Number(), 1);
    } else if (word == ".catch") {
      Append(handlers_, Shorts({Label(Word()), Label(Word()), Label(Word())}));
      const std::string& type = Word();
      Append(handlers_, type == "any" ? 0 : builder_.Class(type), 2);
    } else if (word.starts_with('.')) {
      AddFrame(word);
    } else {
      AddInstruction(OpNamed(word), 1);
    }
  }

  void AddFrame(const std::string& directive) {
    constexpr int kOneStackItem = 247, kSame = 251, kFull = 255;
    const auto begin = [&](int kind) {
      Append(frames_, kind, 1);
      Append(frames_, bci_ - last_frame_bci_ - 1, 2);
      last_frame_bci_ = bci_;
      ++frame_count_;
    };
    if (directive == ".less") return begin(kSame - Number());
    if (directive != ".frame") {
      const std::vector<std::string> types = Split(Word(), ",-");
      begin(directive == ".caught" ? kOneStackItem : kSame + static_cast<int>(types.size()));
      return AddTypes(types);
    }
    begin(kFull);
    for (int list = 0; list < 2; ++list) {
      const std::vector<std::string> types = Split(Word(), ",-");
      Append(frames_, types.size(), 2);
      AddTypes(types);
    }
  }

  void AddTypes(const std::vector<std::string>& types) {
    const std::vector<std::string> by_tag = {"top", "I", "F", "D", "J", "null", "this"};
    for (const std::string& type : types) {
      const size_t tag = std::find(by_tag.begin(), by_tag.end(), type) - by_tag.begin();
      Append(frames_, type[0] == '@' ? 8 : tag, 1);
      if (tag < by_tag.size()) continue;
      Append(frames_, type[0] == '@' ? Label(type.substr(1)) : builder_.Class(type), 2);
    }
  }

  int PoolOperand(Op op) {
    const std::string& word = Word();
    if (word[0] == '#') return std::stoi(word.substr(1));
    if (word[0] == '\'') return builder_.Constant(kString, Shorts({builder_.Utf8(word.substr(1))}));
    if (word == "interface") return builder_.Member(kInterfaceMethodref, Word());
    switch (op) {
      case Op::kLdc:
      case Op::kLdcW:
        return builder_.Constant(kInteger, Shorts({0, std::stoi(word)}));
      case Op::kLdc2W:
        return builder_.Constant(kLong, Shorts({0, 0, 0, std::stoi(word)}));
      case Op::kGetstatic... Op::kPutfield:
        return builder_.Member(kFieldref, word);
      case Op::kInvokevirtual... Op::kInvokestatic:
        return builder_.Member(kMethodref, word);
      case Op::kInvokeinterface:
        return builder_.Member(kInterfaceMethodref, word);
      case Op::kInvokedynamic:
        return builder_.Constant(kInvokeDynamic, Shorts({0, builder_.NameAndType(word)}));
      default:
        return builder_.Class(word);
    }
  }

  void AddSwitch(bool is_table) {
    code_.resize((code_.size() + 3) & ~size_t{3});
    const int low = is_table ? Number() : 0;
    const int count = Number();
    Append(code_, Offset(), 4);
    if (is_table) Append(code_, low, 4);
    Append(code_, is_table ? low + count - 1 : count, 4);
    for (int i = 0; i < count; ++i) {
      if (!is_table) Append(code_, Number(), 4);
      Append(code_, Offset(), 4);
    }
  }

  void AddInstruction(Op op, int width) {
    Append(code_, op - Op::kNop, 1);
    const int operand_size = InfoOf(op).length - 1;
    if (op == Op::kWide) return AddInstruction(OpNamed(Word()), 2);
    if (IsSwitch(op)) return AddSwitch(op == Op::kTableswitch);
    if (operand_size == 0) return;
    if (IsBetween(op, Op::kIfeq, Op::kJsr) || op >= Op::kIfnull) {
      return Append(code_, Offset(), operand_size);
    }
    if (op == Op::kIinc) {
      Append(code_, Number(), width);
      return Append(code_, Number(), width);
    }
    if (!IsBetween(op, Op::kLdc, Op::kLdc2W) && (op < Op::kGetstatic || op == Op::kNewarray)) {
      return Append(code_, Number(), operand_size * width);
    }
    Append(code_, PoolOperand(op), std::min(operand_size, 2));
    if (op == Op::kMultianewarray) Append(code_, Number(), 1);
    if (op == Op::kInvokedynamic) Append(code_, 0, 2);
    if (op == Op::kInvokeinterface) {
      const std::string& member = words_[next_ - 1];
      Append(code_, (ParameterSlots(member.substr(member.find('('))) + 1) << 8, 2);
    }
  }

  const MethodSpec& method_;
  ClassBuilder& builder_;
  Labels& labels_;
  const bool is_final_;
  const std::vector<std::string> words_;
  size_t next_ = 0;
  int bci_ = 0;
  ByteString code_;
  ByteString handlers_;
  ByteString frames_;
  int frame_count_ = 0;
  int last_frame_bci_ = -1;
};

}  // namespace

ByteString Assemble(const MethodSpec& method, ClassBuilder& builder) {
  Labels labels;
  CodePass(method, builder, labels, /*is_final=*/false).Run();
  return CodePass(method, builder, labels, /*is_final=*/true).Run();
}

}  // namespace siphon
