#include "metaspace/intrinsics.h"

#include "metaspace/class.h"

namespace siphon {
namespace {

Intrinsic IdentifyUnsafeAccess(std::string_view name) {
  using enum Intrinsic;
  if (name.starts_with("compareAndSet")) return kUnsafeCompareAndSet;
  if (name.starts_with("compareAndExchange")) return kUnsafeCompareAndExchange;
  const bool is_volatile = name.ends_with("Volatile");
  if (name.starts_with("get")) return is_volatile ? kUnsafeGetVolatile : kUnsafeGet;
  if (name.starts_with("put")) return is_volatile ? kUnsafePutVolatile : kUnsafePut;
  return kNone;
}

}  // namespace

Intrinsic IdentifyIntrinsic(const Method& method) {
  const std::string_view holder = method.holder->name->view();
  const std::string_view name = method.name->view();
  const std::string_view descriptor = method.descriptor->view();
  // Comparisons with literals come down to a few integer compares.
  using std::string_view_literals::operator""sv;
#define SIPHON_INTRINSIC(id, holder_name, method_name, method_descriptor)        \
  if (holder == holder_name##sv && name == method_name##sv &&                    \
      (sizeof(method_descriptor) == 1 || descriptor == method_descriptor##sv)) { \
    return Intrinsic::id;                                                        \
  }
  SIPHON_INTRINSICS(SIPHON_INTRINSIC)
#undef SIPHON_INTRINSIC
  if (method.Is(kAccNative) && holder == "jdk/internal/misc/Unsafe" &&
      descriptor.starts_with("(Ljava/lang/Object;J")) {
    return IdentifyUnsafeAccess(name);
  }
  return Intrinsic::kNone;
}

}  // namespace siphon
