// What earlier runs of the program left for the optimizer, and what this one leaves. Any running
// thread may call these functions, and none collects.
#pragma once

#include <string>

#include "metaspace/class.h"

namespace siphon {

// How much of a constant follows from class files and the JDK, and so may stand in stored code.
enum class Storable : uint8_t {
  kIdentity,  // Of an object, its class and which others it is; of a primitive, nothing.
  kValue,     // Also a primitive's bits, or an array's length.
  kContents,  // Also all that the object holds and refers to.
};

struct CodeStore {
  // If not, nothing is found and nothing is kept.
  bool (&is_open)();

  Storable (&storable_of_field)(const Field& field);
  Storable (&storable_of_constant)(const Class& from, uint16_t index);
  Storable (&storable_of_appendix)(const Method& from, int bci);

  // Whether there is code for any entry of the method that this run has not yet used or dropped.
  bool (&has_stored_code)(const Method& method);
  // Empty if there is no such code.
  std::string (&read_stored_code)(const Method& method, int entry_bci);
  // After these it is not offered again. Reused code is kept for the next run.
  void (&note_reused_code)(const Method& method, int entry_bci);
  void (&drop_stored_code)(const Method& method, int entry_bci);

  // The latest of these says what the next run gets.
  void (&store_code)(const Method& method, int entry_bci, std::string_view code);
  void (&note_unstorable_code)(const Method& method, int entry_bci);
  void (&note_discarded_code)(const Method& method, int entry_bci);

  // Whether it ran often enough in earlier runs, taken together, to deserve optimizing early.
  bool (&was_hot)(const Method& method);
  // Adds the counts and the traps of earlier runs to those of this one, unless that is done
  // already.
  void (&recall_profile)(Method& method);

  // A static final field whose value differs from run to run, such as a switch for debugging.
  void (&note_varying_field)(const Field& field);
  bool (&is_varying_field)(const Field& field);
};
inline constinit const CodeStore* code_store = nullptr;

}  // namespace siphon
