#include "scoring/ranks.hpp"

#include "common/parallel.hpp"

namespace fewlabel::scoring {
namespace {

constexpr Index kTileRows = 1024;
constexpr Index kTileColumns = 8;  // One cache line of a row.

// Halves without branching, since the comparisons are coin tosses.
double mid_rank(const double* sorted, Index count, double value) {
  Index below = 0, not_above = 0;
  for (Index left = count; left > 1; left -= left / 2) {
    below += (sorted[below + left / 2 - 1] < value) * (left / 2);
    not_above += (sorted[not_above + left / 2 - 1] <= value) * (left / 2);
  }
  below += sorted[below] < value;
  not_above += sorted[not_above] <= value;
  return static_cast<double>(below + not_above) / static_cast<double>(2 * count);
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
    for (Index row = top; row < std::min(X.rows, top + kTileRows); ++row) {
      for (Index column = left; column < std::min(X.columns, left + kTileColumns); ++column) {
        ranks[row * X.columns + column] = mid_rank(sorted[column], sorted.columns, X[row][column]);
      }
    }
  });
}

}  // namespace fewlabel::scoring
