// Float64 sums over rows that give the same bits on every instruction set.
#include "simd/vector.hpp"

namespace fewlabel::simd {
namespace {

double squared_distance(const double* a, const double* b, Size count, double scale) {
  EightSums sums;
  Size at = 0;
  while (at + 8 <= count) {
    for (Doubles& part : sums.parts) {
      const Doubles gap = (load<Doubles>(a + at) - load<Doubles>(b + at)) * scale;
      part += gap * gap;
      at += kDoubles;
    }
  }
  double total = sums.total();
  for (; at < count; ++at) {
    const double gap = (a[at] - b[at]) * scale;
    total += gap * gap;
  }
  return total;
}

void spread(const double* const* rows, Size row_count, Size count, double* __restrict out) {
  constexpr Size kColumns = 128;
  for (Size first = 0; first < count; first += kColumns) {
    const Size width = lesser(kColumns, count - first);
    // Offsets from the first row, so that equal values have a spread of exactly zero.
    const double* origin = rows[0] + first;
    double mean[kColumns] = {}, squares[kColumns] = {};
    for (Size row = 0; row < row_count; ++row) {
      for (Size a = 0; a < width; ++a) mean[a] += rows[row][first + a] - origin[a];
    }
    for (Size a = 0; a < width; ++a) mean[a] /= static_cast<double>(row_count);
    for (Size row = 0; row < row_count; ++row) {
      for (Size a = 0; a < width; ++a) {
        const double deviation = rows[row][first + a] - origin[a] - mean[a];
        squares[a] += deviation * deviation;
      }
    }
    for (Size a = 0; a < width; ++a) {
      out[first + a] = __builtin_sqrt(squares[a] / static_cast<double>(row_count - 1));
    }
  }
}

}  // namespace

namespace FEWLABEL_ISA {
extern const ExactKernels exact{squared_distance, spread};
}

}  // namespace fewlabel::simd
