// A place in a program, in the forms in which people write one.
//
//   a method   Shop.pay   Shop::pay   Shop#pay   Shop.pay(int)
//   a line     Shop:5     Shop.pay:5  Shop.java:5   at Shop.pay(Shop.java:5)
//
// Packages, folders and outer classes may be given or left out.
#pragma once

#include <optional>
#include <string>

#include "base/function_ref.h"
#include "metaspace/class.h"

namespace siphon::probe {

class Place {
 public:
  static std::optional<Place> Parse(std::string_view text);

  bool is_line() const { return line_ != 0; }
  // Whether it names the class or its file. The place may still not be there.
  bool MayBeIn(const Class& klass) const;
  // The instructions at which it begins, in such a class.
  void ForEachStart(const Method& method, FunctionRef<void(int bci)> visit) const;

 private:
  bool NamesFileOrClass(const Class& klass) const;

  // With dots between all parts. In "a.b:5", `whole_` may be a class or a file, or `owner_` a class
  // and `member_` its method.
  std::string whole_, owner_, member_;
  int line_ = 0;
};

// "java/util/List.java", or nothing.
std::string SourcePath(const Class& klass);

}  // namespace siphon::probe
