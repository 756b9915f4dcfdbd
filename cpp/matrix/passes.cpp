#include "matrix/passes.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::matrix {
namespace {

// Four running sums, which the compiler may not make of one.
template <class Term>
double sum_of(Index count, const Term& term) {
  double sums[4] = {};
  Index at = 0;
  for (; at + 4 <= count; at += 4) {
    for (int lane = 0; lane < 4; ++lane) sums[lane] += term(at + lane);
  }
  for (; at < count; ++at) sums[0] += term(at);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// Calls map(row, begin, count) on each row's values in the first columns, and copies its others.
template <class T, class Map>
void map_first_columns(const Context& context, Rows<T> X, Index columns, T* out, const Map& map) {
  require(0 <= columns, "the count of columns must not be negative");
  parallel_each(context, X.rows, 2 * X.values_in_a_row(), [&](Index row) {
    const Index begin = X.start(row), end = X.start(row + 1);
    const Index middle = columns >= X.columns ? end : X.first_from(row, begin, columns);
    map(row, begin, middle - begin);
    std::copy(X.values + middle, X.values + end, out + middle);
  });
}

}  // namespace

template <class T>
void row_sums(const Context& context, Rows<T> X, const double* weights, double* sums) {
  parallel_each(context, X.rows, X.values_in_a_row(), [&](Index row) {
    const Index begin = X.start(row), count = X.start(row + 1) - begin;
    const T* values = X.values + begin;
    const auto sparse_term = [&](Index at) { return values[at] * weights[X.indices[begin + at]]; };
    double total = X.is_sparse()
                       ? sum_of(count, sparse_term)
                       : sum_of(count, [&](Index at) { return values[at] * weights[at]; });
    double lacking = 0;
    if (std::isnan(total)) {
      total = 0;
      X.each(row, [&](Index at, Index column) {
        const bool is_gap = std::isnan(X.values[at]);
        lacking += is_gap ? weights[column] : 0;
        total += is_gap ? 0 : X.values[at] * weights[column];
      });
    }
    sums[row] = total;
    sums[X.rows + row] = lacking;
  });
}

template <class T>
void row_moments(const Context& context, Rows<T> X, const double* profile, bool is_logged,
                 double* sums) {
  parallel_for(context, X.rows, grain_for(X.values_in_a_row() / 4), [&](Index begin, Index end) {
    std::vector<double> picked;
    for (Index row = begin; row < end; ++row) {
      const Index first = X.start(row), count = X.start(row + 1) - first;
      if (X.is_sparse()) {
        picked.resize(count);
        X.each(row, [&](Index at, Index column) { picked[at - first] = profile[column]; });
      }
      double found[5];
      kernels_for<T>(context).row_moments(X.values + first, X.is_sparse() ? picked.data() : profile,
                                          count, is_logged, found);
      for (Index kind = 0; kind < 5; ++kind) sums[kind * X.rows + row] = found[kind];
    }
  });
}

template <class T>
void take_logs(const Context& context, Rows<T> X, const double* factors, Index n_logged, T* out) {
  map_first_columns(context, X, n_logged, out, [&](Index row, Index begin, Index count) {
    kernels_for<T>(context).take_logs(X.values + begin, count, factors[row], out + begin);
  });
}

template <class T>
void undo_logs(const Context& context, Rows<T> X, double log_of_base, Index n_logged, T* out) {
  map_first_columns(context, X, n_logged, out, [&](Index, Index begin, Index count) {
    kernels_for<T>(context).undo_logs(X.values + begin, count, log_of_base, out + begin);
  });
}

template <class T>
void standardise(const Context& context, Rows<T> X, const double* offsets, const double* widths,
                 double limit, T* out) {
  const auto map = [=](double x, Index column) {
    return std::min(std::max((x - offsets[column]) / widths[column], -limit), limit);
  };
  std::vector<double> zeros(X.columns);
  for (Index column = 0; X.is_sparse() && column < X.columns; ++column) {
    zeros[column] = map(0.0, column);
  }
  parallel_each(context, X.rows, 2 * X.values_in_a_row(), [&](Index row) {
    X.each(row, [&](Index at, Index column) {
      out[at] = static_cast<T>(map(X.values[at], column) - zeros[column]);
    });
  });
}

template <class T>
void mid_ranks(const Context& context, Rows<T> X, MatrixView<const double> sorted, T* out) {
  require(sorted.rows == X.columns && sorted.columns > 0,
          "sorted needs values for each column of X");
  using simd::kLaneStep;
  const Index size = sorted.columns;
  const Index stretch = size <= kLaneStep ? 0 : ceil_div(size, kLaneStep * kLaneStep) * kLaneStep;
  const Buffer<double> pivots(X.columns * kLaneStep);
  for (Index column = 0; column < X.columns; ++column) {
    for (Index j = 0; j < kLaneStep; ++j) {
      const Index at = stretch ? (j + 1) * stretch - 1 : j;
      pivots[column * kLaneStep + j] = at < size ? sorted[column][at] : HUGE_VAL;
    }
  }
  std::vector<std::int32_t> columns(X.columns);
  std::iota(columns.begin(), columns.end(), 0);
  std::vector<double> zeros(X.columns);
  const simd::RankTable table{sorted.data, pivots.data(), zeros.data(), size, stretch};
  if (X.is_sparse()) {
    kernels_for<double>(context).mid_ranks(zeros.data(), columns.data(), X.columns, table,
                                           zeros.data());
  }
  const Index grain = std::clamp<Index>(ceil_div(X.rows, 2), 64, X.is_sparse() ? 512 : 128);
  parallel_for(context, X.rows, grain, [&](Index top, Index bottom) {
    X.each_slice(top, bottom, X.is_sparse() ? 192 : 32, [&](Index row, Index begin, Index end) {
      const std::int32_t* own = X.is_sparse() ? X.indices + begin : &columns[begin - X.start(row)];
      kernels_for<T>(context).mid_ranks(X.values + begin, own, end - begin, table, out + begin);
    });
  });
}

template <class T, class Out>
void take_columns(const Context& context, Rows<T> X, const std::int64_t* columns, Index count,
                  Out* out) {
  require(!X.is_sparse(), "X must be dense");
  const auto is_held = [&](Index column) { return 0 <= column && column < X.columns; };
  require(std::all_of(columns, columns + count, is_held), "a column's number is out of range");
  parallel_each(context, X.rows, count, [&](Index row) {
    const T* values = X.values + X.start(row);
    for (Index at = 0; at < count; ++at) out[row * count + at] = values[columns[at]];
  });
}

template <class T>
void count_cells(const Context& context, Rows<T> X, const std::int32_t* places,
                 std::int64_t* starts) {
  starts[0] = 0;
  parallel_each(context, X.rows, X.values_in_a_row(), [&](Index row) {
    Index count = 0;
    X.each(row, [&](Index at, Index a) { count += (X.values[at] != 0) & (places[a] >= 0); });
    starts[row + 1] = count;
  });
  std::partial_sum(starts, starts + X.rows + 1, starts);
}

template <class T, class Out>
void copy_cells(const Context& context, Rows<T> X, const std::int32_t* places,
                const std::int64_t* starts, Out* values, std::int32_t* indices) {
  parallel_each(context, X.rows, X.values_in_a_row(), [&](Index row) {
    // Every cell is written, and one that is not wanted is overwritten: a branch would be slower.
    Index to = starts[row];
    const Index begin = X.start(row), end = X.start(row + 1), full = starts[row + 1];
    for (Index at = begin; at < end && to < full; ++at) {
      const std::int32_t place = places[X.is_sparse() ? X.indices[at] : at - begin];
      values[to] = X.values[at];
      indices[to] = place;
      to += (X.values[at] != 0) & (place >= 0);
    }
  });
}

#define FEWLABEL_COPY(T, Out)                                                                 \
  template void copy_cells(const Context&, Rows<T>, const std::int32_t*, const std::int64_t*, \
                           Out*, std::int32_t*);                                              \
  template void take_columns(const Context&, Rows<T>, const std::int64_t*, Index, Out*);
#define FEWLABEL_PASSES(T)                                                                      \
  template void row_sums(const Context&, Rows<T>, const double*, double*);                      \
  template void row_moments(const Context&, Rows<T>, const double*, bool, double*);             \
  template void take_logs(const Context&, Rows<T>, const double*, Index, T*);                   \
  template void undo_logs(const Context&, Rows<T>, double, Index, T*);                          \
  template void standardise(const Context&, Rows<T>, const double*, const double*, double, T*); \
  template void mid_ranks(const Context&, Rows<T>, MatrixView<const double>, T*);               \
  template void count_cells(const Context&, Rows<T>, const std::int32_t*, std::int64_t*);       \
  FEWLABEL_COPY(T, double)

FEWLABEL_PASSES(float)
FEWLABEL_PASSES(double)
FEWLABEL_COPY(float, float)

}  // namespace fewlabel::matrix
