// Writing one of the VM's own events, by the names of its fields.
#pragma once

#include <initializer_list>
#include <variant>

#include "service/recorder/recording.h"

namespace siphon::recorder {

// The field of a struct is named as in "heapSpace.start". One that this JDK's type lacks is passed
// over, and one that is not given is zero or null.
struct Item {
  template <typename T>
  Item(std::string_view field, const T& given) : name(field) {
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<int64_t>(given);
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      value = std::string_view(given);
    } else {
      value = given;
    }
  }

  std::string_view name;
  std::variant<int64_t, double, std::string_view, const Class*, const Method*, const LoaderData*,
               const Thread*, const Stack*, Ref<>>  // A Ref is a java.lang.Thread.
      value;
};

struct Interval {
  int64_t start = Ticks();
  int64_t end = start;

  static Interval Since(int64_t start) { return {start, Ticks()}; }
};

// Adds it if the type's settings take it. `thread` is the event's, and is the caller's own if the
// type has a stack trace. The caller is running. It neither collects nor blocks.
void Emit(const Type& type, Thread& thread, Interval interval, std::initializer_list<Item> items);

}  // namespace siphon::recorder
