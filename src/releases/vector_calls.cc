#include "releases/vector_calls.h"

#include "releases/jdk_version.h"

namespace siphon {
namespace {

// It holds its characters, since each pointer in a table would be relocated at every start.
struct Row {
  char name[28];
  JdkVersions versions;
  VectorCall call;
  char roles[17];
};

using enum VectorCall;
constexpr Row kRows[] = {
    {"broadcastCoerced", Jdk(17), kBroadcast, "V__x__"},
    {"fromBitsCoerced", kSince21, kBroadcast, "V__xy__"},
    {"unaryOp", Jdk(17), kLanewise, "oV__a_"},
    {"unaryOp", kSince21, kLanewise, "oVM__am_"},
    {"binaryOp", Jdk(17), kLanewise, "oV__ab_"},
    {"binaryOp", kSince21, kLanewise, "oVM__abm_"},
    {"ternaryOp", Jdk(17), kLanewise, "oV__abc_"},
    {"ternaryOp", kSince21, kLanewise, "oVM__abcm_"},
    {"unaryMathOp", Jdk(25), kLanewise, "_o__a"},
    {"broadcastInt", Jdk(17), kLanewise, "oV__ax_"},
    {"broadcastInt", kSince21, kLanewise, "oVM__axm_"},
    {"compare", Jdk(17), kCompare, "oVM__ab_"},
    {"compare", kSince21, kCompare, "oVM__abm_"},
    {"blend", kEveryJdk, kBlend, "VM__abm_"},
    {"reductionCoerced", Jdk(17), kReduce, "oV__a_"},
    {"reductionCoerced", kSince21, kReduce, "oVM__am_"},
    {"extract", kEveryJdk, kExtract, "V__ax_"},
    {"insert", kEveryJdk, kInsert, "V__axy_"},
    {"convert", kEveryJdk, kConvert, "oV__T__a__"},
    {"indexVector", kEveryJdk, kAddIndex, "V__ax__"},
    {"load", kBefore25, kLoad, "V__BO____"},
    {"load", Jdk(25), kLoad, "V__BO_____"},
    {"loadMasked", Jdk(21), kLoad, "VM__BOmx____"},
    {"loadMasked", Jdk(25), kLoad, "VM__BO_mx____"},
    {"loadWithMap", Jdk(17), kLoad, "V__IBOi______"},
    {"loadWithMap", kSince21, kLoad, "VM__IBOim______"},
    {"store", kBefore25, kStore, "V__BOa___"},
    {"store", Jdk(25), kStore, "V__BO_a___"},
    {"storeMasked", Jdk(21), kStore, "VM__BOam___"},
    {"storeMasked", Jdk(25), kStore, "VM__BO_am___"},
    {"storeWithMap", Jdk(17), kStore, "V__IBOia_____"},
    {"storeWithMap", kSince21, kStore, "VM__IBOiam_____"},
    {"test", kEveryJdk, kTestMask, "oV__a__"},
    {"maskReductionCoerced", kEveryJdk, kQueryMask, "oV__a_"},
    {"indexPartiallyInUpperRange", kSince21, kMaskOfRange, "V__xy_"},
    {"shuffleIota", kBefore25, kIotaShuffle, "_V__xyz_"},
    {"shuffleToVector", kBefore25, kShuffleToVector, "T_Va__"},
    {"rearrangeOp", Jdk(17), kRearrange, "VS__ab_"},
    {"rearrangeOp", kSince21, kRearrange, "VSM__abm_"},
    {"selectFromOp", Jdk(25), kSelectFrom, "VM__abm_"},
    {"selectFromTwoVectorOp", Jdk(25), kSelectFrom, "V__abc_"},
    {"compressExpandOp", kSince21, kCompress, "oVM__am_"},
    {"maybeRebox", kEveryJdk, kSameObject, "a"},
};

}  // namespace

VectorCallRow FindVectorCall(std::string_view method_name) {
  for (const Row& row : kRows) {
    if (method_name == row.name && row.versions.Contains(linked_jdk)) return {row.call, row.roles};
  }
  return {};
}

bool HasShufflesOfBytes() { return kBefore25.Contains(linked_jdk); }

}  // namespace siphon
