#include "service/probe/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <list>
#include <unordered_map>
#include <utility>

#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "heap/inspection.h"
#include "metaspace/core_classes.h"
#include "runtime/loading/dictionary.h"
#include "runtime/loading/loading.h"
#include "service/thread_snapshot.h"
#include "thread/continuation.h"

namespace siphon::probe {
namespace {

constexpr size_t kMostIds = 8192;  // Each is a weak handle, which every collection visits.
constexpr int32_t kLongestText = 200;

struct ObjectIds {
  struct Entry {
    int64_t id;
    NarrowRef* slot;
  };
  std::list<Entry> entries;  // The most recently used last.
  std::unordered_map<NarrowRef, std::list<Entry>::iterator> by_address;
  int64_t collections = -1;  // When `by_address` was right.
  int64_t last_id = 0;
};
constinit Mutex<LockRank::kObjectIds> ids_lock;
constinit ObjectIds* ids GUARDED_BY(ids_lock) = nullptr;

template <typename T>
T Read(const void* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

// As modified UTF-8.
void Append(std::string& text, char16_t unit) {
  text += static_cast<char>(0xe0 | unit >> 12);
  text += static_cast<char>(0x80 | (unit >> 6 & 0x3f));
  text += static_cast<char>(0x80 | (unit & 0x3f));
}

template <typename T>
void WriteFloat(Json& out, T value) {
  // Readers of JSON take -0 for an integer, and drop its sign.
  if (value == 0 && std::signbit(value)) return out.Raw("value", "-0.0");
  if (std::isfinite(value)) return out.Raw("value", fmt::format("{}", value));
  out.Text("value", std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

void WriteLong(Json& out, int64_t value) {
  constexpr int64_t kExactInJavaScript = int64_t{1} << 53;
  if (value > -kExactInJavaScript && value < kExactInJavaScript) return out.Number("value", value);
  out.Text("value", std::to_string(value));
}

}  // namespace

std::string Excerpt(Ref<String> string) {
  std::string text;
  for (int32_t i = 0; i < std::min(string->length(), kLongestText); ++i) {
    Append(text, string->CharAt(i));
  }
  return string->length() > kLongestText ? text + "…" : text;
}

int64_t IdOf(Ref<> object) {
  const MutexLock lock(ids_lock);
  if (ids == nullptr) ids = new ObjectIds();
  auto& [entries, by_address, collections, last_id] = *ids;
  if (std::exchange(collections, CollectionCount()) != CollectionCount()) {
    by_address.clear();
    for (auto at = entries.begin(); at != entries.end(); ++at) by_address[*at->slot] = at;
  }
  if (const auto found = by_address.find(Encode(object)); found != by_address.end()) {
    entries.splice(entries.end(), entries, found->second);
    return found->second->id;
  }
  if (entries.size() == kMostIds) {
    by_address.erase(*entries.front().slot);
    DeleteGlobalHandle(entries.front().slot);
    entries.pop_front();
  }
  by_address[Encode(object)] =
      entries.insert(entries.end(), {++last_id, NewGlobalHandle(object, Strength::kWeak)});
  return last_id;
}

Ref<> ObjectWithId(int64_t id) {
  const MutexLock lock(ids_lock);
  if (ids == nullptr) return nullptr;
  for (const ObjectIds::Entry& entry : ids->entries) {
    if (entry.id == id) return Decode(barrier::LoadWeak(*entry.slot));
  }
  return nullptr;
}

void ForgetObjects() {
  const MutexLock lock(ids_lock);
  if (ids == nullptr) return;
  for (const ObjectIds::Entry& entry : ids->entries) DeleteGlobalHandle(entry.slot);
  delete std::exchange(ids, nullptr);
}

Class* ClassWithId(int64_t id) {
  Class* found = nullptr;
  ForEachClass([&](Class& klass) {
    if (Address32(&klass) == id) found = &klass;
  });
  return found;
}

std::string NameOf(const Class* klass) {
  return klass->is_array() ? NameOf(klass->component) + "[]" : klass->ExternalName();
}

bool IsInLibrary(const Class* klass) { return IsPrivilegedLoader(klass->loader()); }

const char* SpaceOf(Ref<> object) {
  const Pool pool = PoolOf(object);
  if (pool != Pool::kSurvivor) return pool == Pool::kEden ? "eden" : "old";
  return CurrentSurvivorSpace() == 0 ? "survivor0" : "survivor1";
}

int AgeOf(Ref<> object) { return (object->status & Object::kAgeMask) >> Object::kAgeShift; }

std::string ThreadName(const Thread& thread) {
  Ref<> object = Decode(thread.java_thread);
  if (object != nullptr && object->GetReference(core.offsets.thread_name) != nullptr) {
    return JavaThreadName(object);
  }
  return thread.internal_name != nullptr ? thread.internal_name : "";
}

std::string ThreadName(Ref<> java_thread) {
  const std::string name = JavaThreadName(java_thread);
  if (!name.empty() || !IsVirtualThread(java_thread)) return name;
  return fmt::format("#{}", java_thread->At<int64_t>(core.offsets.thread_id));
}

const char* NameOf(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::kNew:
      return "NEW";
    case ThreadStatus::kTerminated:
      return "TERMINATED";
    case ThreadStatus::kRunnable:
      return "RUNNABLE";
    case ThreadStatus::kBlockedOnMonitor:
      return "BLOCKED";
    case ThreadStatus::kWaiting:
    case ThreadStatus::kParked:
      return "WAITING";
    default:
      return "TIMED_WAITING";
  }
}

const char* NameOf(Tier tier) {
  static constexpr char kNames[][12] = {"native", "interpreter", "baseline", "optimized"};
  return kNames[static_cast<int>(tier)];
}

const Field* FieldOf(Ref<> object, std::string_view name) {
  for (const Class* klass = object->klass; klass != nullptr; klass = klass->super) {
    if (const Field* field = klass->FindDeclaredField(name)) return field;
  }
  return nullptr;
}

Ref<> Follow(Ref<> object, std::string_view name) {
  const Field* field = object != nullptr ? FieldOf(object, name) : nullptr;
  return field != nullptr ? object->GetReference(field->offset) : nullptr;
}

std::vector<const Field*> FieldsOf(Ref<> object) {
  std::vector<const Field*> fields;
  const auto add = [&](const Class* klass, bool is_static) {
    for (const Field& field : klass->fields) {
      if (field.is_static() == is_static) fields.push_back(&field);
    }
  };
  for (const Class* klass = object->klass; klass != nullptr; klass = klass->super) {
    add(klass, false);
  }
  if (object->klass->kind == ObjectKind::kMirror) {
    if (const Class* described = object.As<Mirror>()->described) add(described, true);
  }
  std::sort(fields.begin(), fields.end(),
            [](const Field* a, const Field* b) { return a->offset < b->offset; });
  return fields;
}

void WriteReference(Json& out, Ref<> object) {
  const Class* klass = object->klass;
  out.Number("object", IdOf(object));
  out.Text("class", NameOf(klass));
  if (klass->is_array()) {
    out.Number("length", object.As<Array>()->length);
  } else if (klass == ClassOf(CoreClass::kString)) {
    Ref<String> string = object.As<String>();
    if (string->bytes() != nullptr) out.Text("text", Excerpt(string));
  } else if (klass->kind == ObjectKind::kMirror) {
    const Class* described = object.As<Mirror>()->described;
    if (described != nullptr) out.Text("describes", NameOf(described));
  } else if (object->IsInstanceOf(ClassOf(CoreClass::kThread))) {
    out.Text("thread", ThreadName(object));
  }
}

void WriteValue(Json& out, BasicType type, const void* place) {
  static constexpr char kNames[][10] = {"boolean", "char", "float", "double",   "byte",
                                        "short",   "int",  "long",  "reference"};
  out.Text("type", kNames[static_cast<int>(type) - static_cast<int>(BasicType::kBoolean)]);
  switch (type) {
    case BasicType::kBoolean:
      return out.Bool("value", Read<uint8_t>(place) != 0);
    case BasicType::kChar:
      return out.Number("value", Read<uint16_t>(place));
    case BasicType::kFloat:
      return WriteFloat(out, Read<float>(place));
    case BasicType::kDouble:
      return WriteFloat(out, Read<double>(place));
    case BasicType::kByte:
      return out.Number("value", Read<int8_t>(place));
    case BasicType::kShort:
      return out.Number("value", Read<int16_t>(place));
    case BasicType::kInt:
      return out.Number("value", Read<int32_t>(place));
    case BasicType::kLong:
      return WriteLong(out, Read<int64_t>(place));
    default:
      Ref<> object = Decode(Read<NarrowRef>(place));
      return object != nullptr ? WriteReference(out, object) : out.Null("value");
  }
}

void WriteObject(Json& out, Ref<> object, size_t limit, std::vector<Ref<>>* seen) {
  const Class* klass = object->klass;
  WriteReference(out, object);
  out.Number("classId", Address32(klass));
  out.Number("address", object.address());
  out.Number("bytes", object->Size());
  out.Text("space", SpaceOf(object));
  out.Number("age", AgeOf(object));
  out.Number("hash", object->status >> Object::kHashShift);
  out.Bool("locked", (object->status & Object::kLockedBit) != 0);
  const auto write_field = [&](std::string_view name, size_t offset, BasicType type) {
    out.Text("name", name);
    out.Number("offset", offset);
    out.Number("size", 1 << SizeShift(type));
    if (type == BasicType::kReference) {
      Ref<> target = Decode(object->LoadAnyReference(offset));  // It may clear a dead referent.
      if (seen != nullptr) seen->push_back(target);
    }
    WriteValue(out, type, &object->At<char>(offset));
  };
  const std::vector<const Field*> fields = FieldsOf(object);
  const size_t count = klass->is_array() ? object.As<Array>()->length : fields.size();
  out.Number("fieldCount", count);
  out.Array("fields", [&] {
    for (size_t i = 0; i < std::min(count, limit); ++i) {
      out.Object(nullptr, [&] {
        if (klass->is_array()) {
          return write_field(fmt::format("[{}]", i),
                             Array::kDataOffset + (i << klass->element_shift), klass->element_type);
        }
        write_field(fields[i]->name->view(), fields[i]->offset, fields[i]->type);
        if (fields[i]->is_static()) out.Bool("static", true);
      });
    }
  });
}

void WriteMethodName(Json& out, const Method& method) {
  out.Number("classId", Address32(method.holder.get()));
  out.Text("class", NameOf(method.holder));
  out.Number("methodIndex", &method - method.version()->methods.begin());
  out.Text("method", method.name->view());
  out.Text("descriptor", method.descriptor->view());
}

}  // namespace siphon::probe
