#include "runtime/reflection/exposed_statics.h"

#include <unordered_set>

#include "base/sync.h"
#include "metaspace/blocks.h"

namespace siphon {
namespace {

constinit Mutex<LockRank::kExposedStatics> lock;
constinit std::unordered_set<const Field*>* exposed GUARDED_BY(lock) = nullptr;

}  // namespace

void NoteExposedField(const Field& field) {
  if (!field.is_static() || !field.Is(kAccFinal) || !IsInImage(&field)) return;
  const MutexLock guard(lock);
  if (exposed == nullptr) exposed = new std::unordered_set<const Field*>();
  exposed->insert(&field);
}

bool IsExposedStatic(const Field& field) {
  const MutexLock guard(lock);
  return exposed != nullptr && exposed->contains(&field);
}

}  // namespace siphon
