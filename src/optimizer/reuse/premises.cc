#include "optimizer/reuse/premises.h"

#include <algorithm>
#include <cstring>

#include "codegen/method_state.h"
#include "codegen/tool_needs.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/redefinition/versions.h"

namespace siphon::optimizer {
namespace {

uint64_t ReadBits(Ref<> object, size_t offset, BasicType type) {
  switch (SizeShift(type)) {
    case 0:
      return LoadAcquire(object->At<uint8_t>(offset));
    case 1:
      return LoadAcquire(object->At<uint16_t>(offset));
    case 2:
      return LoadAcquire(object->At<uint32_t>(offset));
    default:
      return LoadAcquire(object->At<uint64_t>(offset));
  }
}

}  // namespace

Premises::~Premises() {
  for (LoaderData* data : loaders_) FetchAdd(data->pins, -1U);
}

Class* Premises::Use(Class* klass) {
  Pin(klass);
  // Another thread may be in the middle of defining it.
  if (records_ && Ask({Premise::kIsPresent, 0, Address32(klass)}) == 0) TieToThisRun();
  return klass;
}

bool Premises::IsInitialized(const Class* klass) {
  return Ask({Premise::kIsInitialized, 0, Address32(klass)}) != 0;
}

Class* Premises::ClassAt(Class* from, uint16_t index) {
  auto* klass = FromAddress32<Class>(Ask({Premise::kClassAt, 0, Address32(from), index}));
  return klass != nullptr ? Use(klass) : nullptr;
}

const Field* Premises::FieldAt(Method& from, uint16_t index, Op op) {
  const auto* field = FromAddress32<Field>(
      Ask({Premise::kFieldAt, static_cast<uint16_t>(op), Address32(&from), index}));
  if (field != nullptr) Use(field->holder);
  return field;
}

void Premises::NoteCall(Method& from, int bci) {
  if (records_) Ask({Premise::kCallAt, 0, Address32(&from), static_cast<uint64_t>(bci)});
}

Class* Premises::ClassNamed(const Symbol* name, const Class* user) {
  Class* klass = FindLoadedClass(name, user->loader());
  if (klass == nullptr || !records_) return klass;
  Ask({Premise::kClassNamed, 0, Address32(user), Address32(Use(klass))});
  return klass;
}

void Premises::NoteInlined(Method& method) {
  if (std::ranges::count(inlined_, Ptr32(&method)) != 0) return;
  // If it is not linked yet, or a tool has taken hold of it just now, Install() must still know.
  if (Ask({Premise::kMayInline, 0, Address32(&method)}) == 0) inlined_.push_back(&method);
}

bool Premises::MayHideThrow() {
  if (Ask({Premise::kMayHideThrows}) != 0) return true;
  TieToThisRun();
  return false;
}

int Premises::Mirror(const Class* klass) {
  return TakeObject(Ask({Premise::kMirror, 0, Address32(klass)}), Storable::kIdentity);
}

int Premises::ConstantAt(const Class* from, uint16_t index) {
  return TakeObject(Ask({Premise::kConstantAt, 0, Address32(from), index}),
                    code_store->storable_of_constant(*from, index));
}

int Premises::AppendixAt(const Method& from, int bci) {
  return TakeObject(Ask({Premise::kAppendixAt, 0, Address32(&from), static_cast<uint64_t>(bci)}),
                    code_store->storable_of_appendix(from, bci));
}

int Premises::ReferenceAt(int object, size_t offset, bool takes_zero, const Field* field) {
  const Storable storable = StorableAt(object, field);
  return TakeObject(AskAt(object, offset, BasicType::kReference, takes_zero), storable);
}

std::optional<uint64_t> Premises::BitsAt(int object, size_t offset, BasicType type, bool takes_zero,
                                         const Field* field) {
  if (!MayTake(StorableAt(object, field), field)) return {};
  return AskAt(object, offset, type, takes_zero);
}

std::optional<uint64_t> Premises::StaticValue(const Field& field, bool takes_zero) {
  if (!MayTake(records_ ? code_store->storable_of_field(field) : Storable::kValue, &field))
    return {};
  return Ask({Premise::kStaticValue, 0, Address32(&field)}, takes_zero);
}

std::optional<int32_t> Premises::LengthOf(int array) {
  if (!MayTake(storable_[array], nullptr)) return {};
  return static_cast<int32_t>(AskAt(array, Array::kLengthOffset, BasicType::kInt, true));
}

Method* Premises::TargetOf(int member) {
  auto* target =
      FromAddress32<Method>(AskAt(member, core.offsets.member_target, BasicType::kInt, false));
  if (target != nullptr && !IsInImage(target)) TieToThisRun();
  return target;
}

uint64_t Premises::AskAt(int object, size_t offset, BasicType type, bool takes_zero) {
  return Ask(
      {Premise::kValueAt, static_cast<uint16_t>(type), static_cast<uint32_t>(object), offset},
      takes_zero);
}

Storable Premises::StorableAt(int object, const Field* field) const {
  if (!records_ || storable_[object] == Storable::kContents) return Storable::kContents;
  if (field != nullptr) return code_store->storable_of_field(*field);
  // The rows of a table are as much a matter of shape as its own length.
  const Class* klass = Decode(*objects_[object])->klass;
  const bool has_rows = klass->kind == ObjectKind::kReferenceArray && klass->component->is_array();
  return has_rows ? storable_[object] : Storable::kIdentity;
}

// A number of the program's own may be a divisor or a bound. The cache must not make code slower,
// so the compiler takes it, and the code is made in each run.
bool Premises::MayTake(Storable storable, const Field* field) {
  if (!records_ || storable != Storable::kIdentity) return true;
  if (field == nullptr || field->holder->loader() == BootLoaderData()) return false;
  TieToThisRun();
  return true;
}

// What the compiler takes from any constant: its class, and a mirror's class.
int Premises::TakeObject(uint64_t answer, Storable storable) {
  const int number = static_cast<int>(answer) - 1;
  if (number == kNone) return kNone;
  const Class* klass = Use(FromAddress32<Class>(answer >> 32));
  if (klass->kind == ObjectKind::kMirror) {
    // Its static fields each answer for themselves.
    Use(FromAddress32<Class>(
        AskAt(number, offsetof(siphon::Mirror, described), BasicType::kInt, true)));
  } else {
    storable_[number] = std::max(storable_[number], storable);
  }
  return number;
}

uint64_t Premises::Ask(Premise premise, bool takes_zero) {
  premise.answer = Answer(premise);
  if (!records_ || (premise.answer == 0 && !takes_zero)) return premise.answer;
  if (premise.kind != Premise::kValueAt && !IsInImage(FromAddress32<void>(premise.subject))) {
    TieToThisRun();
  } else if (known_.insert(premise).second) {
    recorded_.push_back(premise);
  }
  return premise.answer;
}

uint64_t Premises::Answer(const Premise& premise) {
  if (premise.kind < Premise::kMayInline) {
    auto* klass = FromAddress32<Class>(premise.subject);
    return klass->is_present() ? AnswerOfClass(premise, klass) : 0;
  }
  if (premise.kind < Premise::kValueAt) {
    auto* method = FromAddress32<Method>(premise.subject);
    return method->holder->is_present() ? AnswerOfMethod(premise, method) : 0;
  }
  if (premise.kind == Premise::kMayHideThrows) {
    hides_throws_ |= !tool_needs.sees_throws;
    return tool_needs.sees_throws ? 0 : 1;
  }
  if (premise.kind == Premise::kStaticValue) {
    const auto* field = FromAddress32<Field>(premise.subject);
    return ReadBits(MirrorOf(field->holder), field->offset, field->type);
  }
  const auto type = static_cast<BasicType>(premise.detail);
  const uint64_t bits = ReadBits(Decode(*objects_[premise.subject]), premise.index, type);
  return type == BasicType::kReference ? Identify(Decode(RefFromBits(bits))) : bits;
}

uint64_t Premises::AnswerOfClass(const Premise& premise, Class* klass) {
  const auto index = static_cast<uint16_t>(premise.index);
  switch (premise.kind) {
    case Premise::kIsPresent:
      Pin(klass);
      return 1;
    case Premise::kIsInitialized:
      return klass->is_initialized() ? 1 : 0;
    case Premise::kClassAt:
      return Address32(PeekClass(klass, index));
    case Premise::kClassNamed:
      return Address32(FindLoadedClass(FromAddress32<Class>(premise.index)->name, klass->loader()));
    case Premise::kMirror:
      return Identify(MirrorOf(klass));
    default: {
      const NarrowRef* root = klass->pool.resolved_constant(index);
      // A dynamic constant may be null, which is then its value for good.
      return root == nullptr ? 0 : *root == kNullRef ? uint64_t{1} << 32 : Identify(Decode(*root));
    }
  }
}

uint64_t Premises::AnswerOfMethod(const Premise& premise, Method* method) {
  if (LoadAcquire(method->holder->state) == ClassState::kLoaded) return 0;
  if (premise.kind == Premise::kMayInline) {
    if (IsHeldInInterpreter(*method) || IsObsolete(*method)) return 0;
    inlined_.push_back(method);
    return 1;
  }
  if (premise.kind == Premise::kFieldAt) {
    return Address32(PeekField(method, premise.index, static_cast<Op>(premise.detail)));
  }
  const CallTarget target = PeekCall(method, static_cast<int>(premise.index));
  if (premise.kind == Premise::kAppendixAt) {
    return target.appendix != nullptr ? Identify(Decode(*target.appendix)) : 0;
  }
  if (target.method == nullptr) return 0;
  // The linker of a method handle is made on demand, and its call site's text settles which it is.
  const uint64_t callee = IsInImage(target.method) ? Address32(target.method) : 0;
  return uint64_t{Address32(target.receiver_check)} << 32 | callee |
         (1 + static_cast<uint64_t>(target.dispatch)) | (target.appendix != nullptr ? 4 : 0);
}

uint64_t Premises::Identify(Ref<> object) {
  if (object == nullptr) return 0;
  const size_t number =
      std::ranges::find(objects_, Encode(object), [](const NarrowRef* slot) { return *slot; }) -
      objects_.begin();
  if (number == objects_.size()) {
    objects_.push_back(handles_.New(object).slot());
    storable_.push_back(Storable::kIdentity);
  }
  return uint64_t{Address32(object->klass.get())} << 32 | (number + 1);
}

void Premises::Pin(const Class* klass) {
  LoaderData* data = klass->owner;
  if (!data->is_builtin && std::ranges::find(loaders_, Ptr32(data)) == loaders_.end()) {
    FetchAdd(data->pins, 1U);
    loaders_.push_back(data);
  }
}

void Premises::MakeArrayClass(const Class* array) {
  if (!array->is_array() || array->is_present()) return;
  MakeArrayClass(array->component);
  if (!array->component->is_present()) return;
  Pin(array->component);  // The program may have let go of its loader.
  if (ArrayClassOf(self_, array->component).threw()) self_.TakeException();
}

// Making these two runs none of the program, so the code need not wait for it to make them.
void Premises::Prepare(const Premise& premise) {
  auto* klass = FromAddress32<Class>(premise.subject);
  if (premise.kind == Premise::kIsPresent) MakeArrayClass(klass);
  if (premise.kind == Premise::kConstantAt && klass->is_present() &&
      klass->pool.tag(static_cast<int>(premise.index)) == ConstantTag::kString &&
      ResolveConstant(self_, klass, premise.index).threw()) {
    self_.TakeException();
  }
}

const Premise* Premises::FindFalse(std::span<const Premise> premises) {
  for (const Premise& premise : premises) {
    Prepare(premise);
    if (Answer(premise) != premise.answer) return &premise;
  }
  return nullptr;
}

CompiledCode* Premises::Install(CodeDraft& draft, std::span<const Assumption> assumptions,
                                FunctionRef<bool()> is_current) {
  for (const uint32_t offset : draft.references) {
    auto& embedded = reinterpret_cast<NarrowBits&>(draft.machine_code[offset]);
    embedded = BitsOf(*objects_[embedded]);
  }
  draft.loaders = loaders_;
  draft.inlined = inlined_;
  draft.hides_throws = hides_throws_;
  const auto must_be_called = [](const Method* method) {
    return IsHeldInInterpreter(*method) || IsObsolete(*method);
  };
  if (IsHeldInInterpreter(*draft.method) || std::ranges::any_of(inlined_, must_be_called) ||
      (hides_throws_ && tool_needs.sees_throws)) {
    return nullptr;
  }
  CompiledCode* code = nullptr;
  InstallUnderAssumptions(assumptions, [&] {
    if (is_current()) code = InstallCode(self_, draft);
    return code != nullptr;
  });
  return code;
}

}  // namespace siphon::optimizer
