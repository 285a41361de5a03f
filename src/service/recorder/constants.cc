#include "service/recorder/constants.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "jdk/library_objects.h"
#include "runtime/loading/event_classes.h"
#include "runtime/loading/loading.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "runtime/reflection/reflection.h"
#include "thread/continuation.h"
#include "thread/stack_walk.h"
#include "thread/threads.h"

namespace siphon::recorder {
namespace {

// Above the id of any java.lang.Thread.
constexpr int64_t kFirstInternalThread = int64_t{1} << 48;

enum class FrameKind : uint16_t { kInterpreted, kCompiled, kInlined, kNative };
constexpr std::string_view kFrameKindNames[] = {"Interpreted", "JIT compiled", "Inlined", "Native"};

struct PackedFrame {
  Ptr32<const Method> method;
  uint16_t bci;
  FrameKind kind;
};

FrameKind KindOf(const JavaFrame& frame) {
  if (frame.method->code == nullptr) return FrameKind::kNative;
  if (frame.tier == Tier::kInterpreter) return FrameKind::kInterpreted;
  return frame.is_inlined ? FrameKind::kInlined : FrameKind::kCompiled;
}

bool CommitsEvents(const Class* holder) {
  const std::string_view name = holder->name->view();
  return holder->loader() == BootLoaderData() &&
         (name == "jdk/jfr/Event" || name.starts_with("jdk/internal/event/") ||
          name.starts_with("jdk/jfr/events/") || name.starts_with("jdk/jfr/internal/instrument/") ||
          name == kEventHandler);
}

std::string TextOfField(Ref<> object, uint32_t offset) {
  Ref<String> string = object->GetReference<String>(offset);
  return string != nullptr ? ToUtf8(string) : "";
}

}  // namespace

void WriteString(Encoder& out, Ref<String> string) {
  if (string == nullptr) return out.NullText();
  const NoGcScope no_gc;
  const auto length = static_cast<size_t>(string->length());
  if (string->coder == String::kLatin1) {
    out.Latin1({string->bytes()->data<char>(no_gc), length});
  } else {
    out.Utf16({string->bytes()->data<char16_t>(no_gc), length});
  }
}

Stack::Stack(Thread& thread) {
  int32_t room = LoadAcquire(most_frames);
  packed_.reserve(std::min(room, 32) * sizeof(PackedFrame));
  WalkJavaFrames(thread, [&](const JavaFrame& frame) {
    if (packed_.empty() && CommitsEvents(frame.method->holder)) return true;
    if (room-- == 0) {
      packed_ += '+';
      return false;
    }
    Add(frame);
    return true;
  });
}

Stack::Stack(std::span<const JavaFrame> frames, bool is_truncated) {
  packed_.reserve(frames.size() * sizeof(PackedFrame) + 1);
  for (const JavaFrame& frame : frames) Add(frame);
  if (is_truncated) packed_ += '+';
}

void Stack::Add(const JavaFrame& frame) {
  const PackedFrame packed = {frame.method, static_cast<uint16_t>(std::max(frame.bci, 0)),
                              KindOf(frame)};
  packed_.append(reinterpret_cast<const char*>(&packed), sizeof packed);
}

void Constants::Add(const Type& type, int64_t id, const Encoder& entry) {
  Pool& pool = new_[type.id];
  ++pool.count;
  new_bytes_ += entry.size();
  pool.entries.Number(id);
  pool.entries.Raw(entry.view());
}

int64_t Constants::Intern(const char* type, const void* address,
                          FunctionRef<void(Encoder&)> write) {
  if (address == nullptr) return 0;
  const auto [place, is_new] = by_address_.try_emplace(address, last_id_ + 1);
  if (!is_new) return place->second;
  const int64_t id = ++last_id_;
  Encoder entry;
  write(entry);
  Add(TypeNamed(type), id, entry);
  return id;
}

int64_t Constants::OfText(const Type& type, std::string_view text) {
  const auto [place, is_new] = texts_[type.id].try_emplace(std::string(text), last_id_ + 1);
  if (is_new) {
    Encoder entry;
    entry.Utf8(text);
    Add(type, ++last_id_, entry);
  }
  return place->second;
}

int64_t Constants::OfSymbol(std::string_view text) {
  static const Type& type = TypeNamed("jdk.types.Symbol");
  return text.empty() ? 0 : OfText(type, text);
}

int64_t Constants::OfSymbol(const Symbol* symbol) {
  return symbol != nullptr ? OfSymbol(symbol->view()) : 0;
}

int64_t Constants::NumberOfClass(const Class* klass) {
  int64_t& number = class_numbers_[klass];
  if (number == 0) number = ++last_id_;
  return number;
}

std::vector<const Class*> Constants::NumberedClasses() const {
  std::vector<const Class*> classes;
  for (const auto& [klass, number] : class_numbers_) classes.push_back(klass);
  std::ranges::sort(classes, {}, [&](const Class* klass) { return class_numbers_.at(klass); });
  return classes;
}

int64_t Constants::Of(const Class* klass) {
  if (klass == nullptr) return 0;
  const int64_t id = NumberOfClass(klass);
  if (!classes_.insert(id).second) return id;
  Encoder entry;
  entry.Number(Of(klass->loader()));
  entry.Number(OfSymbol(klass->name));
  entry.Number(klass->package->name->view().empty() ? 0 : OfPackage(klass->package));
  entry.Number(ModifiersOf(klass));
  entry.Byte(klass->Has(Class::kHidden));
  Add(TypeNamed("java.lang.Class"), id, entry);
  return id;
}

int64_t Constants::Of(const Method* method) {
  return Intern("jdk.types.Method", method, [&](Encoder& entry) {
    entry.Number(Of(method->holder.get()));
    entry.Number(OfSymbol(method->name));
    entry.Number(OfSymbol(method->descriptor));
    entry.Number(method->access_flags);
    entry.Byte(method->Has(Method::kHidden));
  });
}

int64_t Constants::Of(const LoaderData* loader) {
  return Intern("jdk.types.ClassLoader", loader, [&](Encoder& entry) {
    Ref<> object = LoaderOf(loader);
    entry.Number(object != nullptr ? Of(object->klass.get()) : 0);
    entry.Number(
        OfSymbol(object != nullptr ? TextOfField(object, core.offsets.loader_name) : "bootstrap"));
  });
}

int64_t Constants::OfPackage(const Package* package) {
  return Intern("jdk.types.Package", package, [&](Encoder& entry) {
    const Module* module = package->module;
    entry.Number(OfSymbol(package->name));
    entry.Number(OfModule(module));
    entry.Byte(package->is_exported_to_all || module->is_open || !module->is_named());
  });
}

int64_t Constants::OfModule(const Module* module) {
  return Intern("jdk.types.Module", module, [&](Encoder& entry) {
    entry.Number(OfSymbol(module->name));
    entry.Number(OfSymbol(module->version));
    entry.Number(OfSymbol(module->location));
    entry.Number(Of(module->loader.get()));
  });
}

// Some readers know them by these very numbers.
void Constants::AddFrameKinds() {
  for (int64_t id = 0; const std::string_view name : kFrameKindNames) {
    Encoder entry;
    entry.Utf8(name);
    Add(TypeNamed("jdk.types.FrameType"), id++, entry);
  }
}

int64_t Constants::Of(const Stack& stack) {
  static const Type& type = TypeNamed("jdk.types.StackTrace");
  if (stack.is_empty()) return 0;
  if (!std::exchange(has_frame_kinds_, true)) AddFrameKinds();
  const auto [place, is_new] = stacks_.try_emplace(stack.packed_, last_id_ + 1);
  if (!is_new) return place->second;
  const int64_t id = ++last_id_;
  const size_t count = stack.packed_.size() / sizeof(PackedFrame);
  Encoder entry;
  entry.Byte(stack.packed_.size() % sizeof(PackedFrame) != 0);
  entry.Number(count);
  for (size_t i = 0; i < count; ++i) {
    PackedFrame frame;
    memcpy(&frame, &stack.packed_[i * sizeof frame], sizeof frame);
    const int line = frame.method->code != nullptr ? frame.method->LineAt(frame.bci) : -1;
    entry.Number(Of(frame.method.get()));
    entry.Number(static_cast<uint32_t>(line));
    entry.Number(frame.bci);
    entry.Number(static_cast<int>(frame.kind));
  }
  Add(type, id, entry);
  return id;
}

// Groups move, and have no number. A reader sees only their names and parents.
int64_t Constants::OfGroup(Ref<> group) {
  static const Type& type = TypeNamed("jdk.types.ThreadGroup");
  if (group == nullptr) return 0;
  const Class* holder = ClassOf(CoreClass::kThreadGroup);
  std::vector<Ref<>> lineage;
  for (; group != nullptr; group = group->GetReference(OffsetOf(holder, "parent"))) {
    lineage.push_back(group);
  }
  int64_t id = 0;
  for (auto next = lineage.rbegin(); next != lineage.rend(); ++next) {
    Encoder entry;
    entry.Number(id);
    entry.Utf8(TextOfField(*next, OffsetOf(holder, "name")));
    const auto [place, is_new] =
        texts_[type.id].try_emplace(std::string(entry.view()), last_id_ + 1);
    if (is_new) Add(type, ++last_id_, entry);
    id = place->second;
  }
  return id;
}

void Constants::AddThread(int64_t id, int os_id, std::string_view name, Ref<> java_thread) {
  static const Type& type = TypeNamed("java.lang.Thread");
  const bool is_java = java_thread != nullptr;
  const bool is_virtual = is_java && IsVirtualThread(java_thread);
  Ref<> fields = is_java && !is_virtual ? PlatformFieldsOf(java_thread) : nullptr;
  Encoder entry;
  is_virtual ? entry.NullText() : entry.Utf8(name);
  entry.Number(os_id);
  is_java ? entry.Utf8(name) : entry.NullText();
  entry.Number(is_java ? id : 0);
  entry.Number(fields != nullptr ? OfGroup(fields->GetReference(core.offsets.thread_group)) : 0);
  if (type.HasField("virtual")) entry.Byte(is_virtual);
  Add(type, id, entry);
}

int64_t Constants::OfJavaThread(Ref<> thread) {
  // A thread that attaches itself runs its own constructor, which sets the id.
  const int64_t id = thread != nullptr ? thread->At<int64_t>(core.offsets.thread_id) : 0;
  if (id != 0 && threads_.insert(id).second) {
    const Thread* native = NativeThreadOf(thread);
    AddThread(id, native != nullptr ? native->os_id : 0,
              TextOfField(thread, core.offsets.thread_name), thread);
  }
  return id;
}

int64_t Constants::Of(const Thread& thread) {
  if (!thread.is_internal) return OfJavaThread(Decode(thread.current_thread));
  const int64_t id = kFirstInternalThread + thread.os_id;
  if (threads_.insert(id).second) AddThread(id, thread.os_id, thread.internal_name, nullptr);
  return id;
}

void Constants::ForgetUnloaded() {
  std::erase_if(class_numbers_, [](const auto& entry) { return !entry.first->owner->is_marked; });
  by_address_.clear();
  stacks_.clear();
}

Encoder Constants::TakeNew() {
  for (const auto& [type, pool] : std::exchange(aged_, {})) {
    new_[type].count += pool.count;
    new_[type].entries.Raw(pool.entries.view());
  }
  new_bytes_ = 0;
  Encoder out;
  out.Number(new_.size());
  for (const auto& [type, pool] : new_) {
    out.Number(type);
    out.Number(pool.count);
    out.Raw(pool.entries.view());
  }
  new_.clear();
  return out;
}

void Constants::StartChunk() {
  by_address_ = {};
  stacks_ = {};
  texts_.clear();
  classes_ = {};
  threads_ = {};
  has_frame_kinds_ = false;
  new_.clear();
  new_bytes_ = 0;
}

void Constants::Age() {
  aged_ = std::move(new_);
  StartChunk();
}

}  // namespace siphon::recorder
