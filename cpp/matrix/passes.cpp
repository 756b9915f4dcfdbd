#include "matrix/passes.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::matrix {
namespace {

constexpr int kSearches = 8;  // At once, since each step of one search waits for the last.

// counts[s] gets how many of the `size` ascending values in columns[s] pass(value, s). It halves
// without branching: the tests are coin tosses.
template <int kCount, class Passes>
void count_leading(const double* const* columns, Index size, const Passes& passes, Index* counts) {
  const double* next[kCount];
  std::copy_n(columns, kCount, next);
  for (Index left = size; left > 1; left -= left / 2) {
    const Index half = left / 2;
    for (int s = 0; s < kCount; ++s) next[s] += -Index{passes(next[s][half - 1], s)} & half;
  }
  for (int s = 0; s < kCount; ++s) counts[s] = next[s] - columns[s] + passes(*next[s], s);
}

// Ranks `count` values, where column_of(i) is the column of value i, and calls take(i, rank).
template <class T, class ColumnOf, class Take>
void rank_values(MatrixView<const double> sorted, const T* values, Index count,
                 const ColumnOf& column_of, const Take& take) {
  const Index size = sorted.columns;
  for (Index first = 0; first < count; first += kSearches) {
    const double* columns[kSearches];
    double x[kSearches];
    for (int s = 0; s < kSearches; ++s) {
      const Index at = std::min(first + s, count - 1);
      columns[s] = sorted[column_of(at)];
      x[s] = values[at];
    }
    Index below[kSearches], not_above[kSearches];
    count_leading<kSearches>(
        columns, size, [&](double value, int s) { return value < x[s]; }, below);
    bool has_ties = false;
    for (int s = 0; s < kSearches; ++s) {
      not_above[s] = below[s] + (columns[s][std::min(below[s], size - 1)] == x[s]);
      has_ties |= columns[s][std::min(below[s] + 1, size - 1)] == x[s];
    }
    if (has_ties) {
      count_leading<kSearches>(
          columns, size, [&](double value, int s) { return value <= x[s]; }, not_above);
    }
    for (int s = 0; s < std::min<Index>(kSearches, count - first); ++s) {
      take(first + s,
           static_cast<double>(below[s] + not_above[s]) / static_cast<double>(2 * size) - 0.5);
    }
  }
}

// A row as doubles, and the items of a vector that belong to its stored cells.
template <class T>
class RowReader {
 public:
  explicit RowReader(Rows<T> X) : X_(X) {}

  Index read(Index row) {
    row_ = row;
    values_.assign(X_.values + X_.start(row), X_.values + X_.start(row + 1));
    return static_cast<Index>(values_.size());
  }
  double* values() { return values_.data(); }
  const double* items_of(const double* by_column) {
    if (!X_.is_sparse()) return by_column;
    items_.resize(values_.size());
    X_.each(row_, [&](Index at, Index column) { items_[at - X_.start(row_)] = by_column[column]; });
    return items_.data();
  }

 private:
  Rows<T> X_;
  Index row_ = 0;
  std::vector<double> values_, items_;
};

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
  const auto dot = context.kernels->exact->dot;
  const MatrixView<double> out{sums, 5, X.rows};
  parallel_for(context, X.rows, grain_for(X.values_in_a_row() / 4), [&](Index begin, Index end) {
    RowReader<T> reader(X);
    for (Index row = begin; row < end; ++row) {
      const Index count = reader.read(row);
      double* x = reader.values();
      const auto value = [x](Index at) { return x[at]; };
      out[0][row] = sum_of(count, value);
      out[1][row] = dot(x, x, count);
      out[2][row] = dot(x, reader.items_of(profile), count);
      out[3][row] = out[4][row] = 0;
      if (!is_logged) continue;
      for (Index at = 0; at < count; ++at) x[at] = std::min(std::abs(x[at]), 40.0);
      context.kernels->algebra->exponentiate(x, count);
      for (Index at = 0; at < count; ++at) x[at] -= 1;
      out[3][row] = sum_of(count, value);
      out[4][row] = dot(x, x, count);
    }
  });
}

template <class T>
void take_logs(const Context& context, Rows<T> X, const double* factors, Index n_logged, T* out) {
  parallel_each(context, X.rows, 2 * X.values_in_a_row(), [&](Index row) {
    const Index begin = X.start(row), count = X.start(row + 1) - begin;
    kernels_for<T>(context).take_logs(X.values + begin, count, factors[row], out + begin);
    if (n_logged >= X.columns) return;
    X.each(row, [&](Index at, Index column) {
      if (column >= n_logged) out[at] = X.values[at];
    });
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
  std::vector<double> zeros(X.columns);
  if (X.is_sparse()) {
    rank_values(
        sorted, zeros.data(), X.columns, [](Index at) { return at; },
        [&](Index at, double rank) { zeros[at] = rank; });
  }
  // In tiles, so that the columns' sorted values stay in the cache.
  const Index tile_rows = X.is_sparse() ? 1024 : 256, tile_columns = X.is_sparse() ? 384 : 32;
  const Index across = ceil_div(X.columns, tile_columns);
  const Index cost = 8 * std::min(X.rows, tile_rows) * X.values_in_a_row() / std::max<Index>(across, 1);
  parallel_each(context, across * ceil_div(X.rows, tile_rows), cost, [&](Index tile) {
    const Index top = tile / across * tile_rows, left = tile % across * tile_columns;
    for (Index row = top; row < std::min(X.rows, top + tile_rows); ++row) {
      const Index begin = X.first_from(row, left);
      const auto column_of = [&](Index at) {
        return X.is_sparse() ? Index{X.indices[begin + at]} : left + at;
      };
      const auto take = [&](Index at, double rank) {
        out[begin + at] = static_cast<T>(rank - zeros[column_of(at)]);
      };
      const Index end = X.first_from(row, std::min(X.columns, left + tile_columns));
      rank_values(sorted, X.values + begin, end - begin, column_of, take);
    }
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
                           Out*, std::int32_t*);
#define FEWLABEL_PASSES(T)                                                                      \
  template void row_sums(const Context&, Rows<T>, const double*, double*);                      \
  template void row_moments(const Context&, Rows<T>, const double*, bool, double*);             \
  template void take_logs(const Context&, Rows<T>, const double*, Index, T*);                   \
  template void standardise(const Context&, Rows<T>, const double*, const double*, double, T*); \
  template void mid_ranks(const Context&, Rows<T>, MatrixView<const double>, T*);               \
  template void count_cells(const Context&, Rows<T>, const std::int32_t*, std::int64_t*);       \
  FEWLABEL_COPY(T, double)

FEWLABEL_PASSES(float)
FEWLABEL_PASSES(double)
FEWLABEL_COPY(float, float)

}  // namespace fewlabel::matrix
