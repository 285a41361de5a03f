// The calls of methods from the interpreter and the stubs. Each is padded to the length of a direct
// call, so that it can be diverted while a thread is traced and costs nothing otherwise.
#include <cstring>

#include "codegen/x64/assembler.h"

namespace siphon {
namespace {

struct Site {
  Ptr32<uint8_t> bytes;
  bool is_call = false;
};
constinit Site sites[48];
constinit size_t site_count = 0;

constexpr size_t kSiteBytes = 5;
// `mov eax, [rbx]` with a needless displacement, then `call rax` or `jmp rax`.
static_assert(offsetof(Method, entry) == 0);
constexpr uint8_t kCallThroughEntry[kSiteBytes] = {0x8b, 0x43, 0x00, 0xff, 0xd0};
constexpr uint8_t kJumpThroughEntry[kSiteBytes] = {0x8b, 0x43, 0x00, 0xff, 0xe0};
constexpr uint8_t kDirectCall = 0xe8, kDirectJump = 0xe9;

}  // namespace

void Assembler::CallEntry() { EntrySite(true); }
void Assembler::JumpToEntry() { EntrySite(false); }

void Assembler::EntrySite(bool is_call) {
  CHECK(is_permanent_ && site_count < std::size(sites));
  sites[site_count++] = {reinterpret_cast<uint8_t*>(address()), is_call};
  db(is_call ? kCallThroughEntry : kJumpThroughEntry, kSiteBytes);
}

void DivertEntrySites(uintptr_t stub) {
  for (const Site& site : std::span(sites, site_count)) {
    uint8_t* bytes = site.bytes;
    if (stub == 0) {
      std::memcpy(bytes, site.is_call ? kCallThroughEntry : kJumpThroughEntry, kSiteBytes);
      continue;
    }
    const auto distance = static_cast<uint32_t>(stub - Address32(bytes + kSiteBytes));
    bytes[0] = site.is_call ? kDirectCall : kDirectJump;
    std::memcpy(bytes + 1, &distance, sizeof distance);
  }
}

}  // namespace siphon
