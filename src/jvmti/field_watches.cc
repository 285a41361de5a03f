#include "jvmti/field_watches.h"

#include <algorithm>

#include "debugging/control.h"
#include "jvmti/events.h"
#include "jvmti/targets.h"
#include "runtime/linking/linking.h"
#include "runtime/linking/resolution.h"
#include "runtime/loading/loading.h"
#include "runtime/objects/collection.h"
#include "runtime/redefinition/versions.h"
#include "thread/threads.h"
#include "thread/vm_events.h"

namespace siphon::jvmti {
namespace {

struct Watch {
  const Environment* env;
  const Field* field;
  bool is_for_writes;
  std::vector<std::pair<Method*, int>> marks;

  bool Is(const Environment& of, const Field& watched, bool writes) const {
    return env == &of && field == &watched && is_for_writes == writes;
  }
  void Unmark() const {
    for (const auto& [method, bci] : marks) RemoveMark(*method, bci, MarkedFor::kEveryCall);
  }
};

// It changes at a safepoint. A watch keeps no class loaded.
struct Watches final : CollectionClient {
  Watches() { AddCollectionClient(this); }
  void DropDeadCode(FunctionRef<bool(NarrowRef)> /*is_live*/) override {
    const auto is_dead = [](const Class* klass) { return klass->owner->is_marked == 0; };
    for (Watch& watch : all) {
      std::erase_if(watch.marks, [&](const auto& mark) { return is_dead(mark.first->version()); });
    }
    Drop([&](const Watch& watch) { return is_dead(watch.field->holder); });
  }
  void Drop(FunctionRef<bool(const Watch&)> is_chosen) {
    std::erase_if(all, [&](const Watch& watch) {
      if (is_chosen(watch)) watch.Unmark();
      return is_chosen(watch);
    });
  }

  std::vector<Watch> all;
};
constinit Watches* watches = nullptr;

bool IsWatched(const Environment& env, const Field& field, bool writes) {
  return watches != nullptr && std::ranges::any_of(watches->all, [&](const Watch& watch) {
           return watch.Is(env, field, writes);
         });
}

bool NamesField(const ConstantPool& pool, int index, const Field& field) {
  return pool.tag(index) == ConstantTag::kFieldref && pool.member_name(index) == field.name &&
         pool.member_descriptor(index) == field.descriptor;
}

bool MentionsField(const Class& klass, const Field& field) {
  if (LoadAcquire(klass.state) == ClassState::kLoaded) return false;
  for (int index = 1; index < static_cast<int>(klass.pool.size); ++index) {
    if (NamesField(klass.pool, index, field)) return true;
  }
  return false;
}

// At a safepoint. A reference that is not resolved yet may turn out to be to the field.
void MarkAccesses(Watch& watch, const Class& klass) {
  if (!MentionsField(klass, *watch.field)) return;
  const Op op = (watch.field->is_static() ? Op::kGetstatic : Op::kGetfield) + watch.is_for_writes;
  for (Method& method : klass.methods) {
    const Code* code = method.code;
    for (int bci = 0; code != nullptr && bci < code->length;) {
      const Instruction access(code->bytes(), bci);
      bci = access.next_bci();
      if (access.op() != op || !NamesField(klass.pool, access.pool_index(), *watch.field)) continue;
      const Field* known = PeekField(&method, access.pool_index(), op);
      if (known != nullptr && known != watch.field) continue;
      AddMark(method, access.bci(), MarkedFor::kEveryCall);
      watch.marks.emplace_back(&method, access.bci());
    }
  }
}

void OnClassPrepared(Thread& self, Class* klass) {
  const auto is_mentioned = [&](const Watch& watch) { return MentionsField(*klass, *watch.field); };
  if (std::ranges::none_of(watches->all, is_mentioned)) return;
  const SafepointScope safepoint(self, "WatchFields");
  for (Watch& watch : watches->all) MarkAccesses(watch, *klass);
  AbandonCodeOfHeldMethods();
}

void OnClassRedefined(Class* klass) {
  for (Watch& watch : watches->all) MarkAccesses(watch, *CurrentVersion(klass));
}

// At the newest frame. With a value it is a write.
void PostAccess(Thread& self, Field& field, Handle<> object, std::optional<JavaValue> value) {
  Method* method = nullptr;
  jlocation location = 0;
  ForEachEnvironment([&](Environment& env) {
    if (!IsWatched(env, field, value.has_value())) return;
    ForEachShownActivation(JavaStack(self), [&](const Activation& newest) {
      method = newest.method;
      location = LocationOf(newest);
      return false;
    });
    if (method == nullptr) return;
    if (value) {
      PostTo(self, env, JVMTI_EVENT_FIELD_MODIFICATION, kJni, kThread, method, location,
             field.holder.get(), object, &field, field.descriptor->c_str()[0], *value);
    } else {
      PostTo(self, env, JVMTI_EVENT_FIELD_ACCESS, kJni, kThread, method, location,
             field.holder.get(), object, &field);
    }
  });
}

void OnJniRead(Thread& self, Field& field, Handle<> object) { PostAccess(self, field, object, {}); }

void OnJniWrite(Thread& self, Field& field, Handle<> object, uint64_t bits) {
  const jobject reference =
      field.type == BasicType::kReference ? reinterpret_cast<jobject>(bits) : nullptr;
  PostAccess(self, field, object, JavaValue{field.type, bits, HandleOf(reference)});
}

template <bool kWrites>
jvmtiError SetWatch(Caller caller, Class* klass, Field* field) {
  if (!klass->IsSubtypeOf(field->holder)) return JVMTI_ERROR_INVALID_FIELDID;
  const SafepointScope safepoint(caller.self, "WatchFields");
  if (IsWatched(caller.env, *field, kWrites)) return JVMTI_ERROR_DUPLICATE;
  if (watches == nullptr) watches = new Watches();
  Watch& watch = watches->all.emplace_back(Watch{&caller.env, field, kWrites, {}});
  ForEachLoaderData([&](const LoaderData& data) {  // With the versions of redefined classes.
    for (const Class* user = data.classes; user != nullptr; user = user->next_in_loader) {
      MarkAccesses(watch, *user);
    }
  });
  AbandonCodeOfHeldMethods();
  UpdateFieldWatchListeners();
  return kOk;
}

template <bool kWrites>
jvmtiError ClearWatch(Caller caller, Class* klass, Field* field) {
  if (!klass->IsSubtypeOf(field->holder)) return JVMTI_ERROR_INVALID_FIELDID;
  const SafepointScope safepoint(caller.self, "WatchFields");
  if (!IsWatched(caller.env, *field, kWrites)) return JVMTI_ERROR_NOT_FOUND;
  watches->Drop([&](const Watch& watch) { return watch.Is(caller.env, *field, kWrites); });
  UpdateFieldWatchListeners();
  return kOk;
}

}  // namespace

ThrowOr<void> PostFieldEvents(Thread& self, const Frame& frame) {
  const Instruction access(frame.method->code->bytes(), frame.bci);
  const Op op = access.op();
  if (watches == nullptr || !IsBetween(op, Op::kGetstatic, Op::kPutfield)) return {};
  Field& field = *TRY(ResolveField(self, frame.method, access.pool_index(), op));
  if (field.is_static()) TRY(EnsureInitialized(self, field.holder));
  const bool writes = op == Op::kPutstatic || op == Op::kPutfield;
  auto* const top = reinterpret_cast<uint64_t*>(frame.sp);
  const auto handle_at = [&](int slot) {
    return Handle<>(reinterpret_cast<NarrowRef*>(top + slot));
  };
  Handle<> object;
  if (!field.is_static()) {
    object = handle_at(writes ? SlotCount(field.type) : 0);
    if (object.is_null()) return {};
  }
  std::optional<JavaValue> value;
  if (writes) value = {field.type, *top, handle_at(0)};
  PostAccess(self, field, object, value);
  return {};
}

void DropFieldWatches(const Environment& env) {
  if (watches != nullptr) watches->Drop([&](const Watch& watch) { return watch.env == &env; });
}

void UpdateFieldWatchListeners() {
  const bool are_any = watches != nullptr && !watches->all.empty();
  Listen(vm_events.class_prepared, OnClassPrepared, are_any);
  Listen(vm_events.class_redefined, OnClassRedefined, are_any);
  Listen(vm_events.jni_field_read, OnJniRead, are_any);
  Listen(vm_events.jni_field_write, OnJniWrite, are_any);
}

void AddFieldWatchFunctions(Table& table) {
  constexpr Capability kReads = Capability::kFieldAccessEvents;
  constexpr Capability kWrites = Capability::kFieldModificationEvents;
  Offer({kReads, kWrites});
  table.SetFieldAccessWatch = Function<SetWatch<false>, kLive, kReads>;
  table.ClearFieldAccessWatch = Function<ClearWatch<false>, kLive, kReads>;
  table.SetFieldModificationWatch = Function<SetWatch<true>, kLive, kWrites>;
  table.ClearFieldModificationWatch = Function<ClearWatch<true>, kLive, kWrites>;
}

}  // namespace siphon::jvmti
