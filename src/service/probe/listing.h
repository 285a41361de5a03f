// Bytecode and constants as text, in the manner of javap.
#pragma once

#include <string>

#include "classfile/bytecodes.h"
#include "metaspace/class.h"
#include "service/probe/json.h"

namespace siphon::probe {

// "invokestatic #7", "iinc 2, 1", "goto 14"
std::string InstructionText(const Instruction& instruction);
// The entry of the constant pool that it names, or 0.
int ConstantOf(const Instruction& instruction);
// "java/lang/Object.hashCode:()I", "5L"
std::string SymbolicText(const ConstantPool& pool, int index);
// Adds `index`, `tag`, `symbol` and, if the entry is of a kind that gets resolved, `resolved`.
void WriteConstant(Json& out, const ConstantPool& pool, int index);

}  // namespace siphon::probe
