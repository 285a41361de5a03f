// What the incubator modules ask of the VM: that for vectors, and Java 17's for foreign calls.
//
// 17's linker describes a call as the later ones do if it has no stack arguments and at most one
// result. For any other it copies the registers to and from a buffer, in Java.
#include <alloca.h>

#include <algorithm>

#include "codegen/linker_objects.h"
#include "codegen/processor_features.h"
#include "jdk/foreign_calls.h"
#include "jdk/library_objects.h"
#include "jdk/natives.h"
#include "runtime/objects/strings.h"

namespace siphon {
namespace {

// Without vectors, the library prefers its narrowest species.
int32_t GetMaxLaneCount(Thread& /*self*/, Handle<Mirror> element_type) {
  const Class* lane = element_type->described;
  if (!lane->is_primitive() || PreferredVectorBytes() == 0) return -1;
  return PreferredVectorBytes() >> SizeShift(lane->element_type);
}

// The library asserts that they agree with the lane counts, and picks symbols by them.
ThrowOr<Ref<String>> GetCpuFeatures(Thread& self) {
  return NewString(self, PreferredVectorExtensions());
}

// In words of 8 bytes.
struct BufferLayout {
  struct Register {
    size_t place;
    uint16_t word;
  };
  size_t size, function, stack_bytes, stack;
  std::vector<Register> arguments, results;
};

std::vector<BufferLayout::Register> ReadRegisters(Ref<ObjectArray> by_type, Ref<Array> offsets,
                                                  uint16_t (*word_of)(LinkerStorage)) {
  // The third type is the x87's, for which the module has no Java type.
  constexpr int kUsedTypes = 2;
  std::vector<BufferLayout::Register> registers;
  for (int type = 0; type < kUsedTypes; ++type) {
    Ref<ObjectArray> storages = by_type->Get(type).As<ObjectArray>();
    size_t offset = offsets->data<int64_t>(NoGcScope())[type];
    for (int32_t i = 0; i < storages->length; ++i) {
      const LinkerStorage storage = ReadStorage(storages->Get(i));
      registers.push_back({offset / sizeof(uint64_t), word_of(storage)});
      offset += BufferBytesOf(storage);
    }
  }
  return registers;
}

// There is one convention, and so one layout.
const BufferLayout& LayoutOf(Ref<> abi, Ref<> layout) {
  const auto place = [&](std::string_view name) {
    return layout->At<uint64_t>(OffsetOf(layout->klass, name)) / sizeof(uint64_t);
  };
  const auto registers = [&](std::string_view storages, std::string_view offsets, auto word_of) {
    return ReadRegisters(abi->GetReference<ObjectArray>(OffsetOf(abi->klass, storages)),
                         layout->GetReference<Array>(OffsetOf(layout->klass, offsets)), word_of);
  };
  static const auto* const only =
      new BufferLayout{place("size"),
                       place("arguments_next_pc"),
                       place("stack_args_bytes"),
                       place("stack_args"),
                       registers("inputStorage", "input_type_offsets", WordOfArgument),
                       registers("outputStorage", "output_type_offsets", WordOfResult)};
  return *only;
}

int64_t GenerateAdapter(Thread& /*self*/, Handle<> abi, Handle<> layout) {
  return reinterpret_cast<int64_t>(&LayoutOf(abi.get(), layout.get()));
}

ThrowOr<void> InvokeNative(Thread& self, int64_t adapter, int64_t address) {
  const auto& layout = *reinterpret_cast<const BufferLayout*>(adapter);
  auto* buffer = reinterpret_cast<uint64_t*>(address);
  const auto stacked = static_cast<int>(buffer[layout.stack_bytes] / sizeof(uint64_t));
  const size_t count = NativeStackWord(stacked);
  auto* words = static_cast<uint64_t*>(alloca(count * sizeof(uint64_t)));
  words[kFunctionWord] = buffer[layout.function];
  for (const auto [place, word] : layout.arguments) words[word] = buffer[place];
  std::copy_n(reinterpret_cast<const uint64_t*>(buffer[layout.stack]), stacked,
              words + NativeStackWord(0));
  TRY(CallForeignFunction(self, words, count, /*is_critical=*/false, /*saves_errno=*/false));
  for (const auto [place, word] : layout.results) buffer[place] = words[word];
  return {};
}

struct BufferedUpcall final : Upcall {
  BufferedUpcall(Ref<> target, const BufferLayout& places, Method* method)
      : Upcall(Run, target), layout(places), invoke(method) {}

  static void Run(const UpcallTarget& target, uint64_t* words) {
    const auto& upcall = static_cast<const BufferedUpcall&>(target);
    const BufferLayout& layout = upcall.layout;
    auto* buffer = static_cast<uint64_t*>(alloca(layout.size * sizeof(uint64_t)));
    for (const auto [place, word] : layout.arguments) buffer[place] = words[word];
    for (const auto [place, word] : layout.results) buffer[place] = words[word];
    buffer[layout.stack] = reinterpret_cast<uint64_t>(words + NativeStackWord(0));
    Thread& self = ThreadOfUpcall();
    const JavaFloatingPointScope arithmetic;
    const RunningScope running(self);
    self.TakeException();
    if (Call(self, upcall.invoke, {Decode(*upcall.handle), reinterpret_cast<int64_t>(buffer)})
            .threw()) {
      EndAfterUpcallThrew(self);
    }
    for (const auto [place, word] : layout.results) words[word] = buffer[place];
  }

  const BufferLayout& layout;
  Method* const invoke;
};

constexpr std::string_view kUpcallHandler = "jdk/internal/foreign/abi/ProgrammableUpcallHandler";

ThrowOr<int64_t> MakeBufferedStub(Thread& self, Handle<> handle, Handle<> abi, Handle<> layout) {
  Method* invoke = TRY(InitializeBootClass(self, kUpcallHandler))
                       ->FindDeclaredMethod("invoke", "(Ljava/lang/invoke/MethodHandle;J)V");
  return PublishUpcall(self,
                       new BufferedUpcall(handle.get(), LayoutOf(abi.get(), layout.get()), invoke));
}

bool SupportsDirectUpcalls(Thread& /*self*/) { return true; }

int64_t EncodeStorage(Thread& /*self*/, int32_t type, int32_t index) {
  return PackStorage({type, index});
}

constexpr VmNative kVectorNatives[] = {
    {"registerNatives", "", DoNothing},
    {"getMaxLaneCount", "", Native<GetMaxLaneCount>},
    {"getCPUFeatures", "", Native<GetCpuFeatures>},
};
constexpr VmNative kEntryPointNatives[] = {{"vmStorageToVMReg", "", Native<EncodeStorage>}};
constexpr VmNative kInvokerNatives[] = {
    {"registerNatives", "", DoNothing},
    {"generateAdapter", "", Native<GenerateAdapter>},
    {"invokeNative", "", Native<InvokeNative>},
};
constexpr VmNative kUpcallNatives[] = {
    {"registerNatives", "", DoNothing},
    {"supportsOptimizedUpcalls", "", Native<SupportsDirectUpcalls>},
    {"allocateOptimizedUpcallStub", "", Native<MakeUpcallStub>},
    {"allocateUpcallStub", "", Native<MakeBufferedStub>},
};

}  // namespace

void RegisterIncubatorNatives() {
  RegisterVmNatives("jdk/internal/vm/vector/VectorSupport", kVectorNatives);
  RegisterVmNatives("jdk/internal/invoke/NativeEntryPoint", kEntryPointNatives);
  RegisterVmNatives("jdk/internal/foreign/abi/ProgrammableInvoker", kInvokerNatives);
  RegisterVmNatives(kUpcallHandler, kUpcallNatives);
}

}  // namespace siphon
