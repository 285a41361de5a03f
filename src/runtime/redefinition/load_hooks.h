// Showing a class file to those who may change it, before it is defined or redefines a class.
#pragma once

#include <vector>

#include "base/event_source.h"
#include "classfile/class_file.h"
#include "thread/handles.h"

namespace siphon {

// One file on its way through the listeners. Each sees what the one before has made of it.
class Transformation {
 public:
  Transformation(const Symbol* class_name, Handle<> defining_loader, Handle<> domain, Bytes file,
                 Class* old_class = nullptr)
      : name(class_name),
        loader(defining_loader),
        protection_domain(domain),
        redefined(old_class),
        bytes_(file) {}
  Transformation(const Transformation&) = delete;

  // These may collect. The second is for a retransformation, and leaves out `load_hooks.once`.
  void Run(Thread& self);
  void RunRepeatable(Thread& self);

  // Not yet checked in any way.
  Bytes bytes() const { return bytes_; }
  // For a listener. It makes a copy.
  void Replace(Bytes file);

  bool has_changed() const { return !copies_.empty(); }
  // What `load_hooks.each_time` was given.
  Bytes repeatable_start() const { return repeatable_start_; }

  const Symbol* const name;  // Null if the loader did not tell it.
  const Handle<> loader;
  const Handle<> protection_domain;
  Class* const redefined;  // Null as a class loads.

 private:
  Bytes bytes_;
  Bytes repeatable_start_;
  std::vector<std::vector<uint8_t>> copies_;
};

// A listener runs in running mode, may run Java code, and leaves no exception pending. It sees no
// hidden class, and one that the image has loaded only by ShowPreloadedClass().
struct LoadHooks {
  // What these have changed stays through later retransformations.
  EventSource<Thread&, Transformation&> once;
  // These come second, and each retransformation starts them afresh.
  EventSource<Thread&, Transformation&> each_time;
  // The image has loaded classes that the boot does not, which they would otherwise see load.
  bool miss_preloaded_classes = false;
};
inline constinit LoadHooks load_hooks;

inline bool HasLoadHooks() {
  return load_hooks.once.has_listeners() || load_hooks.each_time.has_listeners();
}

}  // namespace siphon
