// A class, interface, array class or primitive type in the method area.
#pragma once

#include "metaspace/loader_data.h"
#include "metaspace/method.h"

namespace siphon {

struct ClassDetails;
struct Package;

struct Field {
  enum Flag : uint8_t {
    kStable = 1 << 0,
    kInjected = 1 << 1,      // Added by the VM; reflection does not see it.
    kTrustedFinal = 1 << 2,  // Final in a record or hidden class, where reflection cannot write.
  };

  Ptr32<Class> holder;
  Ptr32<const Symbol> name;
  Ptr32<const Symbol> descriptor;
  Ptr32<const AttributeList> attributes;
  uint32_t offset = 0;  // In the instance, or in the holder's mirror if static.
  uint16_t access_flags = 0;
  BasicType type = BasicType::kInt;
  uint8_t flags = 0;

  bool Is(AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool Has(Flag flag) const { return (flags & flag) != 0; }
  bool is_static() const { return Is(kAccStatic); }
};

// How the collector treats a class's instances.
enum class ObjectKind : uint8_t {
  kPlain,
  kSoftReference,
  kWeakReference,
  kFinalReference,
  kPhantomReference,
  kClassLoader,
  kMirror,
  kStackChunk,
  kPrimitive,  // `int` and the like, which have no instances.
  kPrimitiveArray,
  kReferenceArray,
};

enum class ClassState : uint8_t { kLoaded, kLinked, kInitializing, kFailed, kInitialized };

// `count` reference fields in a row.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// The interface methods called on a class so far, in an open-addressed table that is filled on a
// miss and replaced when half full. A search starts at byte `method.dispatch_key & mask`.
struct Itable {
  struct alignas(8) Entry {
    Ptr32<Method> resolved;
    Ptr32<Method> selected;
  };
  uint32_t mask;  // (capacity - 1) * 8
  uint32_t used;

  Entry* entries() { return reinterpret_cast<Entry*>(this + 1); }
};

Mutex<LockRank::kHierarchy>& HierarchyLock();

struct alignas(8) Class {
  static constexpr int kDisplaySize = 8;
  static constexpr uint8_t kNotInDisplay = kDisplaySize;
  enum Flag : uint16_t {
    kHidden = 1 << 0,
    kHasFinalizer = 1 << 1,  // Object.<init> registers its instances.
    kCloneable = 1 << 2,
    kRecord = 1 << 3,
    kHasDefaultMethods = 1 << 4,  // It declares a method that is neither abstract nor static.
    kVersion = 1 << 15,           // It only holds a redefinition's code, and no loader has it.
  };

  uint32_t instance_size = 0;  // In bytes, a multiple of 8; 0 for an array class.
  ObjectKind kind = ObjectKind::kPlain;
  BasicType element_type = BasicType::kVoid;  // Of an array class; or the primitive type itself.
  uint8_t element_shift = 0;
  ClassState state = ClassState::kLoaded;
  // The reference fields, inherited ones too, by ascending offset. A Reference's `referent` and
  // `discovered` are among them.
  Array32<const ReferenceRun> reference_runs;
  // The same as a set: bit i stands for offset 8 + 4i. 0 if there are none or they do not all fit.
  uint64_t reference_bits = 0;
  Ptr32<LoaderData> owner;
  Ptr32<Itable> itable;  // Never null.

  // A subtype check against a class whose `depth` is below kDisplaySize is one compare:
  // sub.display[depth] == class. Object has depth 0, Object[] 1 and String[] 2. The other
  // supertypes (interfaces, their arrays, deep classes; the class itself if it is one) are in
  // `secondary_supers`, a list that ends with null. `secondary_filter` is the union of their
  // `filter_bit`s, which settles most misses.
  Ptr32<Class> display[kDisplaySize];
  uint64_t secondary_filter = 0;
  Ptr32<Ptr32<Class>> secondary_supers;
  uint8_t depth = 0;
  uint8_t filter_bit = 0;
  uint16_t access_flags = 0;

  Ptr32<Class> component;    // Of an array class.
  Ptr32<Class> array_class;  // Null until first needed.
  Ptr32<NarrowRef> mirror;   // The root slot of the java.lang.Class object.
  Ptr32<Class> super;
  // Internal form: "java/lang/String", "[I", "int". A hidden class's ends in "+0x" and its address.
  Ptr32<const Symbol> name;
  Ptr32<Package> package;
  Array32<Ptr32<Class>> interfaces;  // The direct ones.
  Array32<Field> fields;             // In the class file's order, then the injected ones.
  Array32<Method> methods;           // In the class file's order.
  ConstantPool pool;
  Ptr32<const AttributeList> attributes;
  Ptr32<ClassDetails> details;  // The runtime's: initialisation, nest, failed resolutions.
  Ptr32<Class> next_in_loader;
  // The loaded hierarchy, for the optimizer's assumptions.
  Ptr32<Class> first_subclass GUARDED_BY(HierarchyLock());
  Ptr32<Class> next_sibling GUARDED_BY(HierarchyLock());
  uint16_t flags = 0;
  uint16_t major_version = 0;
  uint16_t minor_version = 0;
  uint16_t known_modifiers = 0;  // One more than Class.getModifiers, once that has been asked.
  bool is_absent = false;        // It lies in the image, but no loader has it yet, or any more.
  uint32_t vtable_length = 0;
  // The vtable follows. It holds only methods declared in classes: an inherited default method is
  // found through the itable.

  Ptr32<Method>* vtable() { return reinterpret_cast<Ptr32<Method>*>(this + 1); }
  bool Is(AccessFlag flag) const { return (access_flags & flag) != 0; }
  bool Has(Flag flag) const { return (flags & flag) != 0; }
  bool is_interface() const { return Is(kAccInterface); }
  bool is_array() const { return kind >= ObjectKind::kPrimitiveArray; }
  bool is_primitive() const { return kind == ObjectKind::kPrimitive; }
  bool is_initialized() const { return LoadAcquire(state) == ClassState::kInitialized; }
  bool is_dead() const { return owner->is_dead; }
  bool is_present() const {
    return !LoadAcquire(is_absent) && !is_dead() &&
           (!is_array() || LoadAcquire(component->array_class) == this);
  }
  LoaderData* loader() const { return owner->loader; }

  bool IsSubtypeOf(const Class* other) const {
    if (other->depth < kDisplaySize) return display[other->depth] == other;
    if ((secondary_filter >> other->filter_bit & 1) == 0) return false;
    for (const Ptr32<Class>* next = secondary_supers; *next != nullptr; ++next) {
      if (*next == other) return true;
    }
    return false;
  }

  // Null on a miss. They do not search supertypes.
  Method* FindDeclaredMethod(const Symbol* method_name, const Symbol* descriptor) const;
  Method* FindDeclaredMethod(std::string_view method_name, std::string_view descriptor) const;
  Field* FindDeclaredField(const Symbol* field_name, const Symbol* descriptor) const;
  Field* FindDeclaredField(std::string_view field_name) const;
  // As Class.getName() gives it.
  std::string ExternalName() const;
};
static_assert(kIsPlainData<Class> && kIsPlainData<Field> && kIsPlainData<LoaderData>);

}  // namespace siphon
