// The types that the library expects the VM to write, with their settings.
//
// Their numbers and fields differ from one JDK to the next, so they are read from the jdk.jfr
// module's own metadata.bin, when the first is asked for.
#pragma once

#include <string>
#include <vector>

#include "base/sync.h"

namespace siphon::recorder {

struct Type {
  struct Field {
    std::string name;
    const Type* type = nullptr;
    bool is_pooled = false;
  };

  std::string name;
  int64_t id = -1;
  std::vector<Field> fields;  // An event's begin with its time, and so on.

  // An event's settings, which change at any time.
  bool enabled = false;
  bool wants_stack = false;
  int64_t threshold_nanos = 0;
  int64_t throttle_count = -1;  // In each period. Negative: no limit.
  int64_t throttle_millis = 0;

  bool is_enabled() const { return LoadAcquire(enabled); }
  bool Accepts(int64_t nanos) const {
    return is_enabled() && nanos >= LoadAcquire(threshold_nanos);
  }
  bool HasField(std::string_view field_name) const;
};

// One that this JDK lacks has no id, and is never enabled.
const Type& TypeNamed(std::string_view name);
// Null unless it is the VM's.
Type* FindType(int64_t id);

}  // namespace siphon::recorder
