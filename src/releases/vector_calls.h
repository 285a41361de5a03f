// The methods through which the Vector API hands its operations to the compiler.
#pragma once

#include <cstdint>
#include <string_view>

namespace siphon {

enum class VectorCall : uint8_t {
  kBroadcast,  // Of `x`. If `y` is given and not 0, `x` has a bit for each lane of a mask.
  kLanewise,   // A shift may be by `x`.
  kCompare,
  kBlend,
  kReduce,
  kExtract,  // Lane `x`.
  kInsert,   // `y` in lane `x`.
  kConvert,
  kAddIndex,  // Times `x`.
  kLoad,      // If `x` is given and not 0, all lanes are in bounds.
  kStore,
  kTestMask,
  kQueryMask,
  kMaskOfRange,  // From `x` to below `y`.
  kIotaShuffle,  // From `x` in steps of `y`, wrapped if `z` is not 0.
  kShuffleToVector,
  kRearrange,
  kSelectFrom,
  kCompress,
  kSameObject,
};

// `roles` has a letter for each parameter:
//   o        the number of an operation or a condition
//   V        the class of the operands, or else of the result
//   T        that of the result, if it is another
//   M, S, I  that of a mask, a shuffle, and a gather's indices
//   a, b, c  the operands
//   m, i     the mask, which may be null, and the indices
//   B, O     a base and an offset, as Unsafe takes them
//   x, y, z  numbers
//   _        of no use to the compiler
struct VectorCallRow {
  VectorCall call;
  std::string_view roles;
};

// For the linked JDK. The roles are empty if the method has no row.
VectorCallRow FindVectorCall(std::string_view method_name);
// If not, a shuffle's numbers are as wide as the lanes of its vectors.
bool HasShufflesOfBytes();

}  // namespace siphon
