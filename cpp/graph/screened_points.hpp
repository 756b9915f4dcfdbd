// The float32 copy of a table that the neighbour search screens with.
#pragma once

#include <vector>

#include "common/kd_tree.hpp"
#include "graph/rotation.hpp"

namespace fewlabel::graph {

// A shift and a power of two that put all values in [-1, 1] and most rows near the origin, where
// float32 is finest; then, for a large search, a rotation. Throws if a value is not finite.
struct Frame {
  Frame(const Context& context, MatrixView<const double> points, MatrixView<const double> queries);

  void shift_and_scale(const double* row, double* out) const;

  std::vector<double> center;
  double scale;
  Rotation rotation;
};

class ScreenedPoints {
 public:
  // The products of very wide rows are summed in slices of so many columns. A slice fits the cache,
  // and a short sum has a small error, which spares most exact distances.
  static constexpr Index kSlice = 128;

  // Takes the listed rows of `values`.
  ScreenedPoints(const Context& context, MatrixView<const double> values, std::vector<Index> rows,
                 const Frame& frame);

  const KdTree<float>& tree() const { return tree_; }
  Index row(Index leaf, int lane) const { return rows_[tree_.row(leaf, lane)]; }

  // A computed q.p is off by less than error() * (half_norm(q) + half_norm(p)), the rounding of
  // the points themselves included.
  float error() const { return error_; }
  const float* half_norms(Index leaf) const { return half_norms_.data() + leaf * kTile; }
  // half_norm * (1 - error), and infinity in the padding.
  const float* offsets(Index leaf) const { return offsets_.data() + leaf * kTile; }
  bool is_sliced() const { return checks_ == 0 && tree_.dimensions() > 8 * kSlice; }
  // For simd::Tails. Only after a rotation do the first columns tell enough for a check to pay.
  int checks() const { return checks_; }
  const float* tails(Index leaf) const { return tails_.data() + leaf * checks_ * kTile; }

 private:
  std::vector<Index> rows_;
  KdTree<float> tree_;
  int checks_;
  float error_;
  Buffer<float> half_norms_;
  Buffer<float> offsets_;
  Buffer<float> tails_;
};

}  // namespace fewlabel::graph
