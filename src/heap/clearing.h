// Clears the references whose referents a concurrent marking has left unmarked, while the program
// runs. Until that is through such a reference is doomed, and whoever is about to read its referent
// clears it first. So to the program all were cleared at once, in the pause.
//
// Meanwhile the live map must not change, and no hole may be filled.
#pragma once

#include <deque>
#include <span>

#include "heap/object.h"

namespace siphon {

class Marker;

// May hold a reference twice. It grows and shrinks without copying.
using ReferenceList = std::deque<ReferenceObject*>;

enum class Clearing : uint8_t {
  // Final references are handed over, and the marking then goes on from their referents.
  kBeforeRevival,
  kAfterMarking,
};

// At a safepoint. `list` has each marked reference whose referent is not, and is left empty. Before
// the revival the program can still come by an unmarked object, as a finalizer does. So those of
// the `unfinished` references that have no referent yet are spared.
void BeginClearing(ReferenceList& list, Clearing stage,
                   std::span<ReferenceObject* const> unfinished = {});
bool IsClearing();
// One thread at a time. Before the revival, `marker` gets the referents that finalizers will see,
// and the phantom references back. False if there was nothing left to do.
bool ClearSome(Marker* marker = nullptr);
// At a safepoint, before the live map is dropped.
void FinishClearing();

// For any object, on a running thread or at a safepoint.
void ClearIfDoomed(Object* object);

}  // namespace siphon
