// The start of an entry of a StackMapTable (JVMS 4.7.4): how its frame differs from the one before.
#pragma once

#include "classfile/byte_reader.h"

namespace siphon {

struct FrameHeader {
  // The types of the new locals follow.
  static FrameHeader Read(ByteReader& in) {
    // The first of each range of frame types.
    constexpr int kOneStackItem = 64;
    constexpr int kReserved = 128;
    constexpr int kOneStackItemExtended = 247;
    constexpr int kSameExtended = 251;  // Those before it chop locals, and those after it append.
    constexpr int kFull = 255;

    const int kind = in.U1();
    FrameHeader header;
    header.is_reserved = kind >= kReserved && kind < kOneStackItemExtended;
    if (header.is_reserved) return header;
    header.advance = 1 + (kind < kReserved ? kind % kOneStackItem : in.U2());
    header.is_full = kind == kFull;
    header.has_stack_item = kind >= kOneStackItem && kind <= kOneStackItemExtended;
    if (kind > kOneStackItemExtended && kind < kSameExtended) header.chopped = kSameExtended - kind;
    if (kind > kSameExtended) header.new_locals = header.is_full ? in.U2() : kind - kSameExtended;
    return header;
  }
  // After those. The types of so many stack items follow.
  int ReadStackItems(ByteReader& in) const { return is_full ? in.U2() : has_stack_item ? 1 : 0; }

  int advance = 0;  // Of the bci, which is -1 before the first entry.
  int chopped = 0;  // A long or a double counts once, here and in the other counts.
  int new_locals = 0;
  bool is_full = false;
  bool has_stack_item = false;
  bool is_reserved = false;
};

}  // namespace siphon
