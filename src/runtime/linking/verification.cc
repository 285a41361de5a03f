#include "runtime/linking/verification.h"

#include <unordered_set>

#include "base/text.h"
#include "classfile/subroutines.h"
#include "classfile/verifier.h"
#include "metaspace/attributes.h"
#include "metaspace/held_symbol.h"
#include "runtime/linking/access.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/class_builder.h"
#include "runtime/loading/class_cache.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/class_details.h"
#include "runtime/redefinition/versions.h"
#include "runtime/runtime_support.h"

namespace siphon {
namespace {

// The first version with stack maps, and the last that may do without them or use subroutines.
constexpr int kTransitionVersion = 50;

class LoadingHierarchy final : public ClassHierarchy {
 public:
  LoadingHierarchy(Thread& self, Class* klass, std::string_view declared_name)
      : self_(self), klass_(DeclaredClass(klass)), declared_name_(declared_name) {}

  std::optional<bool> IsInterface(std::string_view name) override {
    const Class* loaded = Load(name);
    if (loaded == nullptr) return {};
    return loaded->is_interface();
  }

  std::optional<bool> IsSubclass(std::string_view name, std::string_view ancestor) override {
    const Class* sub = Load(name);
    const Class* super = sub != nullptr ? Load(ancestor) : nullptr;
    if (super == nullptr) return {};
    return sub == super || (!super->is_interface() && sub->IsSubtypeOf(super));
  }

  std::optional<bool> IsForeignProtected(std::string_view owner, std::string_view name,
                                         std::string_view descriptor) override {
    const Class* super = klass_->super;
    while (super != nullptr && super->name->view() != owner) super = super->super;
    if (super == nullptr) return false;
    const auto is_foreign_protected = [&](const auto* member) {
      return member != nullptr && member->Is(kAccProtected) &&
             !InSamePackage(member->holder, klass_);
    };
    if (descriptor.starts_with('(')) {
      return is_foreign_protected(LookUpMethod(super, HeldSymbol(name), HeldSymbol(descriptor)));
    }
    return is_foreign_protected(LookUpField(super, HeldSymbol(name), HeldSymbol(descriptor)));
  }

 private:
  const Class* Load(std::string_view name) {
    if (name == declared_name_) return klass_;  // No loader knows a hidden class.
    return LoadClass(self_, HeldSymbol(name), klass_->loader()).value();
  }

  Thread& self_;
  Class* klass_;
  std::string_view declared_name_;
};

// Keeps a transcript of the verifier's questions and their answers. The same bytes verify again
// wherever the answers are the same, and asking the questions loads the same classes in order.
class Transcriber final : public ClassHierarchy {
 public:
  explicit Transcriber(LoadingHierarchy& hierarchy) : hierarchy_(hierarchy) {}

  std::optional<bool> IsInterface(std::string_view name) override {
    return Note(hierarchy_.IsInterface(name), {name});
  }
  std::optional<bool> IsSubclass(std::string_view name, std::string_view ancestor) override {
    return Note(hierarchy_.IsSubclass(name, ancestor), {name, ancestor});
  }
  std::optional<bool> IsForeignProtected(std::string_view owner, std::string_view name,
                                         std::string_view descriptor) override {
    return Note(hierarchy_.IsForeignProtected(owner, name, descriptor), {owner, name, descriptor});
  }

  std::string_view transcript() const { return transcript_; }

  // Whether each answer is still the same. Empty if loading a class failed.
  static std::optional<bool> Replay(std::string_view transcript, ClassHierarchy& hierarchy) {
    while (!transcript.empty()) {
      const std::string_view head = TakeUntil(transcript, '\0');
      std::string_view words[3];
      for (int i = 0; i < head[0] - '0'; ++i) words[i] = TakeUntil(transcript, '\0');
      const std::optional<bool> answer =
          head[0] == '1'   ? hierarchy.IsInterface(words[0])
          : head[0] == '2' ? hierarchy.IsSubclass(words[0], words[1])
                           : hierarchy.IsForeignProtected(words[0], words[1], words[2]);
      if (!answer) return {};
      if (*answer != (head[1] == 'y')) return false;
    }
    return true;
  }

 private:
  // The count of words tells the question. Modified UTF-8 has no zero byte, so that ends each word.
  std::optional<bool> Note(std::optional<bool> answer,
                           std::initializer_list<std::string_view> words) {
    std::string entry = {static_cast<char>('0' + words.size()), answer == true ? 'y' : 'n', '\0'};
    for (const std::string_view word : words) entry.append(word).push_back('\0');
    if (noted_.insert(entry).second) transcript_ += entry;
    return answer;
  }

  LoadingHierarchy& hierarchy_;
  std::unordered_set<std::string> noted_;
  std::string transcript_;
};

// Lines follow the copied code. The names of local variables are dropped.
const AttributeList* MapLineNumbers(const Method& method, const InlinedCode& inlined) {
  std::vector<uint8_t> table(2);
  const auto store = [&](size_t at, int value) {
    table[at] = value >> 8;
    table[at + 1] = value;
  };
  int last_line = -1;
  for (size_t bci = 0; bci < inlined.bytecode.size();) {
    const int line = method.LineAt(inlined.original_bci[bci]);
    if (line >= 0 && line != last_line) {
      table.resize(table.size() + 4);
      store(table.size() - 4, bci);
      store(table.size() - 2, line);
      last_line = line;
    }
    bci = Instruction(inlined.bytecode.data(), bci).next_bci();
  }
  store(0, table.size() / 4);
  Arena& arena = method.version()->owner->arena;
  AttributeWriter writer(arena.NewArray<uint8_t>(AttributeWriter::SizeOf(table) + 1).begin());
  writer.Add(AttributeKind::kLineNumberTable, table);
  return writer.EndList();
}

}  // namespace

ThrowOr<void> Verify(Thread& self, Class* klass) {
  if (klass->major_version < kTransitionVersion)
    return runtime_support->verify_old_class(self, klass);
  if (const CachedClass* cached = klass->details->cached;
      cached != nullptr && cached->is_verified) {
    LoadingHierarchy hierarchy(self, klass, cached->declared_name->view());
    const std::optional<bool> holds =
        Transcriber::Replay({cached->transcript.begin(), cached->transcript.size()}, hierarchy);
    if (!holds) return Thrown{};
    klass->details->is_type_checked = *holds;
    if (*holds) return {};
  }
  ClassFile file;
  TRY(ThrowIfRefused(
      self, ParseClassFile(klass->details->unverified_bytes.span(), OptionsToParseAgain(), file)));
  LoadingHierarchy hierarchy(self, klass, file.ClassName(file.this_class));
  Transcriber transcriber(hierarchy);
  const bool is_recorded = klass->details->cache_id != 0;
  const ClassError error =
      is_recorded ? VerifyClass(file, transcriber) : VerifyClass(file, hierarchy);
  klass->details->is_type_checked = !error;
  if (is_recorded && !error) class_cache->record_verification(klass, transcriber.transcript());
  if (klass->major_version == kTransitionVersion &&
      (error.kind == ClassError::kVerify || error.kind == ClassError::kClassFormat)) {
    return runtime_support->verify_old_class(self, klass);
  }
  return ThrowIfRefused(self, error);
}

ThrowOr<void> RemoveSubroutines(Thread& self, Class* klass) {
  if (klass->major_version > kTransitionVersion) return {};
  // A class that fails here is verified again later, so its code changes wholly or not at all.
  std::vector<std::pair<Method*, const Code*>> replacements;
  for (Method& method : klass->methods) {
    const Code* old = method.code;
    if (old == nullptr || !HasSubroutines({old->bytes(), old->length})) continue;
    std::optional<InlinedCode> inlined = InlineSubroutines(MethodView(method));
    if (!inlined) inlined = ShareSubroutines(MethodView(method));
    if (!inlined) {
      return self.Throw(CoreClass::kLinkageError,
                        "Method {} is too large once its subroutines are replaced",
                        method.FullName());
    }
    void* memory = klass->owner->arena.Allocate(CodeSize(inlined->bytecode, inlined->handlers));
    Code* code = WriteCode(memory, inlined->bytecode, inlined->handlers);
    code->max_stack = inlined->max_stack;
    code->max_locals = inlined->max_locals;
    code->attributes = MapLineNumbers(method, *inlined);
    if (inlined->shares_subroutines) method.flags |= Method::kSharesSubroutines;
    replacements.emplace_back(&method, code);
  }
  for (const auto& [method, code] : replacements) method->code = code;
  return {};
}

}  // namespace siphon
