// What generated code and routines may use beyond plain x86-64, as far as -XX:UseAVX allows.
#pragma once

#include <cstdint>

namespace siphon {

enum class CpuFeature : uint8_t {
  kPlain,
  kAvx2,         // With BMI1, BMI2, FMA, F16C, LZCNT and POPCNT. The others imply it.
  kAvx512,       // F, BW, DQ and VL.
  kWideVectors,  // The same, on a processor that keeps its speed while it uses all 512 bits.
  kAes,          // With PCLMULQDQ.
  kSha,
  kAdx,
  kWideCodes,  // Wide vectors with VBMI, VAES and VPCLMULQDQ.
  kCount,
};

bool CpuHas(CpuFeature feature);

}  // namespace siphon
