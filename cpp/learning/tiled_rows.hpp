// Rows laid out for a linear model that is applied and refitted many times.
//
// A 1 is added to each row, for the intercept. A tile of rows is kept twice, by row and by column,
// so that both products run along whole vectors while the tile is in the cache. Weights are
// [class][width()], and what belongs to a tile's rows is [class][lanes(tile)]. Padding is zero.
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

inline Index padded(Index count) { return ceil_div(count, simd::kLaneStep) * simd::kLaneStep; }

class TiledRows {
 public:
  static constexpr Index kRows = 64;

  TiledRows(const Context& context, MatrixView<const double> X);

  Index width() const { return width_; }
  Index tiles() const { return ceil_div(rows_, kRows); }
  Index rows(Index tile) const { return std::min(kRows, rows_ - tile * kRows); }
  Index lanes(Index tile) const { return padded(rows(tile)); }

  // logits = weights X'
  void score(Index tile, const double* weights, Index classes, double* logits) const;
  // sums += shares X
  void accumulate(Index tile, const double* shares, Index classes, double* sums) const;
  // X' diag(row_weights) X, as [width()][width()].
  std::vector<double> scatter(const std::vector<double>& row_weights) const;

 private:
  const simd::AlgebraKernels& kernels_;
  Index rows_, width_;
  Buffer<double> by_row_, by_column_;
};

// Overwrites `right`, which is [size][count], with the solution of A x = right. A is positive
// definite, and is used up. Cost: size^3 / 6 + size^2 count, by Cholesky's method.
void solve_positive(const Context& context, MatrixView<double> A, Index size, double* right,
                    Index count);

}  // namespace fewlabel::learning
