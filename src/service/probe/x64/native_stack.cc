#include "service/probe/native_stack.h"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <optional>

#include "base/text.h"

// The C++ runtime's search of the unwind tables. No installed header declares it.
struct UnwindBases {
  uintptr_t text, data, function;
};
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const uint8_t* _Unwind_Find_FDE(uintptr_t pc, UnwindBases* bases);

namespace siphon::probe {
namespace {

constexpr size_t kMostCalls = 32;
constexpr uintptr_t kWord = sizeof(uintptr_t);

// DWARF 5, 6.4.2: the instructions that compilers emit for x86-64.
enum FrameOp : uint8_t {
  kNop = 0x00,
  kAdvance1 = 0x02,
  kAdvance2 = 0x03,
  kAdvance4 = 0x04,
  kRemember = 0x0a,
  kRecall = 0x0b,
  kDefine = 0x0c,
  kDefineRegister = 0x0d,
  kDefineOffset = 0x0e,
  kArgumentsSize = 0x2e,
  kAdvance = 0x40,  // These three hold an operand in their low six bits.
  kSaved = 0x80,
  kRestored = 0xc0,
};
constexpr uintptr_t kRbp = 6, kRsp = 7;

// The caller's stack pointer is a register plus `offset`.
struct FrameRule {
  uintptr_t base = kRsp, offset = kWord;
  uintptr_t fp_below = 0;  // How far below that the caller's rbp was saved, if it was.
};
constexpr FrameRule kFramePointerRule = {kRbp, 2 * kWord, 2 * kWord};

template <typename T>
T Take(const uint8_t*& in) {
  T value;
  std::memcpy(&value, in, sizeof value);
  in += sizeof value;
  return value;
}

uintptr_t TakeLeb128(const uint8_t*& in) {
  uintptr_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= uintptr_t{*in & 0x7fU} << (shift & 63);
    if (*in++ < 0x80) return value;
  }
}

std::optional<FrameRule> RuleAt(uintptr_t pc) {
  UnwindBases bases;
  const uint8_t* in = _Unwind_Find_FDE(pc, &bases);
  if (in == nullptr) return std::nullopt;
  const auto length = Take<uint32_t>(in);
  const uint8_t* end = in + length;
  in += 3 * sizeof(uint32_t);  // The common entry, and the function's start and size.
  const uintptr_t augmentation = TakeLeb128(in);
  if (in > end || augmentation > static_cast<uintptr_t>(end - in)) return std::nullopt;
  in += augmentation;
  FrameRule rule, remembered;
  for (uintptr_t at = bases.function; in < end && at <= pc;) {
    const uint8_t op = *in++, low = op & 0x3f;
    switch (op >= kAdvance ? op - low : op) {
      // clang-format off
      case kNop: break;
      case kAdvance: at += low; break;
      case kAdvance1: at += Take<uint8_t>(in); break;
      case kAdvance2: at += Take<uint16_t>(in); break;
      case kAdvance4: at += Take<uint32_t>(in); break;
      case kRemember: remembered = rule; break;
      case kRecall: rule = remembered; break;
      case kDefine: rule.base = TakeLeb128(in); [[fallthrough]];
      case kDefineOffset: rule.offset = TakeLeb128(in); break;
      case kDefineRegister: rule.base = TakeLeb128(in); break;
      case kArgumentsSize: TakeLeb128(in); break;
      // clang-format on
      case kSaved:
      case kRestored: {
        const uintptr_t below = op - low == kSaved ? TakeLeb128(in) * kWord : 0;
        if (low == kRbp) rule.fp_below = below;
        break;
      }
      default:
        return std::nullopt;
    }
  }
  if (rule.base != kRsp && rule.base != kRbp) return std::nullopt;
  return rule;
}

[[gnu::no_sanitize_address]] uintptr_t WordAt(uintptr_t address) {
  return *reinterpret_cast<const volatile uintptr_t*>(address);
}

uintptr_t FunctionOf(uintptr_t pc) {
  UnwindBases bases;
  return _Unwind_Find_FDE(pc, &bases) != nullptr ? bases.function : 0;
}

// False if the instruction before `return_pc` is a direct call of another function.
bool MayCall(uintptr_t return_pc, uintptr_t function) {
  if (FunctionOf(return_pc - 1) == 0) return false;
  const auto* in = reinterpret_cast<const uint8_t*>(return_pc) - 1 - sizeof(int32_t);
  if (*in++ != 0xe8) return true;
  const uintptr_t target = return_pc + Take<int32_t>(in);
  return target == function || FunctionOf(target) != target;  // A linkage stub starts none.
}

// The kernel does not tell rbp, so this looks for a saved one from which a chain leads to `end_fp`.
// Unwritten locals may hold links of earlier calls, which MayCall tells from the true one.
uintptr_t FindFramePointer(const NativeRegisters& frame, uintptr_t end, uintptr_t end_fp) {
  const uintptr_t function = FunctionOf(frame.pc - 1), last = end - 2 * kWord;
  uintptr_t outermost = 0;
  for (uintptr_t fp = frame.sp; end_fp != 0 && fp <= last; fp += kWord) {
    uintptr_t link = fp;
    for (uintptr_t next; (next = WordAt(link)) > link && next <= last && next % kWord == 0;) {
      link = next;
    }
    if (WordAt(link) != end_fp) continue;
    if (link != fp && MayCall(WordAt(fp + kWord), function)) return fp;
    if (link == fp) outermost = fp;
  }
  return outermost;
}

}  // namespace

NativeRegisters WhereBlocked(int os_id) {
  // The call's number and arguments, then the two registers; or "running".
  const std::string line =
      ReadWholeFile(fmt::format("/proc/self/task/{}/syscall", os_id)).value_or("");
  const size_t at = line.rfind(' ', line.rfind(' ') - 1);
  if (at == std::string::npos) return {};
  char* rest = nullptr;
  const uintptr_t sp = std::strtoull(&line[at], &rest, 16);
  return {.pc = std::strtoull(rest, nullptr, 16), .sp = sp};
}

std::vector<uintptr_t> NativeCalls(NativeRegisters newest, uintptr_t end, uintptr_t end_fp) {
  std::vector<uintptr_t> calls;
  for (NativeRegisters frame = newest; calls.size() < kMostCalls && frame.sp < end;) {
    calls.push_back(frame.pc);
    const FrameRule rule = RuleAt(frame.pc - 1).value_or(kFramePointerRule);
    if (rule.base == kRbp && frame.fp == 0) frame.fp = FindFramePointer(frame, end, end_fp);
    const uintptr_t top = (rule.base == kRbp ? frame.fp : frame.sp) + rule.offset;
    if (top <= frame.sp || top > end || top % kWord != 0) break;
    if (rule.fp_below != 0 && rule.fp_below <= top - frame.sp)
      frame.fp = WordAt(top - rule.fp_below);
    frame.pc = WordAt(top - kWord);
    frame.sp = top;
  }
  return calls;
}

}  // namespace siphon::probe
