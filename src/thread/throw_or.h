// The result of a function that may throw a Java exception. It says only whether the call threw:
// the throwable stays in the thread, where the collector and generated code find it.
#pragma once

#include <type_traits>

namespace siphon {

// Returned once an exception is pending.
struct [[nodiscard]] Thrown {};

template <typename T>
class [[nodiscard]] ThrowOr {
 public:
  ThrowOr(Thrown /*pending*/) : threw_(true) {}
  template <typename U>
  requires std::is_convertible_v<U, T> ThrowOr(U value) : value_(static_cast<U&&>(value)) {}
  template <typename U>
  requires(!std::is_same_v<U, T> && std::is_convertible_v<U, T>) ThrowOr(ThrowOr<U> other)
      : value_(other.value()), threw_(other.threw()) {}

  bool threw() const { return threw_; }
  // Zero or null if it threw.
  T value() const { return value_; }

 private:
  T value_{};
  bool threw_ = false;
};

// Succeed with `return {};`.
template <>
class [[nodiscard]] ThrowOr<void> {
 public:
  ThrowOr() = default;
  ThrowOr(Thrown /*pending*/) : threw_(true) {}
  bool threw() const { return threw_; }
  void value() const {}

 private:
  bool threw_ = false;
};

}  // namespace siphon

// Yields the value, or returns from the enclosing function if the expression threw.
#define TRY(...)                                       \
  ({                                                   \
    auto try_result = (__VA_ARGS__);                   \
    if (try_result.threw()) return ::siphon::Thrown{}; \
    try_result.value();                                \
  })
