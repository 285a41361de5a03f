#include "jni/guarded_copies.h"

#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "base/sync.h"

namespace siphon {
namespace {

constexpr size_t kGuardBytes = 32;
constexpr unsigned char kGuardValue = 0xab;

struct Copy {
  CopyKind kind;
  void* plain;
  std::vector<unsigned char> memory;  // With both guards.
};

constinit Mutex<LockRank::kGuardedCopies> lock;

// Never destroyed, since native threads run on while the process exits.
std::unordered_map<const void*, Copy>& OpenCopies() REQUIRES(lock) {
  static auto* const copies = new std::unordered_map<const void*, Copy>();
  return *copies;
}

bool IsIntact(const unsigned char* guard) {
  return std::all_of(guard, guard + kGuardBytes, [](auto byte) { return byte == kGuardValue; });
}

}  // namespace

void* GuardCopy(CopyKind kind, const void* plain, size_t bytes) {
  if (plain == nullptr) return nullptr;
  std::vector<unsigned char> memory(bytes + 2 * kGuardBytes, kGuardValue);
  void* guarded = std::memcpy(memory.data() + kGuardBytes, plain, bytes);
  const MutexLock hold(lock);
  OpenCopies().emplace(guarded, Copy{kind, const_cast<void*>(plain), std::move(memory)});
  return guarded;
}

void* UnguardCopy(const CallCheck& check, CopyKind kind, const void* guarded, size_t bytes,
                  bool keep) {
  const MutexLock hold(lock);
  const auto found = OpenCopies().find(guarded);
  if (found == OpenCopies().end() || found->second.kind != kind) {
    check.Fail("Release of memory that was released already, or that its Get function never gave");
  }
  const Copy& copy = found->second;
  if (copy.memory.size() != bytes + 2 * kGuardBytes) {
    check.Fail("Release of memory that belongs to another array or string");
  }
  if (!IsIntact(copy.memory.data()) || !IsIntact(copy.memory.data() + kGuardBytes + bytes)) {
    check.Fail("Native code wrote outside its copy, which failed bounds check");
  }
  void* plain = std::memcpy(copy.plain, guarded, bytes);
  if (!keep) OpenCopies().erase(found);
  return plain;
}

}  // namespace siphon
