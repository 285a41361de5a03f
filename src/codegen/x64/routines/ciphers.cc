// AES, its modes, and GHASH.
#include "codegen/x64/routines/routine.h"

namespace siphon::routines {
namespace {

constexpr int kBlock = 16;
constexpr int kLanes = 8;  // Blocks in flight, to hide the latency of each round.
constexpr int kWideBytes = 4 * kLanes * kBlock;

constinit LibraryField round_keys_field("K"), cipher_field("embeddedCipher"), chain_field("r"),
    counter_field("counter"), key_stream_field("encryptedCounter"), used_field("used");

// AESCrypt's key schedule: big-endian words, and for decryption with the last key first.
template <bool kDecrypts>
class Aes {
 public:
  explicit Aes(NarrowRef cipher) {
    if (cipher == kNullRef ||
        Decode(cipher)->klass->name->view() != "com/sun/crypto/provider/AESCrypt")
      return;
    const Ints words = round_keys_field.In<Ints>(cipher);
    if (!words.Covers(0, 44)) return;
    keys_ = words.data();
    rounds_ = words.length() / 4 - 1;
  }
  bool is_ready() const { return keys_ != nullptr; }

  template <int kCount>
  [[gnu::always_inline]] SIPHON_AVX2 void Run(__m128i (&blocks)[kCount]) const {
    const int first = kDecrypts ? 1 : 0;
    __m128i key = Key(first);
#pragma GCC unroll 8
    for (__m128i& block : blocks) block ^= key;
    for (int round = 1; round < rounds_; ++round) {
      key = Key(first + round);
#pragma GCC unroll 8
      for (__m128i& block : blocks)
        block = kDecrypts ? _mm_aesdec_si128(block, key) : _mm_aesenc_si128(block, key);
    }
    key = Key(kDecrypts ? 0 : rounds_);
#pragma GCC unroll 8
    for (__m128i& block : blocks) {
      block = kDecrypts ? _mm_aesdeclast_si128(block, key) : _mm_aesenclast_si128(block, key);
    }
  }
  template <int kCount>
  [[gnu::always_inline]] SIPHON_WIDE void Run(__m512i (&blocks)[kCount]) const {
    const int first = kDecrypts ? 1 : 0;
    __m512i key = FourTimes(Key(first));
#pragma GCC unroll 8
    for (__m512i& four : blocks) four ^= key;
    for (int round = 1; round < rounds_; ++round) {
      key = FourTimes(Key(first + round));
#pragma GCC unroll 8
      for (__m512i& four : blocks)
        four = kDecrypts ? _mm512_aesdec_epi128(four, key) : _mm512_aesenc_epi128(four, key);
    }
    key = FourTimes(Key(kDecrypts ? 0 : rounds_));
#pragma GCC unroll 8
    for (__m512i& four : blocks)
      four = kDecrypts ? _mm512_aesdeclast_epi128(four, key) : _mm512_aesenclast_epi128(four, key);
  }
  SIPHON_AVX2 __m128i Run(__m128i block) const {
    __m128i blocks[] = {block};
    Run(blocks);
    return blocks[0];
  }

 private:
  SIPHON_AVX2 __m128i Key(int index) const { return SwapBytesOfWords(Load16(keys_ + 4 * index)); }
  const uint32_t* keys_ = nullptr;
  int rounds_ = 0;
};

// Output that overtakes its input is left to the Java code, whose order of accesses then shows.
// `lead` is how far the input must stay ahead.
bool CanStream(Bytes source, int32_t from, int32_t size, Bytes target, int32_t to, int lead = 0) {
  return source.Covers(from, size) && target.Covers(to, size) &&
         (source.reference != target.reference || to <= from - lead || to >= from + size);
}

template <bool kDecrypts>
SIPHON_AVX2 uint64_t OneBlock(NarrowRef cipher, Bytes source, int32_t from, Bytes target,
                              int32_t to) {
  const Aes<kDecrypts> aes(cipher);
  if (!aes.is_ready() || !source.Covers(from, kBlock) || !target.Covers(to, kBlock))
    return kRoutineDeclined;
  Store16(target.data() + to, aes.Run(Load16(source.data() + from)));
  return 0;
}

SIPHON_WIDE inline __m512i ReverseBytesOfEach(__m512i blocks) {
  return _mm512_shuffle_epi8(blocks,
                             FourTimes(_mm_set_epi64x(0x0001020304050607, 0x08090a0b0c0d0e0f)));
}

// The wide functions take a multiple of kWideBytes.
template <bool kDecrypts>
SIPHON_WIDE void RunBlocksWidely(const Aes<kDecrypts>& aes, const uint8_t* in, size_t size,
                                 uint8_t* out) {
  for (size_t at = 0; at < size; at += kWideBytes) {
    __m512i blocks[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) blocks[i] = Load64(in + at + 64 * i);
    aes.Run(blocks);
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) Store64(out + at + 64 * i, blocks[i]);
  }
}

template <bool kDecrypts>
SIPHON_AVX2 uint64_t CodeBook(NarrowRef mode, Bytes source, int32_t from, int32_t size,
                              Bytes target, int32_t to) {
  const Aes<kDecrypts> aes(cipher_field.In<HeapSlot>(mode).Load());
  if (!aes.is_ready() || size % kBlock != 0 || !CanStream(source, from, size, target, to)) {
    return kRoutineDeclined;
  }
  const uint8_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
  int32_t at = has_wide_codes ? size - size % kWideBytes : 0;
  if (at != 0) RunBlocksWidely(aes, in, at, out);
  for (; size - at >= kLanes * kBlock; at += kLanes * kBlock) {
    __m128i blocks[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes; ++i) blocks[i] = Load16(in + at + i * kBlock);
    aes.Run(blocks);
#pragma GCC unroll 8
    for (int i = 0; i < kLanes; ++i) Store16(out + at + i * kBlock, blocks[i]);
  }
  for (; at < size; at += kBlock) Store16(out + at, aes.Run(Load16(in + at)));
  return size;
}

// The lower half of the counter does not overflow.
SIPHON_WIDE void CountWidely(const Aes<false>& aes, __m128i counter, const uint8_t* in, size_t size,
                             uint8_t* out) {
  __m512i counters = _mm512_add_epi64(FourTimes(counter), _mm512_set_epi64(0, 3, 0, 2, 0, 1, 0, 0));
  for (size_t at = 0; at < size; at += kWideBytes) {
    __m512i blocks[kLanes];
#pragma GCC unroll 8
    for (__m512i& four : blocks) {
      four = ReverseBytesOfEach(counters);
      counters = _mm512_add_epi64(counters, FourTimes(_mm_set_epi64x(0, 4)));
    }
    aes.Run(blocks);
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i)
      Store64(out + at + 64 * i, blocks[i] ^ Load64(in + at + 64 * i));
  }
}

SIPHON_AVX2 uint64_t CounterMode(NarrowRef mode, Bytes source, int32_t from, int32_t size,
                                 Bytes target, int32_t to) {
  const Aes<false> aes(cipher_field.In<HeapSlot>(mode).Load());
  int32_t used = used_field.In<int32_t>(mode);
  if (!aes.is_ready() || !CanStream(source, from, size, target, to)) return kRoutineDeclined;
  uint8_t* saved_counter = counter_field.In<Bytes>(mode).data();
  uint8_t* key_stream = key_stream_field.In<Bytes>(mode).data();
  const uint8_t* in = source.data() + from;
  const uint8_t* end = in + size;
  uint8_t* out = target.data() + to;
  while (in < end && used < kBlock) *out++ = *in++ ^ key_stream[used++];

  uint64_t high = __builtin_bswap64(LoadUnaligned<uint64_t>(saved_counter));
  uint64_t low = __builtin_bswap64(LoadUnaligned<uint64_t>(saved_counter + 8));
  if (const size_t wide = AlignDown(end - in, kWideBytes);
      has_wide_codes && low + wide / kBlock > low) {
    CountWidely(aes, _mm_set_epi64x(high, low), in, wide, out);
    in += wide;
    out += wide;
    low += wide / kBlock;
  }
  for (; end - in >= kLanes * kBlock && low + kLanes > low; low += kLanes) {
    const __m128i counter = _mm_set_epi64x(high, low);
    __m128i blocks[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes; ++i)
      blocks[i] = ReverseBytes(_mm_add_epi64(counter, _mm_set_epi64x(0, i)));
    aes.Run(blocks);
#pragma GCC unroll 8
    for (int i = 0; i < kLanes; ++i, in += kBlock, out += kBlock)
      Store16(out, blocks[i] ^ Load16(in));
  }
  while (in < end) {
    const __m128i block = aes.Run(ReverseBytes(_mm_set_epi64x(high, low)));
    if (++low == 0) ++high;
    if (end - in >= kBlock) {
      Store16(out, block ^ Load16(in));
      in += kBlock;
      out += kBlock;
    } else {
      Store16(key_stream, block);
      for (used = 0; in < end;) *out++ = *in++ ^ key_stream[used++];
    }
  }
  Store16(saved_counter, ReverseBytes(_mm_set_epi64x(high, low)));
  used_field.In<int32_t>(mode) = used;
  return size;
}

// Each block waits for the one before, so this is the slowest routine and takes the least.
SIPHON_AVX2 uint64_t EncryptChain(NarrowRef mode, Bytes source, int32_t from, int32_t size,
                                  Bytes target, int32_t to) {
  const Aes<false> aes(cipher_field.In<HeapSlot>(mode).Load());
  if (!aes.is_ready() || size % kBlock != 0 || Int(size) > kMaxBytes / 4 ||
      !CanStream(source, from, size, target, to)) {
    return kRoutineDeclined;
  }
  uint8_t* saved = chain_field.In<Bytes>(mode).data();
  __m128i chain = Load16(saved);
  for (int32_t at = 0; at < size; at += kBlock) {
    chain = aes.Run(chain ^ Load16(source.data() + from + at));
    Store16(target.data() + to + at, chain);
  }
  Store16(saved, chain);
  return size;
}

template <int kCount>
[[gnu::always_inline]] SIPHON_AVX2 inline void DecryptLinks(const Aes<true>& aes, __m128i& chain,
                                                            const uint8_t* in, uint8_t* out) {
  __m128i blocks[kCount];
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) blocks[i] = Load16(in + i * kBlock);
  aes.Run(blocks);
#pragma GCC unroll 8
  for (int i = 0; i < kCount; ++i) {
    Store16(out + i * kBlock, blocks[i] ^ std::exchange(chain, Load16(in + i * kBlock)));
  }
}

// Gives the last block of the input.
SIPHON_WIDE __m128i DecryptChainWidely(const Aes<true>& aes, __m128i chain, const uint8_t* in,
                                       size_t size, uint8_t* out) {
  __m512i earlier = FourTimes(chain);
  for (size_t at = 0; at < size; at += kWideBytes) {
    __m512i blocks[kLanes];
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) blocks[i] = Load64(in + at + 64 * i);
    aes.Run(blocks);
#pragma GCC unroll 8
    for (size_t i = 0; i < kLanes; ++i) {
      const __m512i four = Load64(in + at + 64 * i);
      Store64(out + at + 64 * i, blocks[i] ^ _mm512_maskz_alignr_epi64(0xff, four, earlier, 6));
      earlier = four;
    }
  }
  return Quarter<3>(earlier);
}

SIPHON_AVX2 uint64_t DecryptChain(NarrowRef mode, Bytes source, int32_t from, int32_t size,
                                  Bytes target, int32_t to) {
  const Aes<true> aes(cipher_field.In<HeapSlot>(mode).Load());
  // The Java code reads each block of input again after it has written the output.
  if (!aes.is_ready() || size % kBlock != 0 || !CanStream(source, from, size, target, to, kBlock)) {
    return kRoutineDeclined;
  }
  uint8_t* saved = chain_field.In<Bytes>(mode).data();
  const uint8_t* in = source.data() + from;
  uint8_t* out = target.data() + to;
  __m128i chain = Load16(saved);
  int32_t at = has_wide_codes ? size - size % kWideBytes : 0;
  if (at != 0) chain = DecryptChainWidely(aes, chain, in, at, out);
  for (; size - at >= kLanes * kBlock; at += kLanes * kBlock)
    DecryptLinks<kLanes>(aes, chain, in + at, out + at);
  for (; at < size; at += kBlock) DecryptLinks<1>(aes, chain, in + at, out + at);
  Store16(saved, chain);
  return size;
}

// With its bytes reversed, GHASH is POLYVAL under the key times x (RFC 8452, appendix A). This is
// a sum of products in that field, reduced once at the end.
struct Products {
  static constexpr auto kModulusTop = static_cast<int64_t>(0xc200'0000'0000'0000);
  __m128i low{}, middle{}, high{};

  SIPHON_AVX2 Products& Add(__m128i a, __m128i b) {
    low ^= _mm_clmulepi64_si128(a, b, 0x00);
    middle ^= _mm_clmulepi64_si128(a, b, 0x01) ^ _mm_clmulepi64_si128(a, b, 0x10);
    high ^= _mm_clmulepi64_si128(a, b, 0x11);
    return *this;
  }
  SIPHON_AVX2 static __m128i OverXTo64(__m128i value) {
    return _mm_shuffle_epi32(value, 0x4e) ^
           _mm_clmulepi64_si128(value, _mm_set_epi64x(0, kModulusTop), 0x00);
  }
  SIPHON_AVX2 __m128i Reduce() const { return high ^ OverXTo64(middle ^ OverXTo64(low)); }
};

// Four such sums side by side.
struct WideProducts {
  __m512i low{}, middle{}, high{};

  SIPHON_WIDE WideProducts& Add(__m512i a, __m512i b) {
    low ^= _mm512_clmulepi64_epi128(a, b, 0x00);
    middle ^= _mm512_clmulepi64_epi128(a, b, 0x01) ^ _mm512_clmulepi64_epi128(a, b, 0x10);
    high ^= _mm512_clmulepi64_epi128(a, b, 0x11);
    return *this;
  }
  SIPHON_WIDE static __m512i OverXTo64(__m512i value) {
    return _mm512_maskz_shuffle_epi32(0xffff, value, _MM_PERM_BADC) ^
           _mm512_clmulepi64_epi128(value, _mm512_set1_epi64(Products::kModulusTop), 0x00);
  }
  SIPHON_WIDE __m512i Reduce() const { return high ^ OverXTo64(middle ^ OverXTo64(low)); }
};

// `powers` are the first four of the key.
SIPHON_WIDE __m128i HashWidely(__m128i hash, const __m128i* powers, const uint8_t* in,
                               size_t size) {
  const __m128i descending[] = {powers[3], powers[2], powers[1], powers[0]};
  __m512i factors[kLanes];  // Ever higher powers, for ever earlier blocks.
  factors[0] = Load64(descending);
#pragma GCC unroll 8
  for (int i = 1; i < kLanes; ++i) {
    const __m512i highest = FourTimes(Quarter<0>(factors[(i - 1) / 2]));
    factors[i] = WideProducts().Add(factors[i / 2], highest).Reduce();
  }
  for (const uint8_t* end = in + size; in < end; in += kWideBytes) {
    WideProducts sum;
#pragma GCC unroll 8
    for (size_t i = 1; i < kLanes; ++i)
      sum.Add(ReverseBytesOfEach(Load64(in + 64 * i)), factors[kLanes - 1 - i]);
    const __m512i first = ReverseBytesOfEach(Load64(in)) ^ _mm512_maskz_broadcast_i32x4(0xf, hash);
    const __m512i four = sum.Add(first, factors[kLanes - 1]).Reduce();
    hash = Quarter<0>(four) ^ Quarter<1>(four) ^ Quarter<2>(four) ^ Quarter<3>(four);
  }
  return hash;
}

SIPHON_AVX2 uint64_t Ghash(Bytes data, int32_t from, int32_t blocks, Longs state, Longs subkey) {
  if (!data.Covers(from, int64_t{blocks} * kBlock) || !state.Covers(0, 2) || !subkey.Covers(0, 2) ||
      state.reference == subkey.reference) {
    return kRoutineDeclined;
  }
  const uint64_t key_high = subkey.data()[0], key_low = subkey.data()[1];
  const uint64_t overflow = -(key_high >> 63);
  __m128i powers[kLanes];
  powers[0] = _mm_set_epi64x((key_high << 1 | key_low >> 63) ^ (overflow & Products::kModulusTop),
                             key_low << 1 ^ (overflow & 1));
  __m128i hash = _mm_set_epi64x(state.data()[0], state.data()[1]);
  const uint8_t* in = data.data() + from;
  if (blocks >= 2 * kLanes) {
    for (int i = 1; i < kLanes; ++i)
      powers[i] = Products().Add(powers[i / 2], powers[(i - 1) / 2]).Reduce();
    if (const int32_t wide = blocks * kBlock / kWideBytes * kWideBytes;
        has_wide_codes && wide != 0) {
      hash = HashWidely(hash, powers, in, wide);
      in += wide;
      blocks -= wide / kBlock;
    }
    for (; blocks >= kLanes; blocks -= kLanes, in += kLanes * kBlock) {
      Products sum;
#pragma GCC unroll 8
      for (int i = 1; i < kLanes; ++i)
        sum.Add(ReverseBytes(Load16(in + i * kBlock)), powers[kLanes - 1 - i]);
      hash = sum.Add(hash ^ ReverseBytes(Load16(in)), powers[kLanes - 1]).Reduce();
    }
  }
  for (; blocks > 0; --blocks, in += kBlock)
    hash = Products().Add(hash ^ ReverseBytes(Load16(in)), powers[0]).Reduce();
  Store16(state.data(), _mm_shuffle_epi32(hash, 0x4e));
  return 0;
}

}  // namespace

using enum BasicType;
using enum CpuFeature;

SIPHON_ROUTINE(kAesEncrypt, Define<OneBlock<false>>{kByte, kAes});
SIPHON_ROUTINE(kAesDecrypt, Define<OneBlock<true>>{kByte, kAes});
SIPHON_ROUTINE(kEncryptBlocks, Define<CodeBook<false>>{kByte, kAes});
SIPHON_ROUTINE(kDecryptBlocks, Define<CodeBook<true>>{kByte, kAes});
SIPHON_ROUTINE(kCounterMode, Define<CounterMode>{kReference, kAes});
SIPHON_ROUTINE(kEncryptChain, Define<EncryptChain>{kByte, kAes});
SIPHON_ROUTINE(kDecryptChain, Define<DecryptChain>{kByte, kAes});
SIPHON_ROUTINE(kGhash, Define<Ghash>{kLong, kAes});

}  // namespace siphon::routines
