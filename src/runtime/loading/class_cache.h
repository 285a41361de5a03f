// The application cache, as class definition sees it.
//
// An image holds classes that were built from the files of an earlier run but belong to no loader.
// When any loader defines the same bytes over the same supertypes, it gets that class.
#pragma once

#include "runtime/loading/class_builder.h"

namespace siphon {

struct ClassDefinition;
struct Thread;

// What, beside its bytes and its supertypes, decides whether and how a class is built.
struct ClassOrigin {
  bool is_boot;
  bool is_hidden;
  bool may_use_vm_annotations;
  bool is_checked;
  bool may_use_preview;

  bool operator==(const ClassOrigin&) const = default;
};

struct CachedClass {
  uint64_t content_hash;
  Ptr32<Class> klass;
  Ptr32<const Symbol> declared_name;
  Ptr32<CachedClass> next;  // With the same low half of the hash.
  Array32<uint8_t> bytes;
  Array32<char> transcript;  // Of its verification.
  uint64_t host_id;          // Of a lambda's class: the `cache_id` of the class that has it.
  uint32_t source;           // Its number in the image; in this run, once the class is taken.
  uint64_t package_peers;    // Bit i: the i-th superclass is in its run-time package.
  ClassOrigin origin;
  bool is_verified;
  bool is_taken;
};

struct ClassCache {
  // Whether an image holds the boot loader's classes from there loaded, rather than by their bytes.
  bool (&is_library_source)(std::string_view source);
  // 0 while the cache is off. It leaves out the serial number in the name of a lambda's class.
  uint64_t (&content_hash)(Bytes bytes, ClassOrigin origin);
  // Null unless one has those very bytes.
  CachedClass* (&find_cached_class)(uint64_t content_hash, Bytes bytes, ClassOrigin origin);
  // In place of BuildClass(). Null if another loader has taken it, or the plan is not the one that
  // it was built by.
  Class* (&revive_class)(CachedClass& cached, const ClassPlan& plan,
                         const ClassDefinition& definition);

  // Of every class, however it was built.
  void (&note_definition)(Class* klass);

  // For the next image. Any thread may call these.
  void (&record_class)(Thread& self, Class* klass, const ClassDefinition& definition,
                       std::string_view declared_name, ClassOrigin origin, uint64_t content_hash);
  void (&record_verification)(const Class* klass, std::string_view transcript);
};
inline constinit const ClassCache* class_cache = nullptr;

}  // namespace siphon
