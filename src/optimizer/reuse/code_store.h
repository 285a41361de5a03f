// What earlier runs of the program left for the optimizer, and what this one leaves. The snapshot
// layer defines these functions. Any running thread may call them, and none collects.
#pragma once

#include <string>

#include "metaspace/class.h"

namespace siphon {

// If not, nothing is found and nothing is kept.
bool IsCodeStoreOpen();

// How much of a constant follows from class files and the JDK, and so may stand in stored code.
enum class Storable : uint8_t {
  kIdentity,  // Of an object, its class and which others it is; of a primitive, nothing.
  kValue,     // Also a primitive's bits, or an array's length.
  kContents,  // Also all that the object holds and refers to.
};
Storable StorableOfField(const Field& field);
Storable StorableOfConstant(const Class& from, uint16_t index);
Storable StorableOfAppendix(const Method& from, int bci);

// Whether there is code for any entry of the method that this run has not yet used or dropped.
bool HasStoredCode(const Method& method);
// Empty if there is no such code.
std::string ReadStoredCode(const Method& method, int entry_bci);
// After these it is not offered again. Reused code is kept for the next run.
void NoteReusedCode(const Method& method, int entry_bci);
void DropStoredCode(const Method& method, int entry_bci);

// The latest of these says what the next run gets.
void StoreCode(const Method& method, int entry_bci, std::string_view code);
void NoteUnstorableCode(const Method& method, int entry_bci);
void NoteDiscardedCode(const Method& method, int entry_bci);

// Whether it ran often enough in earlier runs, taken together, to deserve optimizing early.
bool WasHot(const Method& method);
// Adds the counts and the traps of earlier runs to those of this one, unless that is done already.
void RecallProfile(Method& method);

// A static final field whose value differs from run to run, such as a switch for debugging.
void NoteVaryingField(const Field& field);
bool IsVaryingField(const Field& field);

}  // namespace siphon
