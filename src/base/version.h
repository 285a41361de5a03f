#pragma once

namespace siphon {

// The build and the packages read it from here.
inline constexpr char kSiphonVersion[] = "0.1.0";

}  // namespace siphon
