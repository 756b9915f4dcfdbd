#include "scoring/ranks.hpp"

#include "common/parallel.hpp"

namespace fewlabel::scoring {
namespace {

constexpr Index kTileRows = 1024;
constexpr Index kTileColumns = 8;  // One cache line of a row.

// The lookups of one row's cells go in step, so that they wait for memory together. They halve
// without branching, since the comparisons are coin tosses.
void rank_cells(MatrixView<const double> sorted, const double* values, double* ranks) {
  const Index count = sorted.rows, size = sorted.columns;
  Index below[kTileColumns] = {};
  for (Index left = size; left > 1; left -= left / 2) {
    for (Index a = 0; a < count; ++a) {
      below[a] += (sorted[a][below[a] + left / 2 - 1] < values[a]) * (left / 2);
    }
  }
  for (Index a = 0; a < count; ++a) {
    const double* column = sorted[a];
    const Index first = below[a] + (column[below[a]] < values[a]);
    Index end = first + (first < size && column[first] == values[a]);
    if (end < size && column[end] == values[a]) {
      for (Index left = size - end; left > 1; left -= left / 2) {
        end += (column[end + left / 2] <= values[a]) * (left / 2);
      }
      ++end;
    }
    ranks[a] = static_cast<double>(first + end) / static_cast<double>(2 * size);
  }
}

}  // namespace

void mid_ranks(const Context& context, MatrixView<const double> sorted, MatrixView<const double> X,
               double* ranks) {
  require(sorted.rows == X.columns && sorted.columns > 0,
          "sorted needs values for each column of X");
  const Index across = ceil_div(X.columns, kTileColumns);
  const Index cost = 30 * std::min(X.rows, kTileRows) * kTileColumns;
  parallel_each(context, across * ceil_div(X.rows, kTileRows), cost, [&](Index tile) {
    const Index top = tile / across * kTileRows, left = tile % across * kTileColumns;
    const Index count = std::min(kTileColumns, X.columns - left);
    for (Index row = top; row < std::min(X.rows, top + kTileRows); ++row) {
      rank_cells({sorted[left], count, sorted.columns}, X[row] + left,
                 ranks + row * X.columns + left);
    }
  });
}

}  // namespace fewlabel::scoring
