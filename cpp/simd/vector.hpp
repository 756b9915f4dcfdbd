// Vector types at the width of the instruction set being compiled. For kernel sources only.
//
// Everything is in an unnamed namespace, so that the linker cannot merge it across sets.
#pragma once

#include <cstdint>

#ifdef __SSE2__
#include <immintrin.h>
#endif

#include "simd/kernels.hpp"

namespace fewlabel::simd {
namespace {

#if defined(__AVX512F__)
constexpr int kBytes = 64;
#elif defined(__AVX2__)
constexpr int kBytes = 32;
#else
constexpr int kBytes = 16;
#endif

using Shorts = std::int16_t __attribute__((vector_size(kBytes)));
using Words = std::uint32_t __attribute__((vector_size(kBytes)));
using Longs = std::int64_t __attribute__((vector_size(kBytes)));
using Floats = float __attribute__((vector_size(kBytes)));
using Doubles = double __attribute__((vector_size(kBytes)));

constexpr int kShorts = kBytes / 2;
constexpr int kFloats = kBytes / 4;
constexpr int kDoubles = kBytes / 8;

template <class Vector>
inline Vector load(const void* from) {
  Vector value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class Vector>
inline void store(void* to, Vector value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class Vector>
inline Vector lesser(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
inline Vector greater(Vector a, Vector b) {
  return a > b ? a : b;
}

// One bit for each lane where a <= b. The vector extensions have no word for this.
inline std::uint32_t lanes_at_most(Floats a, Floats b) {
#if defined(__AVX512F__)
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_LE_OQ)));
#elif defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_ps(_mm_cmple_ps(a, b)));
#else
  std::uint32_t bits = 0;
  for (int lane = 0; lane < kFloats; ++lane) bits |= std::uint32_t{a[lane] <= b[lane]} << lane;
  return bits;
#endif
}

inline std::uint32_t lanes_at_most(Doubles a, Doubles b) {
#if defined(__AVX512F__)
  return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
#elif defined(__AVX2__)
  return static_cast<std::uint32_t>(_mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ)));
#elif defined(__SSE2__)
  return static_cast<std::uint32_t>(_mm_movemask_pd(_mm_cmple_pd(a, b)));
#else
  return std::uint32_t{a[0] <= b[0]} | std::uint32_t{a[1] <= b[1]} << 1;
#endif
}

// For a mask of doubles. Baseline x86 has no instruction for this.
inline int lanes_set(std::uint32_t lanes) {
  return kDoubles == 2 ? static_cast<int>(lanes - (lanes >> 1)) : __builtin_popcount(lanes);
}

// Packs the chosen lanes of `values` and `tags` to the front of the outputs, and counts them. It
// may write a whole vector, and the tags may be packed in place.
inline int pack_lanes(std::uint32_t chosen, Doubles values, const std::uint32_t* tags,
                      double* values_out, std::uint32_t* tags_out) {
#if defined(__AVX512F__)
  const auto mask = static_cast<__mmask8>(chosen);
  const auto loaded = load<__m256i>(tags);
  store(values_out, _mm512_mask_compress_pd(values, mask, values));
  store(tags_out, _mm256_mask_compress_epi32(loaded, mask, loaded));
  return __builtin_popcount(chosen);
#elif defined(__AVX2__)
  // For each choice of four lanes, a byte for each place: the lane that goes there.
  constexpr static std::uint32_t kOrders[16] = {0,     0,       1,       0x100,    2,     0x200,
                                                0x201, 0x20100, 3,       0x300,    0x301, 0x30100,
                                                0x302, 0x30200, 0x30201, 0x3020100};
  const __m128i order = _mm_cvtsi32_si128(static_cast<int>(kOrders[chosen]));
  const __m256i wide = _mm256_cvtepu8_epi64(order);
  const __m256i halves = 2 * (wide + (wide << 32)) + (std::int64_t{1} << 32);
  store(values_out, _mm256_permutevar8x32_ps(_mm256_castpd_ps(values), halves));
  store(tags_out, _mm_permutevar_ps(load<__m128>(tags), _mm_cvtepu8_epi32(order)));
  return __builtin_popcount(chosen);
#else
  int count = 0;
  for (int lane = 0; lane < kDoubles; ++lane) {
    values_out[count] = values[lane];
    tags_out[count] = tags[lane];
    count += chosen >> lane & 1;
  }
  return count;
#endif
}

// Single loads, which match or beat the gather instructions on most processors.
inline Doubles gather(const double* values, const std::uint32_t* at) {
  Doubles found;
  for (int lane = 0; lane < kDoubles; ++lane) found[lane] = values[at[lane]];
  return found;
}

// Eight running sums whatever the vector width, so that every instruction set rounds alike.
struct EightSums {
  static constexpr int kVectors = 8 / kDoubles;
  Doubles parts[kVectors] = {};

  double total() const {
    double sums[8];
    __builtin_memcpy(sums, parts, sizeof sums);
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
  }
};

}  // namespace
}  // namespace fewlabel::simd
