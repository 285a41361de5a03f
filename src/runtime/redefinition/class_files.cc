#include "runtime/redefinition/class_files.h"

#include <algorithm>

#include "classfile/frame_types.h"
#include "classfile/subroutines.h"
#include "metaspace/attributes.h"
#include "runtime/calls.h"
#include "runtime/loading/boot_class_path.h"
#include "runtime/loading/class_cache.h"
#include "runtime/loading/class_definition.h"
#include "runtime/loading/modules.h"
#include "runtime/objects/strings.h"
#include "runtime/redefinition/shape.h"

namespace siphon {
namespace {

bool HasSamePool(const ClassFile& file, const ConstantPool& pool) {
  if (file.tags.size() != pool.size) return false;
  for (int i = 1; i < static_cast<int>(pool.size); ++i) {
    if (file.tags[i] != pool.tag(i)) return false;
    const bool is_same = pool.tag(i) == ConstantTag::kUtf8 ? file.Utf8(i) == pool.utf8(i)->view()
                                                           : file.constants[i] == pool.bits32(i);
    if (!is_same) return false;
  }
  return true;
}

bool IsSameMethod(const ClassFile& file, const ClassFile::Method& found, const Method& method) {
  if (!IsKeptFrom(method.attributes, file, found.attributes)) return false;
  const Code* code = method.code;
  if (code == nullptr) return found.bytecode.empty();
  if (!std::ranges::equal(found.bytecode, Bytes(code->bytes(), code->length))) {
    return HasSubroutines(found.bytecode);
  }
  return std::ranges::equal(std::as_bytes(std::span(found.handlers)),
                            std::as_bytes(code->handlers())) &&
         IsKeptFrom(code->attributes, file, found.code_attributes);
}

// The file may have been replaced since, or the loader may have changed what it read.
bool IsFileOf(const std::string& bytes, const Class& klass) {
  ClassFile file;
  if (ParseClassFile(BytesOf(bytes), OptionsToParseAgain(), file) ||
      !HasSamePool(file, klass.pool) || MatchShape(klass, file) != Refusal::kNone) {
    return false;
  }
  for (size_t i = 0; i < file.fields.size(); ++i) {
    if (!IsKeptFrom(klass.fields[i].attributes, file, file.fields[i].attributes)) return false;
  }
  for (size_t i = 0; i < file.methods.size(); ++i) {
    if (!IsSameMethod(file, file.methods[i], klass.methods[i])) return false;
  }
  return IsKeptFrom(klass.attributes, file, file.attributes);
}

ThrowOr<void> ReadResource(Thread& self, const Class* klass, std::string& bytes) {
  HandleScope scope(self);
  Ref<String> name = TRY(NewString(self, fmt::format("/{}.class", klass->name->view())));
  const Handle<> stream = scope.New(
      TRY(CallVirtual(self, "getResourceAsStream", "(Ljava/lang/String;)Ljava/io/InputStream;",
                      {MirrorOf(klass), name}))
          .as_object());
  if (stream.is_null()) return {};
  const ThrowOr<Value> read = CallVirtual(self, "readAllBytes", "()[B", {stream});
  if (read.threw()) {
    self.TakeException();
  } else if (Ref<Array> array = read.value().as_object<Array>()) {
    bytes.assign(array->data<char>(NoGcScope()), array->length);
  }
  TRY(CallVirtual(self, "close", "()V", {stream}));
  return {};
}

std::optional<std::string> FindInJdk(Thread& self, const Class* klass) {
  const std::string_view name = klass->name->view();
  if (klass->loader() == BootLoaderData()) {
    return FindBootClassFile(self, name).value_or(BootClassFile()).bytes;
  }
  const Module* module = ModuleOf(klass);
  if (!module->is_named() || !klass->loader()->is_builtin) return {};
  std::optional<std::string> bytes = ReadImageClass(module->name->view(), name);
  return bytes && IsFileOf(*bytes, *klass) ? std::move(bytes) : std::nullopt;
}

// Empty if it is nowhere.
std::string FindAgain(Thread& self, const Class* klass) {
  if (std::optional<std::string> bytes = FindInJdk(self, klass)) return std::move(*bytes);
  std::string bytes;
  if (ReadResource(self, klass, bytes).threw()) self.TakeException();
  return bytes;
}

std::optional<OriginalFile> FindKeptFile(const Class& klass) {
  const ClassHistory* history = LoadAcquire(klass.details->history);
  if (history != nullptr && !history->file.empty()) {
    return OriginalFile{{history->file.begin(), history->file.end()}, history->lacks_stack_maps};
  }
  const CachedClass* cached = klass.details->cached;
  if (cached == nullptr) return {};
  return OriginalFile{{cached->bytes.begin(), cached->bytes.end()}};
}

// A class keeps either all its maps or only those of large frames.
bool HasDroppedStackMaps(const Class& klass) {
  const auto has_spare_map = [](const Method& method) {
    const Code* code = method.code;
    return code != nullptr && !FrameTypes::NeedsStackMap(code->max_locals, code->max_stack) &&
           !FindAttribute(code->attributes, AttributeKind::kStackMapTable).empty();
  };
  if (std::ranges::any_of(klass.methods, has_spare_map)) return false;
  // Without the attribute's name it had none.
  for (int index = 1; index < static_cast<int>(klass.pool.size); ++index) {
    if (klass.pool.tag(index) != ConstantTag::kUtf8) continue;
    const std::string_view text = klass.pool.utf8(index)->view();
    if (AttributeKindOf(text, klass.major_version) == AttributeKind::kStackMapTable) return true;
  }
  return false;
}

}  // namespace

ClassHistory& HistoryOf(Class* klass) {
  if (klass->details->history == nullptr) {
    auto* history = klass->owner->arena.New<ClassHistory>();
    history->declared = klass;
    StoreRelease(klass->details->history, Ptr32(history));
  }
  return *klass->details->history;
}

bool IsLastingSource(const char* source) {
  const std::string_view url = source != nullptr ? source : "";
  return url.starts_with("file:") || url.starts_with("jar:") || url.starts_with("jrt:");
}

void KeepClassFile(Class* klass, Bytes file) {
  const Array32<uint8_t> copy = klass->owner->arena.NewArray<uint8_t>(file.size());
  std::ranges::copy(file, copy.begin());
  HistoryOf(klass).file = {copy.begin(), copy.size()};
}

std::string FindFileUnnoticed(Thread& self, const Class& klass, const std::string& path) {
  std::optional<std::string> found;
  if (std::optional<OriginalFile> kept = FindKeptFile(klass); kept && !kept->lacks_stack_maps) {
    found = std::move(kept->bytes);
  }
  if (!found) found = FindInJdk(self, &klass);
  if (!found && !path.empty()) found = ReadClassAt(self, path, klass.name->view());
  return found && IsFileOf(*found, klass) ? std::move(*found) : std::string();
}

OriginalFile FindOriginalFile(Thread& self, Class* klass) {
  if (std::optional<OriginalFile> kept = FindKeptFile(*klass)) return std::move(*kept);
  std::string found = FindAgain(self, klass);
  // The loader's code may have had the class redefined.
  if (std::optional<OriginalFile> kept = FindKeptFile(*klass)) return std::move(*kept);
  if (IsFileOf(found, *klass)) return {std::move(found)};
  return {RebuildClassFile(*klass), HasDroppedStackMaps(*klass)};
}

}  // namespace siphon
