#pragma once

namespace siphon {

struct CompiledCode;

// To standard output, for -XX:PrintCode. The disassembler is loaded only now, to keep start-up
// lean.
void PrintDisassembly(const CompiledCode& code);

}  // namespace siphon
