// All that a compilation learns of this run: which classes are there, what their references resolve
// to, and the values that it takes for constants.
//
// Each premise is a question and its answer. Metadata of the image has the same address in every
// run, so a later run can ask the questions again, and if all answers agree the code is its own
// too. No value reaches stored code but through here, so this is also where one that the program
// holds only in memory is withheld.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "classfile/bytecodes.h"
#include "optimizer/reuse/code_store.h"
#include "optimizer/speculation/assumptions.h"

namespace siphon::optimizer {

struct Premise {
  enum Kind : uint16_t {
    // Of a Class.
    kIsPresent,
    kIsInitialized,
    kClassAt,     // An index into its pool.
    kClassNamed,  // Like the Class at `index`, in its loader.
    kMirror,
    kConstantAt,
    // Of a Method.
    kMayInline,
    kFieldAt,  // An index into its pool, for the Op in `detail`.
    kCallAt,   // A bci.
    kAppendixAt,
    // Of an object, by its number.
    kValueAt,  // An offset, with the BasicType in `detail`.
    // Of a Field, which is primitive and static.
    kStaticValue,
    // Of the run.
    kMayHideThrows,
  };

  Kind kind;
  uint16_t detail;
  uint32_t subject;
  uint64_t index;
  // 0 for no or null. An object is told by its number and its class. Objects are numbered as they
  // first appear, so equal answers also mean that the same ones are identical.
  uint64_t answer;

  bool operator==(const Premise&) const = default;
};

class Premises {
 public:
  // Unless it `records`, it only keeps the objects and the classes alive.
  Premises(Thread& self, bool records) : self_(self), handles_(self), records_(records) {}
  ~Premises();
  Premises(const Premises&) = delete;

  // Keeps the class loaded until the compilation ends, and ties the code to it.
  Class* Use(Class* klass);
  bool IsInitialized(const Class* klass);
  // As the Peek functions.
  Class* ClassAt(Class* from, uint16_t index);
  const Field* FieldAt(Method& from, uint16_t index, Op op);
  void NoteCall(Method& from, int bci);
  Class* ClassNamed(const Symbol* name, const Class* user);
  void NoteInlined(Method& method);
  // Whether an athrow may jump to its handler, unseen by tools.
  bool MayHideThrow();

  // These give the number of an object, or kNone.
  static constexpr int kNone = -1;
  int Mirror(const Class* klass);
  int ConstantAt(const Class* from, uint16_t index);
  int AppendixAt(const Method& from, int bci);
  // Unless it `takes_zero`, a zero or null may change, so it is no premise. `field` is the one at
  // that offset, if any is.
  int ReferenceAt(int object, size_t offset, bool takes_zero, const Field* field = nullptr);

  // These give nothing where the value may not be stored. The code must then load it.
  std::optional<uint64_t> BitsAt(int object, size_t offset, BasicType type, bool takes_zero,
                                 const Field* field);
  std::optional<uint64_t> StaticValue(const Field& field, bool takes_zero);
  std::optional<int32_t> LengthOf(int array);
  // Of a MemberName. Null until it is resolved.
  Method* TargetOf(int member);
  NarrowRef* handle(int object) const { return objects_[object]; }

  // The code rests on something that no other run has.
  void TieToThisRun() { records_ = false; }
  // Null if the code is this run's alone.
  const std::vector<Premise>* recorded() const { return records_ ? &recorded_ : nullptr; }

  // The first that does not hold in this run, or null. It may collect, but runs no Java code.
  const Premise* FindFalse(std::span<const Premise> premises);

  // The draft's references hold the numbers of objects. Null if an assumption is broken by now, if
  // `is_current` says no, if a tool has come to need other code, or if the cache is full.
  CompiledCode* Install(CodeDraft& draft, std::span<const Assumption> assumptions,
                        FunctionRef<bool()> is_current);

 private:
  struct Hash {
    size_t operator()(const Premise& premise) const {
      return (premise.subject * size_t{31} + premise.index) * 16 + premise.kind;
    }
  };

  uint64_t Ask(Premise premise, bool takes_zero = false);
  uint64_t Answer(const Premise& premise);
  uint64_t AnswerOfClass(const Premise& premise, Class* klass);
  uint64_t AnswerOfMethod(const Premise& premise, Method* method);
  uint64_t Identify(Ref<> object);
  uint64_t AskAt(int object, size_t offset, BasicType type, bool takes_zero);
  int TakeObject(uint64_t answer, Storable storable);
  Storable StorableAt(int object, const Field* field) const;
  bool MayTake(Storable storable, const Field* field);
  void Pin(const Class* klass);
  void MakeArrayClass(const Class* array);
  void Prepare(const Premise& premise);

  Thread& self_;
  HandleScope handles_;
  bool records_;
  std::vector<NarrowRef*> objects_;
  std::vector<Storable> storable_;  // Of each object.
  std::vector<Ptr32<LoaderData>> loaders_;
  std::vector<Ptr32<Method>> inlined_;
  bool hides_throws_ = false;
  std::vector<Premise> recorded_;
  std::unordered_set<Premise, Hash> known_;
};

}  // namespace siphon::optimizer
