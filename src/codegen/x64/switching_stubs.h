#pragma once

namespace siphon {

// Those of Stubs that enter, leave and resume continuations.
void GenerateSwitchingStubs();

}  // namespace siphon
