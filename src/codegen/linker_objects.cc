#include "codegen/linker_objects.h"

#include <algorithm>
#include <span>

#include "base/check.h"
#include "metaspace/core_classes.h"

namespace siphon {
namespace {

BasicType TypeOfMirror(Ref<> mirror) {
  const Class* type = mirror.As<Mirror>()->described;
  return type->is_primitive() ? type->element_type : BasicType::kReference;
}

uint32_t OffsetIn(Ref<> object, std::string_view field) {
  return object->klass->FindDeclaredField(field)->offset;
}

std::vector<LinkerStorage> UnpackStorages(Ref<Array> packed) {
  const NoGcScope no_gc;
  std::vector<LinkerStorage> storages;
  for (const int64_t bits : std::span(packed->data<int64_t>(no_gc), packed->length))
    storages.push_back({static_cast<int>(bits >> 32), static_cast<int>(bits)});
  return storages;
}

NativeCall Describe(Ref<> type, int slot, std::span<const uint16_t> words,
                    std::span<const LinkerStorage> results) {
  NativeCall call;
  call.word_count = NativeStackWord(0);
  Ref<ObjectArray> parameters = type->GetReference<ObjectArray>(core.offsets.type_parameters);
  CHECK(parameters->length == std::ssize(words));
  call.arguments.reserve(words.size());
  for (int32_t i = 0; i < parameters->length; ++i) {
    const BasicType parameter = TypeOfMirror(parameters->Get(i));
    slot += SlotCount(parameter);
    call.arguments.push_back({static_cast<uint8_t>(slot - 1), parameter, words[i]});
    call.word_count = std::max<uint16_t>(call.word_count, words[i] + 1);
    call.saves_errno |= words[i] == kErrnoWord;
  }
  call.result_type = TypeOfMirror(type->GetReference(core.offsets.type_result));
  size_t offset = 0;
  for (const LinkerStorage result : results) {
    call.results.push_back({WordOfResult(result), static_cast<uint8_t>(offset)});
    offset += BufferBytesOf(result);
  }
  CHECK(results.size() <= 2 && offset <= kResultBufferBytes);
  return call;
}

}  // namespace

LinkerStorage ReadStorage(Ref<> storage) {
  const uint32_t type = OffsetIn(storage, "type");
  if (const Field* index = storage->klass->FindDeclaredField("indexOrOffset"))
    return {storage->At<int8_t>(type), storage->At<int32_t>(index->offset)};
  return {storage->At<int32_t>(type), storage->At<int32_t>(OffsetIn(storage, "index"))};
}

NativeCall DescribeNativeCall(Ref<> type, int first_slot, Ref<ObjectArray> arguments,
                              Ref<ObjectArray> results) {
  std::vector<uint16_t> words;
  for (int32_t i = 0; i < arguments->length; ++i) {
    Ref<> storage = arguments->Get(i);  // The offset into an object has none.
    words.push_back(storage != nullptr ? WordOfArgument(ReadStorage(storage)) : words.back());
  }
  std::vector<LinkerStorage> storages;
  for (int32_t i = 0; i < results->length; ++i) storages.push_back(ReadStorage(results->Get(i)));
  return Describe(type, first_slot, words, storages);
}

const NativeCall* KeptDowncall(Ref<> entry_point) {
  static const Field* const stub = entry_point->klass->FindDeclaredField("downcallStubAddress");
  return stub != nullptr ? entry_point->At<const NativeCall*>(stub->offset) : nullptr;
}

NativeCall DescribeDowncall(Ref<> entry_point) {
  if (const NativeCall* kept = KeptDowncall(entry_point)) return *kept;
  static const struct {
    uint32_t type, arguments, results, needs_transition;
  } offsets = {OffsetIn(entry_point, "methodType"), OffsetIn(entry_point, "argMoves"),
               OffsetIn(entry_point, "returnMoves"), OffsetIn(entry_point, "needTransition")};
  std::vector<uint16_t> words{kFunctionWord};
  for (const LinkerStorage each :
       UnpackStorages(entry_point->GetReference<Array>(offsets.arguments)))
    words.push_back(WordOfArgument(each));
  // Before the arguments comes a handle that would make the call in Java.
  NativeCall call = Describe(entry_point->GetReference(offsets.type), 1, words,
                             UnpackStorages(entry_point->GetReference<Array>(offsets.results)));
  call.is_critical = !entry_point->At<bool>(offsets.needs_transition);
  return call;
}

}  // namespace siphon
