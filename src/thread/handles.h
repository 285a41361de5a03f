// References from C++ that survive a collection. A Handle names a slot that the collector updates,
// and lasts as long as the innermost HandleScope. A jobject is the address of such a slot too.
#pragma once

#include "thread/thread.h"

namespace siphon {

template <typename T = Object>
class Handle {
 public:
  Handle() = default;  // Null.
  explicit Handle(NarrowRef* slot) : slot_(slot) {}
  template <typename U>
  requires std::is_convertible_v<U*, T*> Handle(Handle<U> other) : slot_(other.slot()) {}

  Ref<T> get() const { return slot_ != nullptr ? Decode<T>(*slot_) : nullptr; }
  Ref<T> operator->() const { return Decode<T>(*slot_); }
  bool is_null() const { return get() == nullptr; }
  void Set(Ref<T> object) { *slot_ = Encode(object); }
  NarrowRef* slot() const { return slot_; }
  template <typename U>
  Handle<U> As() const {
    return Handle<U>(slot_);
  }

 private:
  NarrowRef* slot_ = nullptr;
};

inline constexpr ptrdiff_t kMostHandles = 1 << 22;  // Of one thread.
// These raise its `handle_limit`. The first is false if the kernel refuses, and the second is for
// handles that the VM cannot do without.
[[nodiscard]] bool TryGrowHandles(Thread& thread);
[[gnu::cold]] void GrowHandles(Thread& thread);

template <typename T>
Handle<T> NewHandle(Thread& self, Ref<T> object) {
  if (self.handle_top == self.handle_limit) GrowHandles(self);
  *self.handle_top = Encode(object);
  return Handle<T>(self.handle_top++);
}

class HandleScope {
 public:
  explicit HandleScope(Thread& self) : self_(self), saved_top_(self.handle_top) {}
  ~HandleScope() { self_.handle_top = saved_top_; }
  HandleScope(const HandleScope&) = delete;

  template <typename T>
  Handle<T> New(Ref<T> object) {
    return NewHandle(self_, object);
  }

 private:
  Thread& self_;
  NarrowRef* saved_top_;
};

// Slots that belong to no thread. They do not collect. A weak one is cleared when its object dies.
enum class Strength { kStrong, kWeak };
NarrowRef* NewGlobalHandle(Ref<> object, Strength strength = Strength::kStrong);
// Native code may take one only then, so that the VM never lacks one.
bool HasSpareGlobalHandles(Strength strength);
void DeleteGlobalHandle(NarrowRef* slot);
bool IsGlobalHandle(const NarrowRef* slot, Strength strength);
// The barrier's hook before the use of a handle of any kind.
[[gnu::cold]] void WatchLoadIfWeak(const NarrowRef* slot);
void VisitGlobalHandles(Strength strength, SlotVisitor visit);
void VisitYoungGlobalHandles(Strength strength, SlotVisitor visit);

}  // namespace siphon
