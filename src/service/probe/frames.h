// The slots of a frame, as the JVMS describes them.
#pragma once

#include <vector>

#include "heap/object.h"
#include "optimizer/frames.h"
#include "service/probe/json.h"

namespace siphon::probe {

// Empty if it is not known.
std::string_view LocalName(const Method& method, int bci, int slot);

// Adds the method's name, `pc`, `line` and `instruction`.
void WritePosition(Json& out, const Method& method, int bci);
// Adds `locals` and `stack`, with an element for each slot. `seen` gets the objects in them.
void WriteSlots(Json& out, const Method& method, int bci, std::span<const InspectedSlot> values,
                std::vector<Ref<>>* seen = nullptr);
// The same for a frame that is not optimized.
void WriteSlots(Json& out, const Frame& frame, std::vector<Ref<>>* seen = nullptr);

}  // namespace siphon::probe
