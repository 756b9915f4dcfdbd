// exp and log1p of whole vectors, to within a few last digits. For kernel sources only.
//
// The C library's take one value at a time, and their rounding depends on the processor.
#pragma once

#include "simd/vector.hpp"

namespace fewlabel::simd {
namespace {

using Bits = std::uint64_t __attribute__((vector_size(kBytes)));

constexpr double kInfinity = __builtin_inf();
// ln 2 in two parts. The first is short, so its product with an exponent is exact.
constexpr double kLn2Head = 0x1.62e42feep-1, kLn2Tail = 0x1.a39ef35793c76p-33;
// Adding this rounds to a whole number, and leaves that number in the lowest bits.
constexpr double kRounder = 0x1.8p52;

inline Doubles every_lane(double value) { return value - Doubles{}; }
inline Bits bits_of(Doubles values) { return load<Bits>(&values); }
inline Doubles from_bits(Bits bits) { return load<Doubles>(&bits); }

// Gives 0 below -600, since products with anything smaller could be subnormal, and so slow.
inline Doubles exp_of(Doubles x) {
  const Doubles rounded = x * 0x1.71547652b82fep0 + kRounder, k = rounded - kRounder;
  const Doubles r = (x - k * kLn2Head) - k * kLn2Tail, r2 = r * r, r4 = r2 * r2;
  // Taylor's series, in pieces that do not wait for each other.
  const Doubles low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
  const Doubles middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
  const Doubles high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600);
  const Doubles near_one = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
  const Doubles result = near_one * from_bits((bits_of(rounded) + 1023) << 52);
  return x < -600 ? Doubles{} : x > 709 ? every_lane(kInfinity) : result;
}

// For y >= 0, infinity and NaN.
inline Doubles log1p_of(Doubles y) {
  const Doubles sum = 1 + y, lost = y - (sum - 1);
  // sum = 2^k m, with m between the roots of a half and of two.
  constexpr std::uint64_t kOne = std::uint64_t{1023} << 52, kRootOfHalf = 0x3fe6a09e667f3bcd;
  const Bits exponent = (bits_of(sum) - kRootOfHalf) >> 52;
  const Doubles k = from_bits(bits_of(every_lane(kRounder)) + exponent) - kRounder;
  const Doubles regained = k < 54 ? lost * from_bits(kOne - (exponent << 52)) : Doubles{};
  const Doubles f = (from_bits(bits_of(sum) - (exponent << 52)) - 1) + regained;
  // log m = 2 atanh s.
  const Doubles s = f / (2 + f), s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
  const Doubles low = (2.0 / 3 + s2 * (2.0 / 5)) + s4 * (2.0 / 7 + s2 * (2.0 / 9));
  const Doubles high = (2.0 / 11 + s2 * (2.0 / 13)) + s4 * (2.0 / 15 + s2 * (2.0 / 17));
  const Doubles rest = s2 * (low + s8 * (high + s8 * (2.0 / 19)));
  const Doubles result = k * kLn2Head + ((f - s * (f - rest)) + k * kLn2Tail);
  return y < kInfinity ? result : y;
}

// out[at] = map(values[at]), for any count. `out` may be `values`.
template <class T, class Map>
inline void map_values(const T* values, Size count, T* out, const Map& map) {
  typedef T Stored __attribute__((vector_size(kDoubles * sizeof(T))));
  // Each function is one long chain of steps, so several vectors must be under way at once.
  constexpr int kVectors = 3, kStep = kVectors * kDoubles;
  const auto apply = [&](const T* from, T* to) {
    Stored stored[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      __builtin_memcpy(&stored[v], from + v * kDoubles, sizeof(Stored));
      stored[v] = __builtin_convertvector(map(__builtin_convertvector(stored[v], Doubles)), Stored);
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v)
      __builtin_memcpy(to + v * kDoubles, &stored[v], sizeof(Stored));
  };
  T last[kStep] = {};
  for (Size at = 0; at < count; at += kStep) {
    const Size left = count - at;
    const bool is_whole = left >= kStep;
    for (Size lane = 0; !is_whole && lane < left; ++lane) last[lane] = values[at + lane];
    apply(is_whole ? values + at : last, is_whole ? out + at : last);
    for (Size lane = 0; !is_whole && lane < left; ++lane) out[at + lane] = last[lane];
  }
}

}  // namespace
}  // namespace fewlabel::simd
