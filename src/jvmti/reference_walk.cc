#include "jvmti/reference_walk.h"

#include <bitset>

#include "heap/stack_chunk.h"
#include "jvmti/targets.h"
#include "jvmti/thread_state.h"
#include "runtime/loading/loading.h"
#include "thread/threads.h"

namespace siphon::jvmti {
namespace {

class ReferenceWalk {
 public:
  ReferenceWalk(Caller caller, FunctionRef<Verdict(const HeapReference&)> on_reference)
      : caller_(caller), on_reference_(on_reference) {}

  void Run(Ref<> start, FunctionRef<bool(Ref<>)> on_reached) {
    start != nullptr ? Enqueue(start) : ReportRoots();
    while (!is_aborted_ && !pending_.empty()) {
      Ref<> object = Decode(pending_.back());
      pending_.pop_back();
      ReportReferencesOf(object);
      is_aborted_ = is_aborted_ || !on_reached(object);
    }
  }

 private:
  static constexpr uint32_t kPageObjects = 1 << 15;

  void Enqueue(Ref<> object) {
    const NarrowBits bits = BitsOf(Encode(object));
    auto is_reached = reached_[bits / kPageObjects][bits % kPageObjects];
    if (!is_reached) pending_.push_back(Encode(object));
    is_reached = true;
  }

  void Report(jvmtiHeapReferenceKind kind, Ref<> from, Ref<> to,
              const jvmtiHeapReferenceInfo* info = nullptr) {
    if (is_aborted_ || to == nullptr) return;
    const Verdict verdict = on_reference_({kind, info, from, to});
    if (verdict == Verdict::kFollow) Enqueue(to);
    is_aborted_ = verdict == Verdict::kAbort;
  }

  // The records of fields, elements and constants are all one index.
  void ReportIndexed(jvmtiHeapReferenceKind kind, Ref<> from, Ref<> to, jint index) {
    const jvmtiHeapReferenceInfo info{.field = {index}};
    Report(kind, from, to, &info);
  }

  void ReportRoots() {
    // The callbacks make and delete weak handles, under the lock of this table's rank.
    std::vector<NarrowRef> globals;
    VisitGlobalHandles(Strength::kStrong, [&](NarrowRef& slot) { globals.push_back(slot); });
    for (const NarrowRef global : globals) {
      Report(JVMTI_HEAP_REFERENCE_JNI_GLOBAL, nullptr, Decode(global));
    }
    ForEachLoaderData([&](LoaderData& data) {
      if (data.is_builtin) ReportRootsOf(data);
    });
    ForEachThread([&](Thread& thread) {
      if (thread.java_thread != kNullRef) ReportRootsOf(thread);
    });
  }

  void ReportRootsOf(LoaderData& data) {
    for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
      for (const NarrowRef slot : chunk->slots()) {
        if (slot == kNullRef) continue;
        const bool is_system_class =
            &data == BootLoaderData() && DescribedBy(Decode(slot)) != nullptr;
        Report(is_system_class ? JVMTI_HEAP_REFERENCE_SYSTEM_CLASS : JVMTI_HEAP_REFERENCE_OTHER,
               nullptr, Decode(slot));
      }
    }
  }

  void ReportRootsOf(Thread& thread) {
    Ref<> current = Decode(thread.current_thread);
    ReportStack(Decode(thread.java_thread), JavaStack(thread, StackPart::kPlatform));
    if (IsVirtual(current)) ReportStack(current, JavaStack(thread));
    const jvmtiHeapReferenceInfo info{
        .jni_local = {TagsOf(caller_.env).Get(current), IdOf(current), 0, nullptr}};
    for (const NarrowRef slot : std::span(thread.handle_base, thread.handle_top)) {
      Report(JVMTI_HEAP_REFERENCE_JNI_LOCAL, nullptr, Decode(slot), &info);
    }
    for (const LockEntry& lock : std::span(thread.lock_base, thread.lock_top)) {
      Report(JVMTI_HEAP_REFERENCE_MONITOR, nullptr, Decode(lock.object));
    }
  }

  void ReportStack(Ref<> thread, const JavaStack& stack) {
    Report(JVMTI_HEAP_REFERENCE_THREAD, nullptr, thread);
    const jlong tag = TagsOf(caller_.env).Get(thread);
    jint depth = 0;
    ForEachShownActivation(stack, [&](const Activation& activation) {
      ForEachReferenceIn(activation, [&](int slot, Ref<> object) {
        const jvmtiHeapReferenceInfo info{.stack_local = {tag, IdOf(thread), depth,
                                                          IdOf(activation.method),
                                                          LocationOf(activation), slot}};
        Report(JVMTI_HEAP_REFERENCE_STACK_LOCAL, nullptr, object, &info);
      });
      ++depth;
      return true;
    });
  }

  void ReportReferencesOf(Ref<> object) {
    if (const Class* described = DescribedBy(object)) {
      ReportReferencesOf(*described);
    } else {
      Report(JVMTI_HEAP_REFERENCE_CLASS, object, MirrorOf(object->klass));
    }
    if (object->klass->kind == ObjectKind::kReferenceArray) {
      Ref<ObjectArray> array = object.As<ObjectArray>();
      for (int32_t i = 0; i < array->length; ++i) {
        ReportIndexed(JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, object, array->Get(i), i);
      }
    }
    indexes_.ForEachFieldOf(object, [&](const Field& field, jint index) {
      if (field.type != BasicType::kReference) return;
      ReportIndexed(
          field.is_static() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD,
          object, Decode(object->LoadAnyReference(field.offset)), index);
    });
    if (object->klass == ClassOf(CoreClass::kStackChunk)) {
      const NoGcScope no_gc;
      ForEachFrozenSlot(*object.As<StackChunk>().raw(no_gc), [&](NarrowRef slot) {
        Report(JVMTI_HEAP_REFERENCE_OTHER, object, Decode(slot));
      });
    }
  }

  void ReportReferencesOf(const Class& klass) {
    Ref<> mirror = MirrorOf(&klass);
    Report(JVMTI_HEAP_REFERENCE_CLASS_LOADER, mirror, LoaderOf(klass.loader()));
    if (klass.is_array()) return;
    if (klass.super != nullptr && klass.super != ClassOf(CoreClass::kObject)) {
      Report(JVMTI_HEAP_REFERENCE_SUPERCLASS, mirror, MirrorOf(klass.super));
    }
    for (const Class* interface : klass.interfaces) {
      Report(JVMTI_HEAP_REFERENCE_INTERFACE, mirror, MirrorOf(interface));
    }
    Report(JVMTI_HEAP_REFERENCE_SIGNERS, mirror, mirror->GetReference(core.offsets.class_signers));
    Report(JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, mirror,
           mirror->GetReference(core.offsets.class_protection_domain));
    const ConstantPool& pool = klass.pool;
    for (int index = 1; index < static_cast<int>(pool.size); ++index) {
      const NarrowRef* root = nullptr;
      if (pool.tag(index) == ConstantTag::kString) root = pool.resolved_constant(index);
      if (pool.tag(index) == ConstantTag::kClass && pool.resolved_class(index) != nullptr) {
        root = pool.resolved_class(index)->mirror;
      }
      if (root != nullptr)
        ReportIndexed(JVMTI_HEAP_REFERENCE_CONSTANT_POOL, mirror, Decode(*root), index);
    }
  }

  Caller caller_;
  FunctionRef<Verdict(const HeapReference&)> on_reference_;
  FieldIndexes indexes_;
  std::unordered_map<uint32_t, std::bitset<kPageObjects>> reached_;
  std::vector<NarrowRef> pending_;
  bool is_aborted_ = false;
};

}  // namespace

void WalkReferences(Caller caller, Ref<> start,
                    FunctionRef<Verdict(const HeapReference&)> on_reference,
                    FunctionRef<bool(Ref<>)> on_reached) {
  ReferenceWalk(caller, on_reference).Run(start, on_reached);
}

}  // namespace siphon::jvmti
