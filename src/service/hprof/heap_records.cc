// An object's identifier is its address, a class's that of its mirror, and a name's that of its
// Symbol.
#include "service/hprof/heap_records.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "codegen/frozen_frames.h"
#include "heap/inspection.h"
#include "heap/slots.h"
#include "heap/stack_chunk.h"
#include "runtime/loading/loading.h"
#include "service/thread_snapshot.h"
#include "thread/stack_walk.h"

namespace siphon {
namespace {

using Item = HprofWriter::Item;
using Record = HprofWriter::Record;
constexpr size_t kId = HprofWriter::kIdSize;
// Where an object was allocated is not known, which HPROF says with a trace of no frames.
constexpr uint32_t kEmptyTrace = 1;
constexpr uint32_t kNoFrame = UINT32_MAX;

struct ValueFormat {
  uint8_t tag;
  uint8_t size;
};

ValueFormat FormatOf(BasicType type) {
  switch (type) {
    case BasicType::kBoolean:
      return {4, 1};
    case BasicType::kChar:
      return {5, 2};
    case BasicType::kFloat:
      return {6, 4};
    case BasicType::kDouble:
      return {7, 8};
    case BasicType::kByte:
      return {8, 1};
    case BasicType::kShort:
      return {9, 2};
    case BasicType::kInt:
      return {10, 4};
    case BasicType::kLong:
      return {11, 8};
    default:
      return {2, kId};
  }
}

bool IsShown(const Field& field) {
  return !field.Has(Field::kInjected) || field.type == BasicType::kReference;
}

const Symbol* SourceFileOf(const Class& klass) {
  const std::span<const uint8_t> attribute = FindAttribute(klass.attributes, "SourceFile");
  return attribute.empty() ? Intern("Unknown Source") : klass.pool.utf8(ReadU2(attribute.data()));
}

struct StaticValue {
  const Symbol* name;
  BasicType type;
  const void* place;
};

// The format has no place for what a mirror's own fields and a loader's root slots keep alive.
// Shown as static fields, those objects have their path from a root too.
std::vector<StaticValue> StaticsOf(const Class& klass, const NoGcScope& no_gc) {
  Ref<Mirror> mirror = MirrorOf(&klass);
  std::vector<StaticValue> values;
  for (const Field& field : klass.fields) {
    if (!field.is_static()) continue;
    values.push_back({field.name, field.type, &mirror->At<char>(field.offset)});
  }
  const auto add = [&](std::string_view name, const NarrowRef& slot) {
    if (slot == kNullRef || slot == *klass.mirror || values.size() == UINT16_MAX) return;
    values.push_back({Intern(fmt::format("<{}>", name)), BasicType::kReference, &slot});
  };
  for (const Field& field : mirror->klass->fields) {
    if (field.is_static() || field.type != BasicType::kReference) continue;
    if (field.offset == core.offsets.class_loader) continue;
    add(field.name->view(), *RawSlotAt(mirror.raw(no_gc), field.offset));
  }
  if (klass.owner->is_builtin || klass.owner->classes != &klass) return values;
  for (RootChunk* chunk = klass.owner->roots; chunk != nullptr; chunk = chunk->next) {
    for (const NarrowRef& slot : chunk->slots()) add("resolved_reference", slot);
  }
  return values;
}

std::vector<Ref<>> VirtualThreadsWithFrames() {
  std::vector<Ref<>> threads;
  if (ClassOf(CoreClass::kVirtualThread) == nullptr) return threads;
  ForEachObject([&](Ref<> object) {
    if (!IsVirtualThread(object)) return;
    Ref<> continuation = object->GetReference(core.offsets.virtual_continuation);
    if (continuation == nullptr) return;  // It is being constructed.
    if (TailOf(continuation) != nullptr || VirtualStack(object).carrier() != nullptr) {
      threads.push_back(object);
    }
  });
  return threads;
}

class HeapRecords {
 public:
  explicit HeapRecords(HprofWriter& out) : out_(out) {}

  void Write() {
    ForEachClass([&](Class& klass) {
      if (klass.is_primitive() || klass.mirror == nullptr || MirrorOf(&klass) == nullptr) return;
      classes_.push_back(&klass);
    });
    for (const Class* klass : classes_) DeclareClass(*klass);
    WriteTrace(kEmptyTrace, 0, 0, 0);
    const std::vector<Thread*> threads = JavaThreads();
    const std::vector<Ref<>> virtual_threads = VirtualThreadsWithFrames();
    uint32_t serial = 0;
    for (Thread* thread : threads) {
      WriteStack([&](auto visit) { WalkJavaFrames(*thread, visit, StackPart::kPlatform); },
                 ++serial);
    }
    for (Ref<> thread : virtual_threads) {
      WriteStack([&](auto visit) { VirtualStack(thread).Walk(visit); }, ++serial);
    }

    for (const Class* klass : classes_) WriteClass(*klass);
    ForEachObject([&](Ref<> object) {
      if (!out_.failed()) WriteObject(object);
    });
    serial = 0;
    for (Thread* thread : threads) WriteThreadRoots(*thread, ++serial);
    for (Ref<> thread : virtual_threads) WriteVirtualThreadRoots(thread, ++serial);
    WriteRootsOfOtherChunks();
    WriteGlobalRoots();
  }

 private:
  struct ClassInfo {
    uint32_t serial = 0;
    uint32_t value_bytes = 0;
    std::vector<const Field*> fields;  // Its own, then each superclass's.
  };

  void DeclareName(const Symbol* name) {
    if (!names_.insert(name).second) return;
    out_.BeginRecord(Record::kText, kId + name->length);
    out_.Id(name);
    out_.Bytes(name->view());
  }

  void DeclareClass(const Class& klass) {
    ClassInfo& info = infos_[&klass];
    info.serial = infos_.size();
    for (const Class* level = &klass; level != nullptr; level = level->super) {
      for (const Field& field : level->fields) {
        if (field.is_static() || !IsShown(field)) continue;
        if (level == &klass) DeclareName(field.name);
        info.fields.push_back(&field);
        info.value_bytes += FormatOf(field.type).size;
      }
    }
    for (const StaticValue& value : StaticsOf(klass, no_gc_)) DeclareName(value.name);
    DeclareName(klass.name);
    out_.BeginRecord(Record::kLoadClass, 2 * (4 + kId));
    out_.U4(info.serial);
    out_.Id(MirrorOf(&klass));
    out_.U4(kEmptyTrace);
    out_.Id(klass.name);
  }

  void WriteTrace(uint32_t serial, uint32_t thread_serial, uint64_t first_frame, uint32_t depth) {
    out_.BeginRecord(Record::kTrace, 3 * 4 + depth * kId);
    out_.U4(serial);
    out_.U4(thread_serial);
    out_.U4(depth);
    for (uint32_t i = 0; i < depth; ++i) out_.U8(first_frame + i);
  }

  void WriteStack(FunctionRef<void(FunctionRef<bool(const JavaFrame&)>)> walk, uint32_t serial) {
    constexpr int kNativeLine = -3;
    const uint64_t first = next_frame_id_;
    walk([&](const JavaFrame& frame) {
      const Method& method = *frame.method;
      const Symbol* names[] = {method.name, method.descriptor, SourceFileOf(*method.holder)};
      for (const Symbol* name : names) DeclareName(name);
      out_.BeginRecord(Record::kFrame, 4 * kId + 2 * 4);
      out_.U8(next_frame_id_++);
      for (const Symbol* name : names) out_.Id(name);
      out_.U4(infos_[method.holder].serial);
      out_.U4(method.Is(kAccNative) ? kNativeLine : method.LineAt(frame.bci));
      return true;
    });
    WriteTrace(kEmptyTrace + serial, serial, first, next_frame_id_ - first);
  }

  void WriteValue(BasicType type, const void* place) {
    if (type == BasicType::kReference)
      return out_.Id(Decode(*static_cast<const NarrowRef*>(place)));
    switch (FormatOf(type).size) {
      case 1:
        return out_.U1(*static_cast<const uint8_t*>(place));
      case 2:
        return out_.U2(*static_cast<const uint16_t*>(place));
      case 4:
        return out_.U4(*static_cast<const uint32_t*>(place));
      default:
        return out_.U8(*static_cast<const uint64_t*>(place));
    }
  }

  void WriteClass(const Class& klass) {
    const ClassInfo& info = infos_[&klass];
    const std::vector<StaticValue> statics = StaticsOf(klass, no_gc_);
    const size_t own_fields = std::count_if(info.fields.begin(), info.fields.end(),
                                            [&](const Field* f) { return f->holder == &klass; });
    size_t size = 7 * kId + 2 * 4 + 3 * 2 + (statics.size() + own_fields) * (kId + 1);
    for (const StaticValue& value : statics) size += FormatOf(value.type).size;

    Ref<Mirror> mirror = MirrorOf(&klass);
    out_.BeginItem(Item::kClass, size);
    out_.Id(mirror);
    out_.U4(kEmptyTrace);
    out_.Id(klass.super != nullptr ? MirrorOf(klass.super) : nullptr);
    out_.Id(LoaderOf(klass.loader()));
    out_.Id(mirror->GetReference(core.offsets.class_signers));
    out_.Id(mirror->GetReference(core.offsets.class_protection_domain));
    out_.U8(0);  // Two are reserved.
    out_.U8(0);
    out_.U4(info.value_bytes);
    out_.U2(0);  // Constants.
    out_.U2(statics.size());
    for (const StaticValue& value : statics) {
      out_.Id(value.name);
      out_.U1(FormatOf(value.type).tag);
      WriteValue(value.type, value.place);
    }
    out_.U2(own_fields);
    for (const Field* field : std::span(info.fields).first(own_fields)) {
      out_.Id(field->name);
      out_.U1(FormatOf(field->type).tag);
    }
  }

  void WriteObject(Ref<> object) {
    if (object->klass->is_array()) return WriteArray(object.As<Array>());
    if (object->klass->kind == ObjectKind::kMirror) {
      const Class* described = object.As<Mirror>()->described;
      if (infos_.contains(described) && MirrorOf(described) == object) return;
    }
    const ClassInfo& info = infos_[object->klass];
    out_.BeginItem(Item::kInstance, 2 * (kId + 4) + info.value_bytes);
    out_.Id(object);
    out_.U4(kEmptyTrace);
    out_.Id(MirrorOf(object->klass));
    out_.U4(info.value_bytes);
    for (const Field* field : info.fields)
      WriteValue(field->type, &object->At<char>(field->offset));
  }

  // An array that no record could hold is cut short.
  void WriteArray(Ref<Array> array) {
    const Class& klass = *array->klass;
    const bool of_objects = klass.kind == ObjectKind::kReferenceArray;
    const BasicType type = of_objects ? BasicType::kReference : klass.element_type;
    const ValueFormat format = FormatOf(type);
    const size_t header = kId + 2 * 4 + (of_objects ? kId : 1);
    const size_t length =
        std::min<size_t>(array->length, (HprofWriter::kMaxItemSize - header) / format.size);
    out_.BeginItem(of_objects ? Item::kObjectArray : Item::kPrimitiveArray,
                   header + length * format.size);
    out_.Id(array);
    out_.U4(kEmptyTrace);
    out_.U4(length);
    of_objects ? out_.Id(MirrorOf(&klass)) : out_.U1(format.tag);
    if (format.size == 1) return out_.Bytes({array->data<char>(no_gc_), length});
    for (size_t i = 0; i < length; ++i) {
      WriteValue(type, array->data<char>(no_gc_) + (i << klass.element_shift));
    }
  }

  void WriteRoot(Item kind, NarrowRef object, std::initializer_list<uint32_t> details = {}) {
    if (object == kNullRef) return;
    out_.BeginItem(kind, kId + 4 * details.size());
    out_.Id(Decode(object));
    for (const uint32_t detail : details) out_.U4(detail);
  }

  void WriteFrameRoots(Thread& thread, StackPart part, uint32_t serial) {
    std::unordered_map<uintptr_t, uint32_t> depth_by_fp;
    uint32_t depth = 0;
    const auto note = [&](const JavaFrame& frame) {
      depth_by_fp[frame.fp] = depth++;
      return true;
    };
    WalkJavaFrames(thread, note, part);
    VisitFrameRoots(thread, [&](NarrowRef& slot, uintptr_t fp) {
      const auto found = depth_by_fp.find(fp);
      if (found != depth_by_fp.end()) WriteRoot(Item::kFrameRoot, slot, {serial, found->second});
    });
  }

  // Gives the depth of the frames that follow.
  uint32_t WriteChunkRoots(Ref<StackChunk> chunk, uint32_t serial, uint32_t depth) {
    written_chunks_.insert(Encode(chunk));
    for (const LockEntry& lock : LocksIn(*chunk.raw(no_gc_))) {
      WriteRoot(Item::kMonitorRoot, lock.object);
    }
    ForEachFrozenFrame(*chunk.raw(no_gc_), [&](const Frame& frame) {
      WalkMethodsOf(frame, [&](const JavaFrame& /*inlined*/) { return ++depth != 0; });
      VisitSlotsOfFrame(frame, [&](NarrowRef& slot) {
        WriteRoot(Item::kFrameRoot, slot, {serial, depth - 1});
      });
      return true;
    });
    return depth;
  }

  void WriteVirtualThreadRoots(Ref<> thread, uint32_t serial) {
    WriteRoot(Item::kThreadRoot, Encode(thread), {serial, kEmptyTrace + serial});
    const VirtualStack stack(thread);
    if (stack.carrier() != nullptr) {
      return WriteFrameRoots(*stack.carrier(), StackPart::kCurrent, serial);
    }
    uint32_t depth = 0;
    stack.ForEachContinuation([&](Ref<> continuation) {
      for (Ref<StackChunk> chunk = TailOf(continuation); chunk != nullptr;
           chunk = Decode<StackChunk>(chunk->parent.Load())) {
        depth = WriteChunkRoots(chunk, serial, depth);
      }
      return true;
    });
  }

  // The format has no place for the frames of a continuation that is no thread's.
  void WriteRootsOfOtherChunks() {
    if (ClassOf(CoreClass::kStackChunk) == nullptr) return;
    ForEachObject([&](Ref<> object) {
      if (object->klass->kind != ObjectKind::kStackChunk) return;
      if (written_chunks_.contains(Encode(object))) return;
      ForEachFrozenSlot(*object.As<StackChunk>().raw(no_gc_),
                        [&](NarrowRef slot) { WriteRoot(Item::kOtherRoot, slot); });
    });
  }

  void WriteThreadRoots(Thread& thread, uint32_t serial) {
    WriteRoot(Item::kThreadRoot, thread.java_thread, {serial, kEmptyTrace + serial});
    WriteFrameRoots(thread, StackPart::kPlatform, serial);
    for (const NarrowRef* slot = thread.handle_base; slot != thread.handle_top; ++slot) {
      WriteRoot(Item::kJniLocalRoot, *slot, {serial, kNoFrame});
    }
    for (const LockEntry* lock = thread.lock_base; lock != thread.lock_top; ++lock) {
      WriteRoot(Item::kMonitorRoot, lock->object);
    }
  }

  void WriteGlobalRoots() {
    VisitGlobalHandles(Strength::kStrong, [&](NarrowRef& slot) {
      if (slot == kNullRef) return;
      out_.BeginItem(Item::kJniGlobalRoot, 2 * kId);
      out_.Id(Decode(slot));
      out_.Id(&slot);
    });
    ForEachLoaderData([&](LoaderData& data) {
      if (!data.is_builtin) return;
      for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
        for (const NarrowRef slot : chunk->slots()) {
          if (slot == kNullRef) continue;
          Ref<Mirror> object = Decode<Mirror>(slot);
          const bool is_class =
              object->klass->kind == ObjectKind::kMirror && infos_.contains(object->described);
          WriteRoot(is_class ? Item::kClassRoot : Item::kOtherRoot, slot);
        }
      }
    });
  }

  HprofWriter& out_;
  const NoGcScope no_gc_;
  std::vector<const Class*> classes_;
  std::unordered_map<const Class*, ClassInfo> infos_;
  std::unordered_set<const Symbol*> names_;
  std::unordered_set<NarrowRef> written_chunks_;
  uint64_t next_frame_id_ = 1;
};

}  // namespace

void WriteHeapRecords(HprofWriter& writer) { HeapRecords(writer).Write(); }

}  // namespace siphon
