// Reads -XX:CompileCommand, -XX:CompileOnly and -XX:CompileCommandFile into rules.
#pragma once

namespace siphon {

// A command that makes no sense is reported and passed over, since it cannot change a result.
void ReadCompileCommands();

}  // namespace siphon
