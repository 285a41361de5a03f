#include "codegen/x64/cpu.h"

// The C library has asked already, and CPUID is slow under a hypervisor. Its header is C.
#ifndef _Bool
#define _Bool bool
#endif
#include <sys/platform/x86.h>

#include "base/flags.h"
#include "codegen/processor_features.h"

namespace siphon {

bool CpuHas(CpuFeature feature) {
  if (feature == CpuFeature::kPlain) return true;
  if (flags.use_avx < 2 || !CPU_FEATURE_ACTIVE(AVX2) || !CPU_FEATURE_ACTIVE(BMI1) ||
      !CPU_FEATURE_ACTIVE(BMI2) || !CPU_FEATURE_ACTIVE(FMA) || !CPU_FEATURE_ACTIVE(LZCNT) ||
      !CPU_FEATURE_ACTIVE(POPCNT) || !CPU_FEATURE_ACTIVE(F16C)) {
    return false;
  }
  switch (feature) {
    case CpuFeature::kAvx512:
      return flags.use_avx >= 3 && CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
             CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL);
    case CpuFeature::kWideVectors:  // Those that slow down all came before VBMI2.
      return CpuHas(CpuFeature::kAvx512) && CPU_FEATURE_ACTIVE(AVX512_VBMI2) &&
             CPU_FEATURE_ACTIVE(AVX512_VBMI) && CPU_FEATURE_ACTIVE(AVX512CD) &&
             CPU_FEATURE_ACTIVE(AVX512_BITALG) && CPU_FEATURE_ACTIVE(AVX512_VPOPCNTDQ);
    case CpuFeature::kAes:
      return CPU_FEATURE_ACTIVE(AES) && CPU_FEATURE_ACTIVE(PCLMULQDQ);
    case CpuFeature::kSha:
      return CPU_FEATURE_ACTIVE(SHA);
    case CpuFeature::kAdx:
      return CPU_FEATURE_ACTIVE(ADX);
    case CpuFeature::kWideCodes:
      return CpuHas(CpuFeature::kWideVectors) && CPU_FEATURE_ACTIVE(AVX512_VBMI) &&
             CPU_FEATURE_ACTIVE(VAES) && CPU_FEATURE_ACTIVE(VPCLMULQDQ);
    default:
      return true;
  }
}

int PreferredVectorBytes() {
  return CpuHas(CpuFeature::kWideVectors) ? 64 : CpuHas(CpuFeature::kAvx2) ? 32 : 0;
}

const char* PreferredVectorExtensions() {
  if (CpuHas(CpuFeature::kWideVectors)) return "avx, avx2, avx512f, avx512dq";
  return CpuHas(CpuFeature::kAvx2) ? "avx, avx2" : "";
}

std::string ProcessorFeatures() {
  std::string features;
  for (int feature = 0; feature < static_cast<int>(CpuFeature::kCount); ++feature) {
    features += CpuHas(static_cast<CpuFeature>(feature)) ? 'y' : 'n';
  }
  return features;
}

}  // namespace siphon
