// BigInteger's inner loops. Its magnitudes are ints with the most significant first; these work on
// copies in 64-bit limbs with the least significant first.
#include <algorithm>

#include "codegen/x64/routines/routine.h"
#include "thread/thread.h"

namespace siphon::routines {
namespace {

using Limb = uint64_t;
using Wide = unsigned __int128;
constexpr int kMaxLimbs = 256;  // Of an operand. The copies are on the stack.

bool IsOperand(Ints magnitude, int32_t length) {
  return length > 0 && length <= 2 * kMaxLimbs && magnitude.Covers(0, length);
}

// Gives the number of limbs.
int ToLimbs(const uint32_t* ints, int length, Limb* limbs) {
  for (int i = 0; i < length / 2; ++i)
    limbs[i] = std::rotl(LoadUnaligned<Limb>(ints + length - 2 - 2 * i), 32);
  if (length % 2 != 0) limbs[length / 2] = ints[0];
  return (length + 1) / 2;
}

void ToInts(const Limb* limbs, uint32_t* ints, int length) {
  for (int i = 0; i < length / 2; ++i) {
    const Limb swapped = std::rotl(limbs[i], 32);
    std::memcpy(ints + length - 2 - 2 * i, &swapped, sizeof(Limb));
  }
  if (length % 2 != 0) ints[0] = static_cast<uint32_t>(limbs[length / 2]);
}

// sum[0, count) += row[0, count) * factor. Gives the carry.
[[gnu::always_inline]] SIPHON_AVX2 inline Limb AddRow(Limb* sum, const Limb* row, size_t count,
                                                      Limb factor) {
  Limb carry = 0;
  for (; count % 4 != 0; --count) {
    const Wide product = Wide{*row++} * factor + *sum + carry;
    *sum++ = static_cast<Limb>(product);
    carry = product >> 64;
  }
  if (count == 0) return carry;
  // Two chains of carries, in CF and OF, which no compiler keeps apart. The loop touches neither.
  Limb low, high;
  asm volatile(
      "xor %k[low], %k[low]\n"
      "1:\n"
      ".irp at, 0, 16\n"
      "mulx \\at(%[row]), %[low], %[high]\n"
      "adcx %[carry], %[low]\n"
      "adox \\at(%[sum]), %[low]\n"
      "mov %[low], \\at(%[sum])\n"
      "mulx \\at+8(%[row]), %[low], %[carry]\n"
      "adcx %[high], %[low]\n"
      "adox \\at+8(%[sum]), %[low]\n"
      "mov %[low], \\at+8(%[sum])\n"
      ".endr\n"
      "lea 32(%[row]), %[row]\n"
      "lea 32(%[sum]), %[sum]\n"
      "lea -4(%%rcx), %%rcx\n"
      "jrcxz 2f\n"
      "jmp 1b\n"
      "2:\n"
      "adcx %%rcx, %[carry]\n"
      "adox %%rcx, %[carry]"
      : [low] "=&r"(low), [high] "=&r"(high), [carry] "+&r"(carry), [row] "+&r"(row),
        [sum] "+&r"(sum), "+&c"(count)
      : "d"(factor)
      : "cc", "memory");
  return carry;
}

SIPHON_AVX2 void Multiply(Ints x, int x_length, Ints y, int y_length, Limb* product) {
  Limb a[kMaxLimbs], b[kMaxLimbs];
  const int a_count = ToLimbs(x.data(), x_length, a), b_count = ToLimbs(y.data(), y_length, b);
  std::fill_n(product, a_count, 0);
  for (int i = 0; i < b_count; ++i) product[a_count + i] = AddRow(product + i, a, a_count, b[i]);
}

// Each product of two different limbs is made once, and doubled.
SIPHON_AVX2 void Square(Ints x, int length, Limb* product) {
  Limb a[kMaxLimbs];
  const int count = ToLimbs(x.data(), length, a);
  std::fill_n(product, count, 0);
  for (int i = 0; i < count; ++i)
    product[count + i] = AddRow(product + 2 * i + 1, a + i + 1, count - i - 1, a[i]);
  Limb carry = 0;
  for (int i = 0; i < count; ++i) {
    const Wide square = Wide{a[i]} * a[i];
    const Wide low = Wide{product[2 * i]} * 2 + static_cast<Limb>(square) + carry;
    const Wide high = Wide{product[2 * i + 1]} * 2 + (square >> 64) + (low >> 64);
    product[2 * i] = static_cast<Limb>(low);
    product[2 * i + 1] = static_cast<Limb>(high);
    carry = high >> 64;
  }
}

// Null if the thread's allocation buffer has no room.
Ints TryNewLike(Ints model, int32_t length) {
  Tlab& tlab = Thread::Current()->tlab;
  const size_t words = Array::SizeFor(2, length) / kRefScale;
  if (tlab.top + words > tlab.end) return {};
  Ref<Array> array = Decode<Array>(RefFromBits(std::exchange(tlab.top, tlab.top + words)));
  array->klass = Decode(model.reference)->klass;
  array->length = length;
  return {Encode(array)};
}

SIPHON_AVX2 uint64_t MultiplyToLength(Ints x, int32_t x_length, Ints y, int32_t y_length,
                                      Ints result) {
  if (!IsOperand(x, x_length) || !IsOperand(y, y_length)) return kRoutineDeclined;
  const int32_t length = x_length + y_length;
  if (!result.Covers(0, length)) result = TryNewLike(x, length);
  if (result.is_null()) return kRoutineDeclined;
  Limb product[2 * kMaxLimbs];
  x_length >= y_length ? Multiply(x, x_length, y, y_length, product)
                       : Multiply(y, y_length, x, x_length, product);
  ToInts(product, result.data(), length);
  return BitsOf(result.reference);
}

SIPHON_AVX2 uint64_t MultiplyInto(Ints x, int32_t x_length, Ints y, int32_t y_length, Ints result) {
  if (!result.Covers(0, int64_t{x_length} + y_length)) return kRoutineDeclined;
  return MultiplyToLength(x, x_length, y, y_length, result);
}

// The library's code counts from the end of `result`, and so treats a longer one otherwise.
SIPHON_AVX2 uint64_t SquareToLength(Ints x, int32_t length, Ints result, int32_t result_length) {
  if (!IsOperand(x, length) || result_length != 2 * length || result.is_null() ||
      result.length() != result_length) {
    return kRoutineDeclined;
  }
  Limb product[2 * kMaxLimbs];
  Square(x, length, product);
  ToInts(product, result.data(), result_length);
  return BitsOf(result.reference);
}

// Adds `in` times `factor` to the ints of `out` that end `offset` before its end.
SIPHON_AVX2 uint64_t MultiplyAdd(Ints out, Ints in, int32_t offset, int32_t length,
                                 uint32_t factor) {
  if (!in.Covers(0, length) || out.is_null() || out.reference == in.reference ||
      !out.Covers(int64_t{out.length()} - offset - length, length)) {
    return kRoutineDeclined;
  }
  uint32_t* sum = out.data() + out.length() - offset - length;
  uint64_t carry = 0;
  for (int32_t i = length - 1; i >= 0; --i) {
    carry += uint64_t{in.data()[i]} * factor + sum[i];
    sum[i] = static_cast<uint32_t>(carry);
    carry >>= 32;
  }
  return carry;
}

// result = product / 2^(32 * length) mod modulus. `inverse` is -1 / modulus mod 2^64.
SIPHON_AVX2 void Reduce(Limb* product, Ints modulus, int length, Limb inverse, Ints result) {
  Limb n[kMaxLimbs];
  const int count = ToLimbs(modulus.data(), length, n);
  Limb* upper = product + count;
  Limb excess = 0;
  for (int i = 0; i < count; ++i) {
    const Wide top = Wide{upper[i]} + excess + AddRow(product + i, n, count, product[i] * inverse);
    upper[i] = static_cast<Limb>(top);
    excess = top >> 64;
  }
  // The lower half is free by now, and takes each difference until one is negative.
  for (Limb* spare = product;; std::swap(upper, spare)) {
    Limb borrow = 0;
    for (int i = 0; i < count; ++i) {
      const Wide difference = Wide{upper[i]} - n[i] - borrow;
      spare[i] = static_cast<Limb>(difference);
      borrow = difference >> 127;
    }
    if (borrow > excess) return ToInts(upper, result.data(), length);
    excess -= borrow;
  }
}

bool CanReduce(Ints modulus, int32_t length, Ints result) {
  return length % 2 == 0 && IsOperand(modulus, length) && result.Covers(0, length);
}

SIPHON_AVX2 uint64_t MontgomeryMultiply(Ints a, Ints b, Ints modulus, int32_t length, Limb inverse,
                                        Ints result) {
  if (!IsOperand(a, length) || !IsOperand(b, length) || !CanReduce(modulus, length, result))
    return kRoutineDeclined;
  Limb product[2 * kMaxLimbs];
  Multiply(a, length, b, length, product);
  Reduce(product, modulus, length, inverse, result);
  return BitsOf(result.reference);
}

SIPHON_AVX2 uint64_t MontgomerySquare(Ints a, Ints modulus, int32_t length, Limb inverse,
                                      Ints result) {
  if (!IsOperand(a, length) || !CanReduce(modulus, length, result)) return kRoutineDeclined;
  Limb product[2 * kMaxLimbs];
  Square(a, length, product);
  Reduce(product, modulus, length, inverse, result);
  return BitsOf(result.reference);
}

// Each word of the result is made of two neighbours: `first` shifted left, filled from the next.
SIPHON_AVX2 inline void ShiftEight(uint32_t* out, const uint32_t* first, int count) {
  Store32(out, _mm256_slli_epi32(Load32(first), count) |
                   _mm256_srli_epi32(Load32(first + 1), 32 - count));
}

SIPHON_AVX2 uint64_t ShiftLeft(Ints target, Ints source, int32_t to, int32_t count, int32_t words) {
  if (count < 1 || count > 31 || !source.Covers(0, int64_t{words} + 1) ||
      !target.Covers(to, words) || (source.reference == target.reference && to != 0)) {
    return kRoutineDeclined;
  }
  uint32_t* out = target.data() + to;
  const uint32_t* in = source.data();
  int32_t i = 0;
  for (; i + 8 <= words; i += 8) ShiftEight(out + i, in + i, count);
  for (; i < words; ++i) out[i] = in[i] << count | in[i + 1] >> (32 - count);
  return 0;
}

SIPHON_AVX2 uint64_t ShiftRight(Ints target, Ints source, int32_t to, int32_t count,
                                int32_t words) {
  if (count < 1 || count > 31 || to > 1 || !source.Covers(0, int64_t{words} + 1) ||
      !target.Covers(to, words) || (source.reference == target.reference && to != 1)) {
    return kRoutineDeclined;
  }
  uint32_t* out = target.data() + to;
  const uint32_t* in = source.data();
  int32_t i = words;
  for (; i >= 8; i -= 8) ShiftEight(out + i - 8, in + i - 8, 32 - count);
  while (i-- > 0) out[i] = in[i] << (32 - count) | in[i + 1] >> count;
  return 0;
}

}  // namespace

using enum BasicType;
using enum CpuFeature;

SIPHON_ROUTINE(kMultiplyToLength, Define<MultiplyToLength>{kInt, kAdx});
SIPHON_ROUTINE(kMultiplyInto, Define<MultiplyInto>{kInt, kAdx});
SIPHON_ROUTINE(kSquareToLength, Define<SquareToLength>{kInt, kAdx});
SIPHON_ROUTINE(kMultiplyAdd, Define<MultiplyAdd>{kInt});
SIPHON_ROUTINE(kShiftWordsLeft, Define<ShiftLeft>{BasicType::kInt});
SIPHON_ROUTINE(kShiftWordsRight, Define<ShiftRight>{BasicType::kInt});
SIPHON_ROUTINE(kMontgomeryMultiply, Define<MontgomeryMultiply>{kInt, kAdx});
SIPHON_ROUTINE(kMontgomerySquare, Define<MontgomerySquare>{kInt, kAdx});

}  // namespace siphon::routines
