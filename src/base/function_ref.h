#pragma once

#include <type_traits>

namespace siphon {

template <typename Signature>
class FunctionRef;

// A callback that is borrowed for the length of a call. Unlike std::function it never allocates.
template <typename Result, typename... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <typename Callable>
  requires(!std::is_same_v<Callable, FunctionRef>) FunctionRef(const Callable& callable)
      : callable_(&callable), invoke_([](const void* target, Args... arguments) -> Result {
          return (*static_cast<const Callable*>(target))(static_cast<Args&&>(arguments)...);
        }) {}

  Result operator()(Args... arguments) const {
    return invoke_(callable_, static_cast<Args&&>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*invoke_)(const void*, Args...);
};

}  // namespace siphon
