// -XX:+PauseAtStartup and -XX:+PauseAtExit, which give a debugger the time to attach.
#pragma once

namespace siphon {

void PauseAtStartup();
void PauseAtExit();

}  // namespace siphon
