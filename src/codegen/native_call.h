// The one description of a call between Java and C, for JNI methods, downcalls and upcalls.
//
// Each register that can hold an argument, and each slot of the stack, is a numbered word. A
// description says which word each Java argument belongs in. The trampolines move an array of words
// into the machine or out of it, and the optimizer moves the values themselves.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "classfile/constants.h"

namespace siphon {

// The first words are no arguments of the C function. The rest are the machine's to number.
inline constexpr uint16_t kFunctionWord = 0;
inline constexpr uint16_t kResultBufferWord = 1;  // The address for a result in two registers.
inline constexpr uint16_t kErrnoWord = 2;         // The address at which errno is saved.
inline constexpr uint16_t kUnusedWord = 3;
inline constexpr uint16_t kFirstRegisterWord = 4;

struct NativeArgument {
  uint8_t slot;  // Among the Java arguments; the second of a long or a double.
  // A reference in a downcall stands for its object's address. An offset follows it, which has the
  // same word and is added.
  BasicType type;
  uint16_t word;
};

struct NativeResult {
  uint16_t word;
  uint8_t buffer_offset;
};
inline constexpr size_t kResultBufferBytes = 32;

struct NativeCall {
  std::vector<NativeArgument> arguments;
  // One is the Java result. Two go through the buffer, and then the Java result is void.
  std::vector<NativeResult> results;
  BasicType result_type = BasicType::kVoid;
  uint16_t word_count = 0;
  bool saves_errno = false;
  // The thread stays running, so no object moves, and the function may not call back.
  bool is_critical = false;
};

// From a value in a Java slot to one in a word, and back. Not for references.
inline uint64_t ToNativeWord(BasicType type, uint64_t slot) {
  return SlotCount(type) == 2 ? slot : static_cast<uint64_t>(static_cast<int32_t>(slot));
}
inline uint64_t FromNativeWord(BasicType type, uint64_t word) {
  switch (type) {
    case BasicType::kBoolean:
      return static_cast<uint8_t>(word) != 0 ? 1 : 0;
    case BasicType::kByte:
      return static_cast<uint32_t>(static_cast<int8_t>(word));
    case BasicType::kChar:
      return static_cast<uint16_t>(word);
    case BasicType::kShort:
      return static_cast<uint32_t>(static_cast<int16_t>(word));
    case BasicType::kLong:
    case BasicType::kDouble:
      return word;
    default:
      return static_cast<uint32_t>(word);
  }
}

// Each architecture defines the rest.

// The words of the arguments, or of the results, of a C function that has only scalar ones.
class NativeWordLayout {
 public:
  uint16_t Next(bool is_floating);
  uint16_t word_count() const;

 private:
  uint16_t integers_ = 0;
  uint16_t floats_ = 0;
  uint16_t stacked_ = 0;
};
uint16_t NativeStackWord(int slot);

// A register or a stack slot, as the library's linker names it.
struct LinkerStorage {
  int type;
  int index;
};
uint16_t WordOfArgument(LinkerStorage storage);
uint16_t WordOfResult(LinkerStorage storage);
// What the linker sets aside for it in a buffer.
int BufferBytesOf(LinkerStorage storage);

// Calls the function in the first word, and leaves the results in their words.
extern "C" [[gnu::visibility("hidden")]] void CallNative(uint64_t* words, size_t count);

// What an upcall stub leads to. `run` gets the words of the C caller, and leaves the results there.
struct UpcallTarget {
  void (*run)(const UpcallTarget& target, uint64_t* words);
};
struct UpcallStub {
  uint8_t code[16];
  const void* entry;
  const UpcallTarget* target;
};
// Makes `stub`, which is in executable memory, a C function that runs its `target`.
void WriteUpcallStub(UpcallStub& stub);

}  // namespace siphon
