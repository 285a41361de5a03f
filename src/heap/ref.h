// References from C++ into the Java heap.
//
// The collector moves objects, and it may run wherever a thread allocates, throws, blocks, polls or
// calls Java. A function that can do any of these takes a `Thread&`, so the risk shows at the call.
//
// A Ref<T> is a bare address: free to pass around, and dead after such a call. A Handle<T>
// (thread/handles.h) survives it. Both belong to one thread. An address inside an object is good
// only within a NoGcScope.
//
// A stale address usually still works, which would make the bug rare. So the debug build counts the
// points at which each thread could have met a collection, whether or not it did, stamps each Ref
// with that count, and aborts on the use of an old one. The release build keeps none of this.
#pragma once

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/narrow_ref.h"

namespace siphon {

struct Object;

#ifdef SIPHON_DEBUG

struct GcPoints {
  uint32_t count = 0;
  bool are_forbidden = false;
  // The newest, for the message.
  int line = 0;
  const char* file = "";
};
inline constinit thread_local GcPoints gc_points;

[[noreturn, gnu::cold]] void FailForStaleReference();
[[noreturn, gnu::cold]] void FailForForbiddenGcPoint();

// Marks a point at which objects may move. A function that collects only on a rare path calls this
// on the common one too, so that every run shows a caller's mistake.
inline void MayCollect(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  ++gc_points.count;
  gc_points.file = file;
  gc_points.line = line;
  if (gc_points.are_forbidden) FailForForbiddenGcPoint();
}

// Remembers between which two of those points it was made.
class GcStamp {
 public:
  void Check(bool is_null) const {
    if (count_ != gc_points.count && !is_null) FailForStaleReference();
  }

 private:
  uint32_t count_ = gc_points.count;
};

// The thread reaches no such point while this lasts. Functions that give raw addresses ask for one.
class NoGcScope {
 public:
  NoGcScope() { gc_points.are_forbidden = true; }
  ~NoGcScope() { gc_points.are_forbidden = were_forbidden_; }
  NoGcScope(const NoGcScope&) = delete;

 private:
  bool were_forbidden_ = gc_points.are_forbidden;
};

#else

inline void MayCollect() {}

struct GcStamp {
  void Check(bool /*is_null*/) const {}
};

struct [[maybe_unused]] NoGcScope {
  NoGcScope() = default;
  NoGcScope(const NoGcScope&) = delete;
};

#endif

// Only the test for null is allowed on a stale one. Its size depends on the build, so functions
// that generated code calls take and give NarrowRefs instead.
template <typename T = Object>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  explicit Ref(T* object) : object_(object) {}
  template <std::derived_from<T> U>
  Ref(Ref<U> other) : object_(other.object_), stamp_(other.stamp_) {}

  T* operator->() const {
    stamp_.Check(object_ == nullptr);
    return object_;
  }
  T* raw(const NoGcScope& /*proof*/) const { return operator->(); }
  uintptr_t address() const { return reinterpret_cast<uintptr_t>(operator->()); }
  // The object's class is not checked.
  template <typename U>
  Ref<U> As() const {
    return Ref<U>(static_cast<U*>(operator->()));
  }

  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(std::nullptr_t) const { return object_ == nullptr; }
  template <typename U>
  bool operator==(Ref<U> other) const {
    return address() == other.address();
  }
  std::strong_ordering operator<=>(Ref other) const { return address() <=> other.address(); }

 private:
  template <typename U>
  friend class Ref;

  T* object_ = nullptr;
  [[no_unique_address]] GcStamp stamp_;
};

static_assert(std::is_trivially_copyable_v<Ref<>>);
#ifndef SIPHON_DEBUG
static_assert(sizeof(Ref<>) == sizeof(void*));
#endif

// These two are for the collector, which holds bare pointers while it moves their objects.
inline NarrowRef Encode(const Object* object) {
  return RefFromBits(reinterpret_cast<uintptr_t>(object) >> kRefShift);
}
template <typename T = Object>
T* DecodeRaw(NarrowRef reference) {
  return reinterpret_cast<T*>(uintptr_t{BitsOf(reference)} << kRefShift);
}

template <typename T>
NarrowRef Encode(Ref<T> object) {
  return RefFromBits(object.address() >> kRefShift);
}
template <typename T = Object>
Ref<T> Decode(NarrowRef reference) {
  return Ref<T>(DecodeRaw<T>(reference));
}

}  // namespace siphon
