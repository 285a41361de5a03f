// The methods that a compile command speaks of. These all name the same ones:
//
//   java/lang/String.index*(I)I    java.lang.String::index* (I)I    java/lang/String,index*,(I)I
//
// A class or a method may begin or end with `*`. The descriptor, or its end, may be left out.
#pragma once

#include <string>
#include <string_view>

namespace siphon {

class MethodPattern {
 public:
  // Removes a pattern from the front of `text`. Returns what is wrong, if so.
  std::string Take(std::string_view& text);
  // The class's name has slashes.
  bool Matches(std::string_view klass, std::string_view name, std::string_view descriptor) const;
  // In the first form above.
  std::string Text() const { return class_ + '.' + name_ + descriptor_; }

 private:
  std::string class_;
  std::string name_;
  std::string descriptor_;
};

// Removes and returns the next word of a command. Commas and white space separate words.
std::string_view TakeCommandWord(std::string_view& text);

}  // namespace siphon
