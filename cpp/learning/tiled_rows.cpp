#include "learning/tiled_rows.hpp"

#include <algorithm>
#include <cmath>

namespace fewlabel::learning {

TiledRows::TiledRows(const Context& context, MatrixView<const double> X)
    : kernels_(*context.kernels->algebra),
      rows_(X.rows),
      width_(padded(X.columns + 1)),
      by_row_(padded(rows_) * width_),
      by_column_(padded(rows_) * width_) {
  for (Index row = 0; row < padded(rows_); ++row) {
    double* own = &by_row_[row * width_];
    std::fill_n(own, width_, 0.0);
    if (row < rows_) *std::copy_n(X[row], X.columns, own) = 1;
    const Index tile = row / kRows, stride = lanes(tile);
    double* across = &by_column_[tile * kRows * width_ + row % kRows];
    for (Index a = 0; a < width_; ++a) across[a * stride] = own[a];
  }
}

void TiledRows::score(Index tile, const double* weights, Index classes, double* logits) const {
  const Index count = lanes(tile);
  kernels_.multiply({weights, width_, &by_column_[tile * kRows * width_], count, logits, count,
                     classes, width_, count, false});
}

void TiledRows::accumulate(Index tile, const double* shares, Index classes, double* sums) const {
  kernels_.multiply({shares, lanes(tile), &by_row_[tile * kRows * width_], width_, sums, width_,
                     classes, rows(tile), width_, true});
}

std::vector<double> TiledRows::scatter(const std::vector<double>& row_weights) const {
  std::vector<double> sums(width_ * width_), weighted(width_ * kRows);
  for (Index tile = 0; tile < tiles(); ++tile) {
    const double* values = &by_column_[tile * kRows * width_];
    for (Index first = 0; first < width_ * lanes(tile); first += lanes(tile)) {
      for (Index lane = 0; lane < rows(tile); ++lane) {
        weighted[first + lane] = values[first + lane] * row_weights[tile * kRows + lane];
      }
    }
    accumulate(tile, weighted.data(), width_, sums.data());
  }
  return sums;
}

void solve_positive(const Context& context, MatrixView<double> A, Index size, double* right,
                    Index count) {
  const simd::ExactKernels& exact = *context.kernels->exact;
  // The factor goes below the diagonal and minus its transpose above, so both solves read rows.
  std::vector<double> inverses(size);
  for (Index j = 0; j < size; ++j) {
    const double pivot = A[j][j] - exact.dot(A[j], A[j], j);
    inverses[j] = 1 / std::sqrt(std::max(pivot, 1e-14 * A[j][j]));
    for (Index i = j + 1; i < size; ++i) {
      A[i][j] = (A[i][j] - exact.dot(A[i], A[j], j)) * inverses[j];
    }
  }
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < i; ++j) A[j][i] = A[i][j] = -A[i][j];
  }
  const auto substitute = [&](Index i, Index first, Index depth) {
    double* row = right + i * count;
    context.kernels->algebra->multiply(
        {A[i] + first, 0, right + first * count, count, row, 0, 1, depth, count, true});
    for (Index k = 0; k < count; ++k) row[k] *= inverses[i];
  };
  for (Index i = 0; i < size; ++i) substitute(i, 0, i);
  for (Index i = size - 1; i >= 0; --i) substitute(i, i + 1, size - 1 - i);
}

}  // namespace fewlabel::learning
