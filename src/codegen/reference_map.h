// Which slots of an interpreter, baseline or native frame hold references.
#pragma once

#include "classfile/frame_types.h"
#include "metaspace/method.h"

namespace siphon {

SlotType SlotTypeOf(BasicType type);

// The locals and then the operand stack before the instruction, as the collector sees them. At
// kEntryBci there are only the arguments.
std::vector<SlotType> SlotTypesAt(const Method& method, int bci);

// Ascending, numbered as SlotOffset() takes them. Worked out when a collection first finds a frame
// at that instruction, and kept. Any thread may call it.
std::span<const uint32_t> ReferenceSlots(Method& method, int bci);

}  // namespace siphon
