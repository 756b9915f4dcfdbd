#include "matrix/passes.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::matrix {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Index kStripes = 8;  // Of rows. Each has its own sums, which are then added in order.
constexpr Index kRoundValues = 1 << 21;

// Calls visit(stripe, row) on every row, a stripe's rows in order and on one thread at a time.
template <class T, class Visit>
void each_by_stripe(const Context& context, Rows<T> X, Index stripes, const Visit& visit) {
  const Index length = ceil_div(X.rows, stripes),
              step = ceil_div(kRoundValues, X.values_in_a_row());
  for (Index done = 0; done < length; done += step) {  // In rounds, so that Ctrl-C is seen.
    const Index count = std::min(step, length - done);
    parallel_each(context, stripes, count * X.values_in_a_row(), [&](Index stripe) {
      const Index begin = stripe * length + done;
      for (Index row = begin; row < std::min(X.rows, begin + count); ++row) visit(stripe, row);
    });
  }
}

template <class T, class Map>
void map_cells(const Context& context, Rows<T> X, T* out, const Map& map) {
  std::vector<double> zeros(X.columns);
  for (Index column = 0; X.is_sparse() && column < X.columns; ++column) {
    zeros[column] = map(0.0, column);
  }
  parallel_each(context, X.rows, 5 * X.values_in_a_row(), [&](Index row) {
    X.each(row, [&](Index at, Index column) {
      out[at] = static_cast<T>(map(X.values[at], column) - zeros[column]);
    });
  });
}

// How many of the ascending values pass. It halves without branching: the tests are coin tosses.
template <class Passes>
Index count_leading(const double* values, Index size, const Passes& passes) {
  Index count = 0;
  for (Index left = size; left > 1; left -= left / 2) {
    count += passes(values[count + left / 2 - 1]) * (left / 2);
  }
  return count + passes(values[count]);
}

double mid_rank(const double* sorted, Index size, double x) {
  const Index below = count_leading(sorted, size, [x](double value) { return value < x; });
  Index not_above = below;
  if (below < size && sorted[below] == x) {
    not_above +=
        count_leading(sorted + below, size - below, [x](double value) { return value <= x; });
  }
  return static_cast<double>(below + not_above) / static_cast<double>(2 * size) - 0.5;
}

}  // namespace

template <class T>
void row_sums(const Context& context, Rows<T> X, const double* weights, double* sums) {
  parallel_each(context, X.rows, X.values_in_a_row(), [&](Index row) {
    double total = 0, lacking = 0;
    X.each(row, [&](Index at, Index column) {
      if (std::isnan(X.values[at])) {
        lacking += weights[column];
      } else {
        total += X.values[at] * weights[column];
      }
    });
    sums[row] = total;
    sums[X.rows + row] = lacking;
  });
}

template <class T>
void column_moments(const Context& context, Rows<T> X, double* moments) {
  struct Range {
    double low = kInfinity, high = -kInfinity;
    Index stored = 0, gaps = 0;
  };
  const Index width = X.columns, stripes = std::clamp<Index>(X.rows / 64, 1, kStripes);
  std::vector<Range> ranges(stripes * width);
  each_by_stripe(context, X, stripes, [&](Index stripe, Index row) {
    X.each(row, [&](Index at, Index column) {
      Range& range = ranges[stripe * width + column];
      const double x = X.values[at];
      range.low = std::min(range.low, x);  // With NaN second, the first is kept.
      range.high = std::max(range.high, x);
      range.stored += 1;
      range.gaps += std::isnan(x);
    });
  });
  double *low = moments, *high = low + width, *mean = high + width, *deviation = mean + width;
  std::vector<double> spans(width);
  for (Index column = 0; column < width; ++column) {
    Range& all = ranges[column];
    for (Index stripe = 1; stripe < stripes; ++stripe) {
      const Range& part = ranges[stripe * width + column];
      all = {std::min(all.low, part.low), std::max(all.high, part.high), all.stored + part.stored,
             all.gaps + part.gaps};
    }
    const bool has_zero = all.stored < X.rows || all.gaps == X.rows;
    low[column] = has_zero ? std::min(all.low, 0.0) : all.low;
    high[column] = has_zero ? std::max(all.high, 0.0) : all.high;
    spans[column] = high[column] > low[column] ? high[column] - low[column] : 1;
    moments[4 * width + column] = static_cast<double>(all.gaps);
  }

  // On a range of 0 to 1, no square overflows and no offset cancels the variance's digits.
  std::vector<double> sums(2 * stripes * width);
  each_by_stripe(context, X, stripes, [&](Index stripe, Index row) {
    X.each(row, [&](Index at, Index column) {
      const double x = X.values[at], unit = std::isnan(x) ? 0 : (x - low[column]) / spans[column];
      sums[2 * (stripe * width + column)] += unit;
      sums[2 * (stripe * width + column) + 1] += unit * unit;
    });
  });
  for (Index column = 0; column < width; ++column) {
    const auto zeros = static_cast<double>(X.rows - ranges[column].stored);
    const auto count = static_cast<double>(std::max<Index>(X.rows - ranges[column].gaps, 1));
    const double zero = zeros > 0 ? -low[column] / spans[column] : 0;
    double sum = zeros * zero, squares = zeros * zero * zero;
    for (Index stripe = 0; stripe < stripes; ++stripe) {
      sum += sums[2 * (stripe * width + column)];
      squares += sums[2 * (stripe * width + column) + 1];
    }
    const double middle = sum / count;
    mean[column] = low[column] + spans[column] * middle;
    deviation[column] = spans[column] * std::sqrt(std::max(squares / count - middle * middle, 0.0));
  }
}

template <class T>
void take_logs(const Context& context, Rows<T> X, const double* factors, Index n_logged, T* out) {
  parallel_each(context, X.rows, 10 * X.values_in_a_row(), [&](Index row) {
    X.each(row, [&](Index at, Index column) {
      const double x = X.values[at];
      const bool is_kept = x == 0 || column >= n_logged;
      out[at] =
          static_cast<T>(is_kept ? x : std::copysign(std::log1p(std::abs(x) * factors[row]), x));
    });
  });
}

template <class T>
void standardise(const Context& context, Rows<T> X, const double* offsets, const double* widths,
                 double limit, T* out) {
  map_cells(context, X, out, [&](double x, Index column) {
    return std::clamp((x - offsets[column]) / widths[column], -limit, limit);
  });
}

template <class T>
void mid_ranks(const Context& context, Rows<T> X, MatrixView<const double> sorted, T* out) {
  require(sorted.rows == X.columns && sorted.columns > 0,
          "sorted needs values for each column of X");
  const auto rank = [&](double x, Index column) {
    return mid_rank(sorted[column], sorted.columns, x);
  };
  if (X.is_sparse()) return map_cells(context, X, out, rank);
  // In tiles, so that a column's sorted values stay in the cache.
  constexpr Index kTileRows = 256, kTileColumns = 16;
  const Index across = ceil_div(X.columns, kTileColumns);
  const Index cost = 20 * std::min(X.rows, kTileRows) * kTileColumns;
  parallel_each(context, across * ceil_div(X.rows, kTileRows), cost, [&](Index tile) {
    const Index top = tile / across * kTileRows, left = tile % across * kTileColumns;
    for (Index row = top; row < std::min(X.rows, top + kTileRows); ++row) {
      for (Index column = left; column < std::min(X.columns, left + kTileColumns); ++column) {
        const Index at = row * X.columns + column;
        out[at] = static_cast<T>(rank(X.values[at], column));
      }
    }
  });
}

template <class T>
void product(const Context& context, Rows<T> X, MatrixView<const double> B, const double* shift,
             double* out, double* squares) {
  require(B.rows == X.columns, "B needs a row for each column of X");
  parallel_each(context, X.rows, X.values_in_a_row() * B.columns / 2, [&](Index row) {
    double* sums = out + row * B.columns;
    double square = 0;
    std::fill_n(sums, B.columns, 0.0);
    X.each(row, [&](Index at, Index column) {
      const double x = X.values[at];
      square += x * (x + 2 * shift[column]);
      context.kernels->exact->add_multiple(sums, x, B[column], B.columns);
    });
    squares[row] = square;
  });
}

template <class T>
void transposed_product(const Context& context, Rows<T> X, MatrixView<const double> B,
                        double* out) {
  require(B.rows == X.rows, "B needs a row for each row of X");
  const Index size = X.columns * B.columns;
  const Index stripes = std::clamp<Index>(X.start(X.rows) / (64 * X.columns + 1), 1, kStripes);
  std::vector<double> sums(stripes * size);
  each_by_stripe(context, X, stripes, [&](Index stripe, Index row) {
    X.each(row, [&](Index at, Index column) {
      double* sum = sums.data() + stripe * size + column * B.columns;
      context.kernels->exact->add_multiple(sum, X.values[at], B[row], B.columns);
    });
  });
  std::fill_n(out, size, 0.0);
  for (Index stripe = 0; stripe < stripes; ++stripe) {
    context.kernels->exact->add_multiple(out, 1, sums.data() + stripe * size, size);
  }
}

#define FEWLABEL_PASSES(T)                                                                         \
  template void row_sums(const Context&, Rows<T>, const double*, double*);                         \
  template void column_moments(const Context&, Rows<T>, double*);                                  \
  template void take_logs(const Context&, Rows<T>, const double*, Index, T*);                      \
  template void standardise(const Context&, Rows<T>, const double*, const double*, double, T*);    \
  template void mid_ranks(const Context&, Rows<T>, MatrixView<const double>, T*);                  \
  template void product(const Context&, Rows<T>, MatrixView<const double>, const double*, double*, \
                        double*);                                                                  \
  template void transposed_product(const Context&, Rows<T>, MatrixView<const double>, double*);

FEWLABEL_PASSES(float)
FEWLABEL_PASSES(double)

}  // namespace fewlabel::matrix
