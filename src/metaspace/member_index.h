// A long array of fields or methods is followed in memory by a hash index, so that resolving all
// the members of a class takes linear time.
#pragma once

#include <bit>

#include "metaspace/arena.h"
#include "metaspace/symbol.h"

namespace siphon {

inline uint32_t MemberHash(const Symbol* name, const Symbol* descriptor) {
  return name->hash + 31 * descriptor->hash;
}

// Each slot holds a member's position plus one. 0 if `count` members are searched one by one.
constexpr size_t MemberIndexCapacity(size_t count) {
  return count <= 32 ? 0 : std::bit_ceil(count + count / 2);
}

template <typename Member>
Array32<Member> NewMembers(Arena& arena, size_t count) {
  if (count == 0) return {};
  const size_t bytes = count * sizeof(Member) + MemberIndexCapacity(count) * sizeof(uint16_t);
  auto* members = static_cast<Member*>(arena.Allocate(bytes));
  for (size_t i = 0; i < count; ++i) new (members + i) Member();
  return {members, static_cast<uint32_t>(count)};
}

// Once they all have their names and descriptors.
template <typename Member>
void IndexMembers(Array32<Member> members) {
  const size_t capacity = MemberIndexCapacity(members.size());
  if (capacity == 0) return;
  auto* index = reinterpret_cast<uint16_t*>(members.end());
  for (uint32_t position = 0; position < members.size(); ++position) {
    uint32_t i = MemberHash(members[position].name, members[position].descriptor);
    while (index[i & (capacity - 1)] != 0) ++i;
    index[i & (capacity - 1)] = position + 1;
  }
}

template <typename Member>
Member* FindMember(Array32<Member> members, const Symbol* name, const Symbol* descriptor) {
  const size_t capacity = MemberIndexCapacity(members.size());
  if (capacity == 0) {
    for (Member& member : members) {
      if (member.name == name && member.descriptor == descriptor) return &member;
    }
    return nullptr;
  }
  if (name == nullptr || descriptor == nullptr) return nullptr;
  const auto* index = reinterpret_cast<const uint16_t*>(members.end());
  for (uint32_t i = MemberHash(name, descriptor); index[i & (capacity - 1)] != 0; ++i) {
    Member& member = members[index[i & (capacity - 1)] - 1];
    if (member.name == name && member.descriptor == descriptor) return &member;
  }
  return nullptr;
}

}  // namespace siphon
