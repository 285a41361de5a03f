#include "heap/verifier.h"

#include <fmt/core.h>

#include <unordered_set>
#include <vector>

#include "heap/cards.h"
#include "heap/inspection.h"
#include "heap/shadow.h"
#include "heap/sweep.h"

namespace siphon {
namespace {

bool IsClassAddress(uintptr_t address) {
  return IsInMetaspace(address) && address % alignof(Class) == 0;
}

std::string_view NameOf(const Object* object) {
  return object->klass->name != nullptr ? object->klass->name->view() : "?";
}

class Verifier {
 public:
  std::string Run(Roots& roots) {
    for (Survey& survey : surveys_) FindObjects(survey);
    if (!fault_.empty()) return fault_;
    for (const Survey& survey : surveys_) CheckObjects(*survey.space);
    if (fault_.empty()) fault_ = shadow::FindFault();

    const auto root_checker = [this](const char* kind) {
      return [this, kind](NarrowRef& slot) {
        if (IsValid(slot)) return;
        Fail("{} root at {:#x} holds {:#x}, which is no object", kind, AddressOf(&slot),
             BitsOf(slot));
      };
    };
    roots.VisitStrong(root_checker("a strong"));
    roots.VisitWeak(false, root_checker("a weak"));
    roots.VisitCode(false, root_checker("a code"));
    root_checker("the pending references'")(PendingReferences());
    ForEachLoaderData([&](LoaderData& data) {
      for (RootChunk* chunk = data.roots; chunk != nullptr; chunk = chunk->next) {
        for (NarrowRef& slot : chunk->slots()) {
          root_checker("a loader's")(slot);
          if (IsYoung(slot) && !chunk->may_hold_young) {
            Fail("a loader's root at {:#x} is young, but its chunk says not", AddressOf(&slot));
          }
        }
      }
    });
    return fault_;
  }

 private:
  struct Survey {
    const Space* space;
    std::vector<bool> is_start;  // For each word.
  };

  template <typename... Args>
  void Fail(fmt::format_string<const Args&...> format, const Args&... arguments) {
    if (fault_.empty()) fault_ = fmt::format(format, arguments...);
  }

  void FindObjects(Survey& survey) {
    const Space& space = *survey.space;
    survey.is_start.resize(space.used() / kWordSize);
    for (uintptr_t address = space.start; (address = SkipUnsweptDead(address)) < space.top;) {
      const Object* object = ObjectAt(address);
      if (!IsGap(object) && !IsClassAddress(AddressOf(object->klass))) {
        return Fail("the object at {:#x} has no class but {:#x}", address,
                    AddressOf(object->klass));
      }
      const size_t size = SizeOfObjectOrGap(object);
      if (size == 0 || size % kWordSize != 0 || size > space.top - address) {
        return Fail("the object at {:#x} has the size {}", address, size);
      }
      survey.is_start[(address - space.start) / kWordSize] = !IsGap(object);
      if (&space == &spaces.old) CheckObjectStarts(address, address + size);
      address += size;
    }
  }

  void CheckObjectStarts(uintptr_t start, uintptr_t end) {
    for (uintptr_t card = AlignUp(start, kCardSize); card < end; card += kCardSize) {
      if (DecodeRaw(object_starts[card]) != ObjectAt(start)) {
        Fail("the card at {:#x} does not lead to the object at {:#x}", card, start);
      }
    }
  }

  void CheckObjects(const Space& space) {
    for (uintptr_t address = space.start; (address = SkipUnsweptDead(address)) < space.top;) {
      Object* object = ObjectAt(address);
      address += SizeOfObjectOrGap(object);
      if (IsGap(object)) continue;
      ClearIfDoomed(object);
      ForEachSlot(object, [&](NarrowRef& slot) {
        const char* problem = nullptr;
        if (!IsValid(slot)) {
          problem = "is no object";
        } else if (&space == &spaces.old && IsYoung(slot) && *CardOf(&slot) == kCleanCard) {
          problem = "is young, but the card is clean";
        }
        if (problem == nullptr) return;
        Fail("the {} at {:#x} holds {:#x} at offset {}, which {}", NameOf(object),
             AddressOf(object), BitsOf(slot), AddressOf(&slot) - AddressOf(object), problem);
      });
    }
  }

  bool IsValid(NarrowRef reference) const {
    const uintptr_t address = AddressOf(DecodeRaw(reference));
    for (const Survey& survey : surveys_) {
      if (survey.space->Contains(address)) {
        return survey.is_start[(address - survey.space->start) / kWordSize];
      }
    }
    return reference == kNullRef;
  }

  Survey surveys_[3] = {{&spaces.old, {}}, {&spaces.eden, {}}, {&spaces.from(), {}}};
  std::string fault_;
};

}  // namespace

std::string FindHeapFault(Roots& roots) {
  // The objects in a buffer of the old generation are not recorded until then.
  roots.ForEachTlab([](Tlab& tlab) {
    if (tlab.start * kWordSize < spaces.young_start()) RetireTlab(tlab);
  });
  return Verifier().Run(roots);
}

std::string FindMarkingFault(Roots& roots, const ReferenceList& to_clear) {
  std::unordered_set<const NarrowRef*> referents;
  for (ReferenceObject* reference : to_clear) referents.insert(&RawSlot(reference->referent));
  std::string fault;
  const auto check = [&](NarrowRef target, std::string_view holder) {
    if (target == kNullRef || IsYoung(target) || live_map.IsLive(target) || !fault.empty()) return;
    fault = fmt::format("{} refers to the unmarked {} at {:#x}", holder, NameOf(DecodeRaw(target)),
                        AddressOf(DecodeRaw(target)));
  };
  roots.VisitStrong([&](NarrowRef& slot) { check(slot, "a root"); });
  check(PendingReferences(), "the pending list");
  ForEachLoaderData([&](LoaderData& data) {
    if (data.is_marked != 0)
      ForEachRootSlot(data, [&](NarrowRef slot) { check(slot, "a loader"); });
  });
  ForEachObject([&](Ref<> found) {
    Object* object = found.raw(NoGcScope());
    if (!IsYoung(Encode(object)) && !live_map.IsLive(Encode(object))) return;
    const uintptr_t end = AddressOf(object) + object->Size();
    if (!IsYoung(Encode(object)) && live_map.NextDead(AddressOf(object), end) != end) {
      fault = fmt::format("a {} is marked only in part", NameOf(object));
    }
    if (object->klass->owner->is_marked == 0) {
      fault = fmt::format("the loader of a {} is unmarked", NameOf(object));
    }
    const bool is_reference = IsReferenceKind(object->klass->kind);
    ForEachSlot(object, [&](NarrowRef& slot) {
      if (!is_reference || !referents.contains(&slot)) check(slot, NameOf(object));
    });
  });
  return fault;
}

}  // namespace siphon
