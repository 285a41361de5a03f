// Calls from C++ into Java, and the form of native methods that the VM implements itself.
#pragma once

#include <bit>
#include <initializer_list>

#include "runtime/runtime_support.h"
#include "thread/handles.h"

namespace siphon {

// One Java value as a frame's slot holds it. A type narrower than int is extended to 32 bits, and
// the upper half of anything but a long or a double means nothing. A reference in it goes stale as
// a Ref does.
struct Value {
  uint64_t bits = 0;
  [[no_unique_address]] GcStamp stamp;

  Value() = default;
  template <typename T>
  requires std::is_integral_v<T> Value(T number) : bits(static_cast<uint64_t>(int64_t(number))) {}
  Value(float number) : bits(std::bit_cast<uint32_t>(number)) {}
  Value(double number) : bits(std::bit_cast<uint64_t>(number)) {}
  template <typename T>
  Value(Ref<T> object) : bits(BitsOf(Encode(object))) {}
  Value(std::nullptr_t) {}
  template <typename T>
  Value(Handle<T> handle) : Value(handle.get()) {}

  bool as_bool() const { return as_int() != 0; }
  int32_t as_int() const { return static_cast<int32_t>(bits); }
  int64_t as_long() const { return static_cast<int64_t>(bits); }
  float as_float() const { return std::bit_cast<float>(as_int()); }
  double as_double() const { return std::bit_cast<double>(bits); }
  template <typename T = Object>
  Ref<T> as_object() const {
    stamp.Check(RefFromBits(bits) == kNullRef);
    return Decode<T>(RefFromBits(bits));
  }
};

// Calls exactly `method`, whose class the caller has initialised. There is one Value for each
// parameter, the receiver first. Nothing collects before they are in the new frame.
inline ThrowOr<Value> Call(Thread& self, Method* method, std::span<const Value> arguments) {
  return runtime_support->call(self, method, arguments);
}
inline ThrowOr<Value> Call(Thread& self, Method* method, std::initializer_list<Value> arguments) {
  return Call(self, method, std::span(arguments.begin(), arguments.size()));
}

// These find a method of the library by name, in superclasses too; it is fatal if there is none.
// They keep references among the arguments alive while they load and initialise.
ThrowOr<Value> CallStatic(Thread& self, Class* klass, std::string_view name,
                          std::string_view descriptor, std::initializer_list<Value> arguments);
ThrowOr<Value> CallStatic(Thread& self, CoreClass klass, std::string_view name,
                          std::string_view descriptor, std::initializer_list<Value> arguments);
// The receiver is the first argument, and selects the method.
ThrowOr<Value> CallVirtual(Thread& self, std::string_view name, std::string_view descriptor,
                           std::initializer_list<Value> arguments);
// `new klass(arguments)`
ThrowOr<Ref<>> Construct(Thread& self, Class* klass, std::string_view descriptor,
                         std::initializer_list<Value> arguments);

// The arguments of a native method, where they lie in its frame. They are numbered as its locals
// would be: the receiver is 0, and a long or a double takes two numbers.
class Arguments {
 public:
  explicit Arguments(uint64_t* first) : first_(first) {}

  bool Bool(int slot) const { return Int(slot) != 0; }
  int32_t Int(int slot) const { return static_cast<int32_t>(first_[-slot]); }
  float Float(int slot) const { return std::bit_cast<float>(Int(slot)); }
  int64_t Long(int slot) const { return static_cast<int64_t>(first_[-slot - 1]); }
  double Double(int slot) const { return std::bit_cast<double>(Long(slot)); }
  template <typename T = Object>
  Handle<T> Reference(int slot) const {
    return Handle<T>(reinterpret_cast<NarrowRef*>(first_ - slot));
  }

 private:
  uint64_t* first_;
};

}  // namespace siphon
