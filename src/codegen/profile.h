// What baseline code has seen of a method, for the optimizer. The counts race, so they are
// estimates. They start only with the baseline code: a path that the interpreter alone took counts
// as 0.
#pragma once

#include <array>

#include "metaspace/class.h"

namespace siphon {

// The receivers of a virtual or interface call, or the operands of checkcast or instanceof. The
// classes are weak: they are cleared before they are freed.
struct TypeProfile {
  static constexpr int kWidth = 4;
  struct Seen {
    Class* klass;
    uint32_t count;
  };

  // counts[0] is the total, without null: one count then serves a site that has a single class.
  Ptr32<Class> classes[kWidth];
  uint32_t counts[kWidth];
  uint32_t other_count;

  uint32_t total() const { return counts[0]; }
  // The most frequent first. An empty place, or that of a dead class, has the count 0.
  std::array<Seen, kWidth> Ranked() const;
  // Baseline code may fill a place at the same time, which at worst miscounts.
  void Add(Class* klass, uint32_t count);
};

struct BranchProfile {
  uint32_t taken;
  uint32_t not_taken;
};

struct Profile {
  // Indices into `words`. A branch has the counts of arriving and of falling through, and may share
  // the first with the branch before it. A switch has its default's count and then each case's.
  struct Site {
    uint16_t bci;
    uint16_t first;
    uint16_t second;
    bool counts_arrivals = false;  // Itself, rather than by sharing.
  };
  static constexpr uint16_t kTypeSite = 0xffff;  // As `second`: `first` is a TypeProfile.

  Array32<Site> sites;  // By ascending bci.
  Array32<uint32_t> words;

  uint32_t calls() const { return words[0]; }
  // Each is empty or null where there is no record.
  const Site* SiteAt(int bci) const;
  BranchProfile BranchAt(int bci) const;
  const uint32_t* SwitchAt(int bci) const;
  const TypeProfile* TypesAt(int bci) const;
};

}  // namespace siphon
