#include "matrix/columns.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::matrix {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
constexpr Index kStripes = 8;  // Of rows. Each has its own sums, which are then added in order.
constexpr Index kRoundValues = 1 << 21;
constexpr Index kSliceColumns = 512;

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

// Widens the ranges to hold a row's stored values. If sparse, it counts them too.
template <class T>
void widen(const Context& context, Rows<T> X, Index row, double* low, double* high, Index* stored) {
  if (!X.is_sparse()) {
    return kernels_for<T>(context).widen_ranges(X.values + X.start(row), X.columns, low, high);
  }
  X.each(row, [&](Index at, Index column) {
    const double x = X.values[at];
    low[column] = std::min(low[column], x);  // With NaN second, the first is kept.
    high[column] = std::max(high[column], x);
    stored[column] += 1;
  });
}

template <class T, class Combine>
void combine_stripes(std::vector<T>& by_stripe, Index width, const Combine& combine) {
  for (Index first = width; first < static_cast<Index>(by_stripe.size()); first += width) {
    for (Index a = 0; a < width; ++a) by_stripe[a] = combine(by_stripe[a], by_stripe[first + a]);
  }
}

}  // namespace

template <class T>
void column_moments(const Context& context, Rows<T> X, double* moments) {
  const Index width = X.columns;
  const Index stripes = X.start(X.rows) < 100'000 ? 1 : std::clamp<Index>(X.rows / 50, 1, kStripes);
  // A gap of a cache line keeps the threads of a narrow table out of each other's way.
  const Index stride = width + 8;
  std::vector<double> lows(stripes * stride, kInfinity), highs(stripes * stride, -kInfinity);
  std::vector<Index> stored(stripes * stride);
  each_by_stripe(context, X, stripes, [&](Index stripe, Index row) {
    const Index first = stripe * stride;
    widen(context, X, row, &lows[first], &highs[first], &stored[first]);
  });
  combine_stripes(lows, stride, [](double a, double b) { return std::min(a, b); });
  combine_stripes(highs, stride, [](double a, double b) { return std::max(a, b); });
  combine_stripes(stored, stride, std::plus<>());
  double *low = moments, *high = low + width, *mean = high + width, *deviation = mean + width;
  std::vector<double> spans(width), factors(width);
  for (Index a = 0; a < width; ++a) {
    if (!X.is_sparse()) stored[a] = X.rows;
    const bool has_zero = stored[a] < X.rows || lows[a] > highs[a];
    low[a] = has_zero ? std::min(lows[a], 0.0) : lows[a];
    high[a] = has_zero ? std::max(highs[a], 0.0) : highs[a];
    spans[a] = std::max(high[a] - low[a], std::numeric_limits<double>::min());
    factors[a] = 1 / spans[a];
  }

  // On a range of 0 to 1, no square overflows and no offset cancels the variance's digits.
  std::vector<double> totals(3 * stripes * stride);
  each_by_stripe(context, X, stripes, [&](Index stripe, Index row) {
    double *sums = &totals[3 * stripe * stride], *squares = sums + stride, *gaps = squares + stride;
    if (!X.is_sparse()) {
      return kernels_for<T>(context).add_moments(X.values + X.start(row), width, low,
                                                 factors.data(), sums, squares, gaps);
    }
    X.each(row, [&](Index at, Index a) {
      const double x = X.values[at], unit = (x - low[a]) * factors[a];
      if (std::isnan(x)) {
        gaps[a] += 1;
      } else {
        sums[a] += unit;
        squares[a] += unit * unit;
      }
    });
  });
  combine_stripes(totals, 3 * stride, std::plus<>());
  for (Index a = 0; a < width; ++a) {
    const double gaps = moments[4 * width + a] = totals[2 * stride + a];
    const auto zeros = static_cast<double>(X.rows - stored[a]);
    const double count = std::max(static_cast<double>(X.rows) - gaps, 1.0);
    const double zero = zeros > 0 ? -low[a] * factors[a] : 0;
    const double middle = (totals[a] + zeros * zero) / count;
    const double square = (totals[stride + a] + zeros * zero * zero) / count;
    mean[a] = low[a] + spans[a] * middle;
    deviation[a] = spans[a] * std::sqrt(std::max(square - middle * middle, 0.0));
  }
}

template <class T>
void group_extremes(const Context& context, Rows<T> X, const std::int64_t* groups,
                    MatrixView<double> lows, MatrixView<double> highs) {
  std::vector<std::vector<Index>> members(lows.rows);
  for (Index row = 0; row < X.rows; ++row) {
    require(groups[row] < lows.rows, "a group's number is too large");
    if (groups[row] >= 0) members[groups[row]].push_back(row);
  }
  parallel_each(context, lows.rows, X.start(X.rows) / (4 * lows.rows + 1), [&](Index group) {
    double *low = lows[group], *high = highs[group];
    std::fill_n(low, X.columns, kInfinity);
    std::fill_n(high, X.columns, -kInfinity);
    std::vector<Index> stored(X.is_sparse() ? X.columns : 0);
    for (const Index row : members[group]) widen(context, X, row, low, high, stored.data());
    for (std::size_t a = 0; a < stored.size(); ++a) {
      if (stored[a] == static_cast<Index>(members[group].size())) continue;
      low[a] = std::min(low[a], 0.0);
      high[a] = std::max(high[a], 0.0);
    }
  });
}

void sort_columns(const Context& context, MatrixView<const double> X, double* sorted) {
  using simd::kLaneStep;
  // As many columns at a time as the first-level cache holds.
  const Index width = kLaneStep * std::clamp<Index>(256 / (X.rows + 1), 1, 8);
  parallel_for(context, X.columns, width * grain_for(2 * width * X.rows),
               [&](Index begin, Index end) {
                 const Buffer<double> panel(X.rows * width);
                 for (Index first = begin; first < end; first += width) {
                   const Index lanes = std::min(width, end - first);
                   double held[8 * kLaneStep] = {};
                   for (Index row = 0; row < X.rows; ++row) {
                     const double* __restrict x = X[row] + first;
                     double* __restrict to = &panel[row * width];
                     for (Index lane = 0; lane < lanes; ++lane) {
                       to[lane] = x[lane] == x[lane] ? x[lane] : kInfinity;
                       held[lane] += x[lane] == x[lane] ? 1.0 : 0.0;
                     }
                     std::fill(to + lanes, to + width, 0.0);
                   }
                   context.kernels->algebra->sort_lanes(panel.data(), X.rows, width);
                   for (Index row = 0; row < X.rows; ++row) {
                     const double* __restrict from = &panel[row * width];
                     double* __restrict out = sorted + row * X.columns + first;
                     for (Index lane = 0; lane < lanes; ++lane) {
                       const double value = from[lane];
                       out[lane] = static_cast<double>(row) < held[lane] ? value : kGap;
                     }
                   }
                 }
               });
}

void column_shapes(const Context& context, MatrixView<const double> X, double* shapes) {
  require(X.rows > 0, "X needs a row");
  const auto count = static_cast<double>(X.rows);
  parallel_for(context, X.columns, kSliceColumns, [&](Index begin, Index end) {
    const Index width = end - begin;
    double spans[kSliceColumns] = {}, means[kSliceColumns] = {}, masses[kSliceColumns] = {};
    double nonzero[kSliceColumns] = {}, unflagged[kSliceColumns] = {};
    double squares[kSliceColumns] = {}, cubes[kSliceColumns] = {};
    for (Index row = 0; row < X.rows; ++row) {
      for (Index a = 0; a < width; ++a) {
        const double x = X[row][begin + a];
        spans[a] = std::max(spans[a], std::abs(x - X[0][begin + a]));
        means[a] += x * (1 / count);
        masses[a] += std::abs(x);
        nonzero[a] += x != 0 ? 1.0 : 0.0;
        unflagged[a] += ((x != 0) & (x != 1)) ? 1.0 : 0.0;
      }
    }
    for (Index row = 0; row < X.rows; ++row) {
      for (Index a = 0; a < width; ++a) {
        const double unit = (X[row][begin + a] - means[a]) / spans[a];
        squares[a] += unit * unit;
        cubes[a] += unit * unit * unit;
      }
    }
    for (Index a = 0; a < width; ++a) {
      double* out = shapes + begin + a;
      out[0] = spans[a] > 0 ? cubes[a] / squares[a] * std::sqrt(count / squares[a]) : kGap;
      out[X.columns] = masses[a];
      out[2 * X.columns] = nonzero[a];
      out[3 * X.columns] = unflagged[a];
    }
  });
}

#define FEWLABEL_COLUMNS(T)                                                                      \
  template void column_moments(const Context&, Rows<T>, double*);                                \
  template void group_extremes(const Context&, Rows<T>, const std::int64_t*, MatrixView<double>, \
                               MatrixView<double>);

FEWLABEL_COLUMNS(float)
FEWLABEL_COLUMNS(double)

}  // namespace fewlabel::matrix
