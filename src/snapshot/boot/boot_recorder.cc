#include "snapshot/boot/boot_recorder.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/log.h"
#include "classfile/bytecodes.h"
#include "codegen/frame.h"
#include "codegen/method_state.h"
#include "codegen/tiers.h"
#include "jni/binding.h"
#include "runtime/calls.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "thread/vm_events.h"

namespace siphon {
namespace {

constexpr std::string_view kPropertiesClass = "java/util/Properties";
constexpr const char* kWithoutRow = ", and has no row";
constexpr std::string_view kSavedPropertyGetter = "jdk/internal/misc/VM.getSavedProperty";

std::string NameOf(const Method& method) {
  return fmt::format("{}.{}", method.holder->name->view(), method.name->view());
}

bool MatchesAny(std::span<const char[56]> patterns, std::string_view name) {
  return std::ranges::any_of(patterns,
                             [&](const char* pattern) { return MatchesRule(pattern, name); });
}

Ref<> SystemProperties() {
  const Class* system = ClassOf(CoreClass::kSystem);
  const Field* field = system->FindDeclaredField("props");
  return field != nullptr ? MirrorOf(system)->GetReference(field->offset) : nullptr;
}

struct Call {
  Method* method = nullptr;
  uintptr_t fp = 0;
  const Method* caller = nullptr;
  std::string_view reader = "the VM";

  Ref<> Argument(int slot) const {
    return Decode(*reinterpret_cast<NarrowRef*>(fp + SlotOffset(slot, method->argument_slots)));
  }
};

Call CurrentCall(Thread& self) {
  Call call;
  WalkJavaFrames(self, [&](const JavaFrame& frame) {
    if (call.method == nullptr) {
      call.method = frame.method;
      call.fp = frame.fp;
      return true;
    }
    if (call.caller == nullptr) call.caller = frame.method;
    if (MatchesAny(AllImageRules().go_betweens, NameOf(*frame.method))) return true;
    call.reader = OutermostName(frame.method->holder->name->view());
    return false;
  });
  return call;
}

class Recorder {
 public:
  explicit Recorder(ImageKind kind) : kind_(kind) {}

  void OnFirstCall(Method& method) {
    const MutexLock lock(lock_);
    const std::string_view holder = method.holder->name->view();
    if (method.code != nullptr) NoteFieldReads(method);
    if (method.name->view() == "<clinit>") {
      // What a class of an unknown kind keeps of a layer would outlive it.
      const bool is_as_in_any_run =
          is_booting_ && (kind_ == ImageKind::kWhole || !IsJavaBaseDefined());
      const bool is_known = FindClassRule(holder) != nullptr;
      return Note(fmt::format("{} is initialised{}", holder, is_known ? "" : kWithoutRow),
                  is_known || is_as_in_any_run);
    }
    const std::string name = NameOf(method);
    if (method.Is(kAccNative)) return WatchNative(method, name);
    const bool is_watched = (holder == kPropertiesClass && !method.is_static()) ||
                            name == kSavedPropertyGetter || MatchesAny(rules_.accessors, name);
    if (is_watched && !is_finished_ && method.code != nullptr && calls_.emplace(&method, 0).second)
      StateOf(method).interpreter_countdown = 0;
  }

  bool OnCountdown(Thread& self, Method& method, int bci) {
    const MutexLock lock(lock_);
    const auto watched = calls_.find(&method);
    if (watched == calls_.end()) return false;
    ++watched->second;
    if (bci == kEntryBci) NoteJavaCall(CurrentCall(self));
    return true;
  }

  // Gives the copy of the native method that has its real binding.
  Method& NoteNativeCall(Thread& self) {
    const MutexLock lock(lock_);
    const Call call = CurrentCall(self);
    NoteCall(call);
    return *native_copies_.at(call.method);
  }

  void NoteEndOfBoot() {
    const MutexLock lock(lock_);
    is_booting_ = false;
  }

  void SetPreparingRecorder(bool is_so) {
    const MutexLock lock(lock_);
    further_calls_ = is_so ? rules_.calls_of_recorder : std::span<const ReadRule>();
  }

  void NoteUnsafe(const std::string& event) {
    const MutexLock lock(lock_);
    Note(event, false);
  }

  std::vector<std::string> absent_properties() {
    const MutexLock lock(lock_);
    return {absent_properties_.begin(), absent_properties_.end()};
  }

  int unsafe_count() {
    const MutexLock lock(lock_);
    return unsafe_count_;
  }

  // Gives the watched methods back to the tiers, with the calls that they have had.
  std::string Finish(Thread& self) {
    std::map<Method*, int32_t> calls;
    std::string faults;
    {
      const MutexLock lock(lock_);
      calls.swap(calls_);
      is_finished_ = true;
      for (const auto& [event, is_safe] : events_) {
        LOG(kCache, kDebug, "{}{}", is_safe ? "" : "Not allowed: ", event);
        if (!is_safe) faults += (faults.empty() ? "" : "; ") + event;
      }
    }
    for (const auto& [method, count] : calls) {
      int32_t& countdown = method->state->interpreter_countdown;
      countdown = InitialInterpreterCountdown() - count;
      if (countdown < 0) tiers->interpreted_code_is_hot(self, *method, kEntryBci);
    }
    return faults;
  }

 private:
  static ThrowOr<Value> CallWatchedNative(Thread& self, Arguments arguments);

  // One that is safe whoever calls it needs no further watching.
  void WatchNative(Method& method, const std::string& name) REQUIRES(lock_) {
    if (FindReadRule(rules_.calls, name, "*") != nullptr)
      return Note(fmt::format("{} is called", name), true);
    Method*& copy = native_copies_[&method];
    if (copy != nullptr) return;
    copy = &(*method.holder->owner->arena.New<Method>() = method);
    copy->state = nullptr;
    NativeBinding(*copy) = NativeBinding(method);
    NativeBinding(method) = reinterpret_cast<uintptr_t>(&CallWatchedNative);
    method.entry = OwnEntry(method);  // And not a stub that stands in for it.
  }

  // No event tells of a field, so it counts as read once a method that names it has been called.
  void NoteFieldReads(const Method& method) REQUIRES(lock_) {
    const ConstantPool& pool = method.holder->pool;
    for (int bci = 0; bci < method.code->length;) {
      const Instruction instruction(method.code->bytes(), bci);
      bci = instruction.next_bci();
      if (instruction.raw_op() != Op::kGetstatic) continue;
      const Symbol* holder = pool.text(pool.first_index(instruction.pool_index()));
      const std::string_view reader = OutermostName(method.holder->name->view());
      if (holder->view() == reader) continue;
      const std::string name =
          fmt::format("{}.{}", holder->view(), pool.member_name(instruction.pool_index())->view());
      if (!MatchesAny(rules_.accessors, name)) continue;
      Note(fmt::format("{} reads {}", reader, name),
           FindReadRule(rules_.calls, name, reader) != nullptr);
    }
  }

  void NoteJavaCall(const Call& call) REQUIRES(lock_) {
    const Method& method = *call.method;
    // What a class asks of itself belongs to the call that led to it.
    if (call.caller != nullptr && call.caller->holder == method.holder) return;
    const bool is_of_properties = method.holder->name->view() == kPropertiesClass;
    if (is_of_properties && call.Argument(0) != SystemProperties()) return;
    if (!is_of_properties && NameOf(method) != kSavedPropertyGetter) return NoteCall(call);
    const std::string_view name = method.name->view();
    const bool reads_one = name == "getProperty" || name == "getSavedProperty" || name == "get" ||
                           name == "remove" || name == "containsKey";
    Ref<> key = reads_one ? call.Argument(is_of_properties ? 1 : 0) : nullptr;
    if (key == nullptr || key->klass != ClassOf(CoreClass::kString)) return NoteCall(call);
    const std::string text = ToUtf8(key.As<String>());
    const ReadRule* rule = FindReadRule(rules_.properties, text, call.reader);
    const bool must_be_absent = rule != nullptr && rule->safety == Safety::kAbsent;
    if (must_be_absent) absent_properties_.insert(text);
    Note(fmt::format("{} reads the {}property {}{}", call.reader, is_of_properties ? "" : "saved ",
                     text, must_be_absent ? kWithoutRow : ""),
         must_be_absent ? is_booting_ : rule != nullptr);
  }

  void NoteCall(const Call& call) REQUIRES(lock_) {
    const std::string name = NameOf(*call.method);
    Note(fmt::format("{} calls {}", call.reader, name),
         FindReadRule(rules_.calls, name, call.reader) != nullptr ||
             FindReadRule(further_calls_, name, call.reader) != nullptr);
  }

  void Note(const std::string& event, bool is_safe) REQUIRES(lock_) {
    if (!is_safe) ++unsafe_count_;
    events_.emplace(event, true).first->second &= is_safe;
  }

  const ImageKind kind_;
  const ImageRules rules_ = AllImageRules();
  Mutex<LockRank::kBootRecorder> lock_;
  std::span<const ReadRule> further_calls_ GUARDED_BY(lock_);
  std::map<Method*, int32_t> calls_ GUARDED_BY(lock_);  // Of each Java method that is watched.
  std::map<Method*, Method*> native_copies_ GUARDED_BY(lock_);
  std::map<std::string, bool> events_ GUARDED_BY(lock_);  // With whether each is safe.
  int unsafe_count_ GUARDED_BY(lock_) = 0;
  std::set<std::string> absent_properties_ GUARDED_BY(lock_);
  bool is_booting_ GUARDED_BY(lock_) = true;
  bool is_finished_ GUARDED_BY(lock_) = false;
};

constinit Recorder* recorder = nullptr;

ThrowOr<Value> Recorder::CallWatchedNative(Thread& self, Arguments arguments) {
  return InvokeNativeMethod(self, recorder->NoteNativeCall(self), arguments);
}

}  // namespace

void StartRecordingReads(ImageKind kind) {
  recorder = new Recorder(kind);
  vm_events.first_call.Subscribe([](Method& method) { recorder->OnFirstCall(method); });
}

bool RecordsCallOf(Thread& self, Method& method, int bci) {
  return recorder != nullptr && recorder->OnCountdown(self, method, bci);
}

void NoteEndOfBoot() { recorder->NoteEndOfBoot(); }

void SetPreparingRecorder(bool is_so) { recorder->SetPreparingRecorder(is_so); }

void NoteUnsafe(const std::string& event) { recorder->NoteUnsafe(event); }

std::vector<std::string> AbsentProperties() {
  return recorder != nullptr ? recorder->absent_properties() : std::vector<std::string>();
}

int UnsafeReadCount() { return recorder != nullptr ? recorder->unsafe_count() : 0; }

std::string FinishRecordingReads(Thread& self) { return recorder->Finish(self); }

}  // namespace siphon
