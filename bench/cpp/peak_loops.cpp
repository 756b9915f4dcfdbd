// The fastest loops that the building machine can run. Like the kernels, they use no templates of
// the standard library, whose copies for this machine could reach other files.
#include "peak_loops.hpp"

#include "simd/vector.hpp"

namespace fewlabel::bench {

using simd::Doubles;
using simd::kDoubles;

constexpr int kChains = 12;  // Enough to hide the latency, and few enough for 16 registers.

double multiply_and_add(std::ptrdiff_t lanes, double factor) {
  Doubles sums[kChains];
  for (int chain = 0; chain < kChains; ++chain) sums[chain] = chain - Doubles{};
  for (; lanes > 0; lanes -= kChains * kDoubles) {
#pragma GCC unroll 12
    for (Doubles& sum : sums) sum = sum * factor + factor;
  }
  for (int chain = 1; chain < kChains; ++chain) sums[0] += sums[chain];
  return sums[0][0];
}

double read_all(const double* values, std::ptrdiff_t count) {
  constexpr int kStreams = 4;  // One alone does not keep enough reads in flight.
  Doubles sums[kStreams] = {};
  for (std::ptrdiff_t at = 0; at < count / kStreams; at += kDoubles) {
    for (int stream = 0; stream < kStreams; ++stream) {
      sums[stream] += simd::load<Doubles>(values + stream * (count / kStreams) + at);
    }
  }
  return (sums[0] + sums[1] + sums[2] + sums[3])[0];
}

}  // namespace fewlabel::bench
