#include "heap/ref.h"

#include "base/check.h"

namespace siphon {

#ifdef SIPHON_DEBUG

void FailForStaleReference() {
  Fatal("a stale reference was used: its object may have moved, most lately at {}:{}",
        gc_points.file, gc_points.line);
}

void FailForForbiddenGcPoint() {
  Fatal("a collection is possible at {}:{}, inside a NoGcScope", gc_points.file, gc_points.line);
}

#endif

}  // namespace siphon
