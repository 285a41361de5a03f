// The ids of the intrinsics. A method gets its id when its class is defined, and from then on the
// tiers go by that alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "releases/intrinsic_table.h"

namespace siphon {

struct Class;
struct Method;

enum class Intrinsic : uint16_t {
  kNone,
#define SIPHON_ID(id, ...) id,
  SIPHON_INTRINSICS(SIPHON_ANY_CLASS, SIPHON_ID)
#undef SIPHON_ID
      kCount,
};

// The signature-polymorphic methods that call a handle's target. They have no code but the VM's.
constexpr bool IsLinker(Intrinsic id) {
  return id >= Intrinsic::kInvokeBasic && id <= Intrinsic::kLinkToNative;
}
// kNone if MethodHandle has no linker of that name.
Intrinsic FindLinker(std::string_view name);

// For a class of the boot loader that is being defined.
void IdentifyIntrinsics(Class& klass);

// The method's id, or kNone if -XX:SkipIntrinsics wants its own code to run.
Intrinsic IntrinsicToUse(const Method& method);

// For -XX:+ListIntrinsics: a line for each row that holds for the linked JDK.
std::string ListIntrinsics();

}  // namespace siphon
