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

// The variances of kCount values or vectors from column `first`, with all sums in registers.
template <class Values, int kCount>
void variances(const double* const* rows, Size row_count, Size first, double* out) {
  const auto at = [&](Size row, int v) {
    return load<Values>(rows[row] + first + v * (sizeof(Values) / sizeof(double)));
  };
  // Offsets from the first row, so that equal values have a spread of exactly zero.
  Values origin[kCount], mean[kCount] = {}, squares[kCount] = {};
  for (int v = 0; v < kCount; ++v) origin[v] = at(0, v);
  for (Size row = 0; row < row_count; ++row) {
    for (int v = 0; v < kCount; ++v) mean[v] += at(row, v) - origin[v];
  }
  for (int v = 0; v < kCount; ++v) mean[v] /= static_cast<double>(row_count);
  for (Size row = 0; row < row_count; ++row) {
    for (int v = 0; v < kCount; ++v) {
      const Values deviation = at(row, v) - origin[v] - mean[v];
      squares[v] += deviation * deviation;
    }
  }
  for (int v = 0; v < kCount; ++v) {
    store(out + first + v * (sizeof(Values) / sizeof(double)),
          squares[v] / static_cast<double>(row_count - 1));
  }
}

void spread(const double* const* rows, Size row_count, Size count, double* out) {
  Size at = 0;
  for (; at + 4 * kDoubles <= count; at += 4 * kDoubles)
    variances<Doubles, 4>(rows, row_count, at, out);
  for (; at + kDoubles <= count; at += kDoubles) variances<Doubles, 1>(rows, row_count, at, out);
  for (; at < count; ++at) variances<double, 1>(rows, row_count, at, out);
  for (at = 0; at < count; ++at) out[at] = __builtin_sqrt(out[at]);
}

void moments(const double* const* rows, Size row_count, Size first, Size count, const double* low,
             const double* factor, double* __restrict mean, double* __restrict squares) {
  // Offsets from one of the values keep a single pass accurate, and equal values exact.
  const double* origin = rows[0] + first;
  for (Size a = 0; a < count; ++a) mean[a] = squares[a] = 0;
  for (Size row = 1; row < row_count; ++row) {
    const double* values = rows[row] + first;
    for (Size a = 0; a < count; ++a) {
      const double offset = (values[a] - origin[a]) * factor[a];
      mean[a] += offset;
      squares[a] += offset * offset;
    }
  }
  for (Size a = 0; a < count; ++a) {
    const double shift = mean[a] / static_cast<double>(row_count);
    squares[a] = greater(0.0, squares[a] - shift * mean[a]);
    mean[a] = (origin[a] - low[a]) * factor[a] + shift;
  }
}

// Columns go in the lanes, and each is summed on its own, so the vector width changes no result.
constexpr int kLanes = kDoubles < kColumnStep ? kDoubles : kColumnStep;
using Columns = double __attribute__((vector_size(8 * kLanes)));
constexpr Size kWidestPass = kBytes == 16 ? 12 : kBytes == 32 ? 28 : 32;  // Limited by registers.

template <Apply kMode, int kWidth>
void apply_columns(Size wanted, const LaplacianRows matrix, Size begin, Size end, const double* x,
                   const double* b, double* out) {
  if constexpr (kWidth > kColumnStep) {
    if (wanted < kWidth) {
      return apply_columns<kMode, kWidth - kColumnStep>(wanted, matrix, begin, end, x, b, out);
    }
  }
  constexpr int kVectors = kWidth / kLanes;
  const Size width = matrix.width, last_edge = matrix.starts[end] - 1;
  // The processor cannot look past the end of a row by itself, since it fails to predict where.
  const auto fetch_ahead = [&](Size at, const double* of) __attribute__((always_inline)) {
    if (!matrix.is_large) return;
    constexpr Size kAhead = 24;
    const Size later = kMode == Apply::kSweepBack ? greater<Size>(at - 2 * kAhead, 0)
                                                  : lesser(at + kAhead, last_edge);
    for (int line = 0; line < kWidth; line += 8)
      __builtin_prefetch(of + matrix.targets[later] * width + line);
  };
  for (Size turn = begin; turn < end; ++turn) {
    const Size row = kMode == Apply::kSweepBack ? begin + end - 1 - turn : turn;
    const Size first = matrix.starts[row], last = matrix.starts[row + 1];
    const auto own = [&](const double* of, int v) {
      return load<Columns>(of + row * width + v * kLanes);
    };
    Columns sums[kVectors];
    const auto each = [&](const auto& visit) __attribute__((always_inline)) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) visit(v);
    };
    const auto add_edges = [&](Size from, Size to,
                               const double* of) __attribute__((always_inline)) {
      for (Size at = from; at < to; ++at) {
        const double *other = of + matrix.targets[at] * width, weight = matrix.weights[at];
        if constexpr (kMode != Apply::kSweepForward && kWidth <= 16) fetch_ahead(at, x);
        each([&](int v) { sums[v] += weight * load<Columns>(other + v * kLanes); });
      }
    };
    if constexpr (kMode == Apply::kProduct || kMode == Apply::kResidual) {
      Columns held[kVectors];
      each([&](int v) { sums[v] = matrix.ground[row] * (held[v] = own(x, v)); });
      // Differences, since d x - W x would lose the small flows between nearly equal scores.
      for (Size at = first; at < last; ++at) {
        const double *other = x + matrix.targets[at] * width, weight = matrix.weights[at];
        if constexpr (kWidth <= 16) fetch_ahead(at, x);
        each([&](int v) { sums[v] += weight * (held[v] - load<Columns>(other + v * kLanes)); });
      }
      if constexpr (kMode == Apply::kResidual) each([&](int v) { sums[v] = own(b, v) - sums[v]; });
    } else {
      const RowSplit split = matrix.splits[row];
      if constexpr (kMode == Apply::kSweepForward) {
        each([&](int v) { sums[v] = own(b, v); });
        add_edges(first, first + split.earlier, out);
      } else if constexpr (kMode == Apply::kLeftBySweep) {
        each([&](int v) { sums[v] = split.surplus * own(x, v); });
        add_edges(first + split.earlier, last, x);
      } else {
        each([&](int v) { sums[v] = own(b, v) + split.surplus * own(x, v); });
        add_edges(first, last - split.later, x);
        add_edges(last - split.later, last, out);
      }
      if constexpr (kMode != Apply::kLeftBySweep) each([&](int v) { sums[v] *= split.step; });
    }
    each([&](int v) { store(out + row * width + v * kLanes, sums[v]); });
  }
}

void apply_laplacian(Apply mode, const LaplacianRows& matrix, Size begin, Size end, const double* x,
                     const double* b, double* out) {
  const auto apply = mode == Apply::kProduct    ? apply_columns<Apply::kProduct, kWidestPass>
                     : mode == Apply::kResidual ? apply_columns<Apply::kResidual, kWidestPass>
                     : mode == Apply::kSweepForward
                         ? apply_columns<Apply::kSweepForward, kWidestPass>
                     : mode == Apply::kLeftBySweep ? apply_columns<Apply::kLeftBySweep, kWidestPass>
                                                   : apply_columns<Apply::kSweepBack, kWidestPass>;
  for (Size first = 0; first < matrix.width; first += kWidestPass) {
    apply(matrix.width - first, matrix, begin, end, x ? x + first : x, b ? b + first : b,
          out + first);
  }
}

double column_products(const double* a, const double* b, Size rows, Size width, double* sums) {
  for (Size first = 0; first < width; ++first) sums[first] = 0;
  Columns most = {};
  // A few rows at a time, so that memory is read in order while the sums stay in registers.
  for (Size top = 0; top < rows; top += 8) {
    for (Size first = 0; first < width; first += kLanes) {
      Columns sum = load<Columns>(sums + first), largest = {};
      for (Size at = top * width + first; at < lesser(rows, top + 8) * width; at += width) {
        const auto value = load<Columns>(b + at);
        sum += load<Columns>(a + at) * value;
        largest = greater(largest, greater(value, -value));
      }
      store(sums + first, sum);
      most = greater(most, largest);
    }
  }
  double largest = 0;
  for (int lane = 0; lane < kLanes; ++lane) largest = greater(largest, most[lane]);
  return largest;
}

void combine_columns(const double* a, const double* factors, const double* b, Size rows, Size width,
                     double* out) {
  for (Size top = 0; top < rows * width; top += width) {
    for (Size first = 0; first < width; first += kLanes) {
      const Size at = top + first;
      store(out + at,
            load<Columns>(a + at) + load<Columns>(factors + first) * load<Columns>(b + at));
    }
  }
}

// Several columns share each load of the block, which seldom fits the first-level cache.
template <int kColumns>
void correlate(Size count, const double* block, const double* columns, Size rows, double* sums) {
  if constexpr (kColumns > 1) {
    if (count < kColumns) return correlate<kColumns - 1>(count, block, columns, rows, sums);
  }
  constexpr int kVectors = kBytes == 64 || kColumns < 3 ? 4 : 2;  // Limited by registers.
  for (int first = 0; first < kBlock; first += kVectors * kDoubles) {
    Doubles products[kColumns][kVectors] = {};
    for (Size row = 0; row < rows; ++row) {
      for (int v = 0; v < kVectors; ++v) {
        const auto values = load<Doubles>(block + row * kBlock + first + v * kDoubles);
        for (int c = 0; c < kColumns; ++c) products[c][v] += columns[c * rows + row] * values;
      }
    }
    for (int v = 0; v < kVectors; ++v) {
      auto sum = load<Doubles>(sums + first + v * kDoubles);
      for (int c = 0; c < kColumns; ++c) sum += greater(products[c][v], -products[c][v]);
      store(sums + first + v * kDoubles, sum);
    }
  }
}

void add_correlations(const double* block, const double* columns, Size count, Size rows,
                      double* sums) {
  correlate<kCorrelated>(count, block, columns, rows, sums);
}

double dot(const double* a, const double* b, Size count) {
  EightSums sums;
  Size at = 0;
  while (at + 8 <= count) {
    for (Doubles& part : sums.parts) {
      part += load<Doubles>(a + at) * load<Doubles>(b + at);
      at += kDoubles;
    }
  }
  double total = sums.total();
  for (; at < count; ++at) total += a[at] * b[at];
  return total;
}

void add_multiple(double* __restrict y, double factor, const double* x, Size count) {
  for (Size at = 0; at < count; ++at) y[at] += factor * x[at];
}

}  // namespace

namespace FEWLABEL_ISA {
extern const ExactKernels exact{
    squared_distance, spread,           moments, apply_laplacian, column_products,
    combine_columns,  add_correlations, dot,     add_multiple};
}

}  // namespace fewlabel::simd
