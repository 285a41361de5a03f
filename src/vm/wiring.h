#pragma once

namespace siphon {

// Before any layer is used. They never change afterwards, so any thread may read them.
void InstallInterfaces();

}  // namespace siphon
