#include <stdexcept>
#include <string>
#include <vector>

#include "simd/kernels.hpp"

namespace fewlabel::simd {

#define FEWLABEL_DECLARE_KERNELS(isa)                                          \
  namespace isa {                                                              \
  extern const RoughsetKernels roughset;                                       \
  extern const NeighborKernels neighbors;                                      \
  extern const ExactKernels exact;                                             \
  extern const AlgebraKernels algebra;                                         \
  extern const TableKernels<float> of_floats;                                  \
  extern const TableKernels<double> of_doubles;                                \
  constexpr Kernels kernels{                                                   \
      #isa, &roughset, &neighbors, &exact, &algebra, &of_floats, &of_doubles}; \
  }

FEWLABEL_DECLARE_KERNELS(baseline)
#ifdef FEWLABEL_X86
FEWLABEL_DECLARE_KERNELS(avx2)
FEWLABEL_DECLARE_KERNELS(avx512)
#endif

namespace {

std::vector<const Kernels*> detect() {
  std::vector<const Kernels*> found{&baseline::kernels};
#ifdef FEWLABEL_X86
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
    found.push_back(&avx2::kernels);
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl")) {
      found.push_back(&avx512::kernels);
    }
  }
#endif
  return found;
}

const std::vector<const Kernels*>& supported() {
  static const std::vector<const Kernels*> found = detect();
  return found;
}

}  // namespace

const char* const* supported_instruction_sets() {
  static const std::vector<const char*> names = [] {
    std::vector<const char*> all;
    for (const Kernels* kernels : supported()) all.push_back(kernels->name);
    all.push_back(nullptr);
    return all;
  }();
  return names.data();
}

const Kernels& select_kernels(const char* name) {
  const std::string wanted = name;
  if (wanted.empty()) return *supported().back();
  std::string choices;
  for (const Kernels* kernels : supported()) {
    if (wanted == kernels->name) return *kernels;
    choices += std::string(choices.empty() ? "" : ", ") + kernels->name;
  }
  throw std::invalid_argument(
      "FEWLABEL_SIMD is '" + wanted +
      "', which this processor does not run. Unset it, or use one of: " + choices + ".");
}

}  // namespace fewlabel::simd
