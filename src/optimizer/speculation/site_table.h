// What optimized code says about its frames, in CompiledCode::data.
//
// A site is a place where the code may be stopped: after a call, at an exit, or one byte into an
// access that may fault. It has the references that a collection must update, and the interpreter
// frames that deoptimization builds. Sites share the frames of callers whose values have not moved.
#pragma once

#include <optional>

#include "optimizer/graph/graph.h"
#include "optimizer/speculation/assumptions.h"

namespace siphon::optimizer {

struct SiteTableHeader {
  uint32_t frame_size;
  uint32_t objects_offset;  // In the code: the constants that only states mention.
  uint32_t assumption_count;
  uint32_t is_invalid;    // Its frames deoptimize as soon as they go on.
  uint32_t has_handlers;  // In any of its activations.

  static SiteTableHeader& Of(const CompiledCode& code) {
    return *reinterpret_cast<SiteTableHeader*>(const_cast<uint8_t*>(code.data.begin()));
  }
  std::span<const Assumption> assumptions() const {
    return {reinterpret_cast<const Assumption*>(this + 1), assumption_count};
  }
};

// Where a value is.
struct Place {
  enum Tag : uint8_t {
    kDead,
    kRegister,
    kSlot,      // In words from fp.
    kConstant,  // The bits.
    kObject,    // An index among the code's constants.
    kVirtual,   // The id of a virtual object.
  };
  Tag tag = kDead;
  bool is_reference = false;
  int64_t number = 0;
  // To be added to the integer in a register or a slot.
  int64_t addend = 0;
  bool is_int = false;

  uint64_t WithAddend(uint64_t bits) const {
    return is_int ? static_cast<uint32_t>(bits + addend) : bits + addend;
  }
};

// The stubs that save all registers put register `r` at this distance from the caller's sp.
constexpr int SavedRegisterOffset(int r) { return -16 - 8 * r; }

enum class SiteKind : uint8_t { kAfterCall, kExit, kFault };

class SiteWriter {
 public:
  explicit SiteWriter(std::span<const Assumption> assumptions);

  // Gives the site's `info` for a CodePosition. `locate` is not asked about constants.
  int Write(SiteKind kind, const Node& node, std::span<const Place> references,
            FunctionRef<Place(const Node*)> locate);
  // For the site of an Invoke.
  void SetLanding(int site, uint32_t pc_offset);
  const std::vector<const Node*>& objects() const { return objects_; }
  std::vector<uint8_t> Finish(uint32_t frame_size, uint32_t objects_offset);

 private:
  uint32_t WriteFrame(FrameState* state);
  void WriteValue(Node* value);
  void WritePlace(Place place);
  void WriteNumber(uint64_t number);

  std::vector<uint8_t> bytes_;
  std::vector<const Node*> objects_;
  const ObjectState* virtual_objects_ = nullptr;
  const FunctionRef<Place(const Node*)>* locate_ = nullptr;
};

class SiteReader {
 public:
  explicit SiteReader(const uint8_t* next) : next_(next) {}
  uint64_t ReadNumber();
  Place ReadPlace();
  const uint8_t* next() const { return next_; }

 private:
  const uint8_t* next_;
};

struct SiteFrame {
  Method* method;
  int bci;
  FrameState::Resume resume;
  int slot_count;
  int lock_count;
  SiteReader places;  // Of the slots, then of the locked objects.
};

// An array's entry with this offset is a vector in a slot, with a lane of its type for each
// element.
inline constexpr uint32_t kOffsetOfVector = 0;

struct SiteObject {
  int64_t id;
  Class* klass;
  int32_t length;
  bool is_cached_box;
  struct Entry {
    uint32_t offset;
    BasicType type;
    Place place;
  };
  std::vector<Entry> entries;
};

class Site {
 public:
  // Nothing if there is none at `pc`.
  static std::optional<Site> At(const CompiledCode& code, uintptr_t pc);
  Site(const CompiledCode& code, int info);

  // The innermost first. False if `visit` ended the walk.
  bool ForEachFrame(FunctionRef<bool(SiteFrame&)> visit) const;
  void ForEachReference(FunctionRef<void(Place)> visit) const;
  std::vector<SiteObject> ReadObjects() const;

  SiteKind kind;
  TrapReason reason;
  bool recompiles;
  uint32_t landing = 0;  // The offset of the code that takes an exception, if there is any.

 private:
  const uint8_t* data_;
  uint32_t frame_;
  const uint8_t* references_;
};

}  // namespace siphon::optimizer
