#include "graph/screened_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fewlabel::graph {
namespace {

double largest_offset(const Context& context, MatrixView<const double> values,
                      const std::vector<double>& center) {
  const Index grain = grain_for(values.columns);
  std::vector<double> largest(ceil_div(values.rows, grain) + 1);
  parallel_for(context, values.rows, grain, [&](Index begin, Index end) {
    double found = 0;
    bool bounded = true;
    for (Index row = begin; row < end; ++row) {
      for (Index a = 0; a < values.columns; ++a) {
        const double offset = std::abs(values[row][a] - center[a]);
        bounded &= offset <= 1e300;
        found = std::max(found, offset);
      }
    }
    require(bounded, "X contains NaN, infinity or values beyond 1e300");
    largest[begin / grain] = found;
  });
  return *std::max_element(largest.begin(), largest.end());
}

KdTree<float> build_tree(const Context& context, MatrixView<const double> values,
                         const std::vector<Index>& rows, const Frame& frame) {
  const auto count = static_cast<Index>(rows.size());
  const Buffer<float> rounded(count * values.columns);
  const Index width = values.columns;
  const Index grain = ceil_div(grain_for(2 * width), simd::kReflected) * simd::kReflected;
  parallel_for(context, count, frame.rotation.is_identity() ? grain_for(width) : grain,
               [&](Index begin, Index end) {
                 const Buffer<double> placed((end - begin) * width);
                 for (Index at = begin; at < end; ++at) {
                   frame.shift_and_scale(values[rows[at]], &placed[(at - begin) * width]);
                 }
                 frame.rotation.apply(context, {placed.data(), end - begin, width});
                 std::copy_n(placed.data(), (end - begin) * width, &rounded[begin * width]);
               });
  return {context, {rounded.data(), count, values.columns}};
}

double median_of(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

// Near the median of `size` evenly spaced rows from the `first`, where size is a power of three.
// Unlike a sort, it runs along the rows. One outlier would drag a mean away from all other rows.
constexpr Index kCenterRows = 27;
std::vector<double> middle_of(MatrixView<const double> points, Index first, Index size) {
  if (size == 1) {
    const double* row = points[first * points.rows / kCenterRows];
    return {row, row + points.columns};
  }
  std::vector<double> a = middle_of(points, first, size / 3);
  const std::vector<double> b = middle_of(points, first + size / 3, size / 3);
  const std::vector<double> c = middle_of(points, first + 2 * size / 3, size / 3);
  for (Index at = 0; at < points.columns; ++at) a[at] = median_of(a[at], b[at], c[at]);
  return a;
}

int count_checks(Index dimensions) {
  int checks = 0;
  while (2 * (simd::kFirstCheck << checks) <= dimensions) ++checks;
  return checks;
}

}  // namespace

Frame::Frame(const Context& context, MatrixView<const double> points,
             MatrixView<const double> queries)
    : center(middle_of(points, 0, kCenterRows)) {
  const double largest =
      std::max(largest_offset(context, points, center), largest_offset(context, queries, center));
  scale = std::ldexp(1.0, -std::ilogb(std::max(largest, 1e-300)) - 1);
  // A rotation pays once each row meets many more others than it has directions.
  const Index directions = std::min(points.columns, Rotation::kMostDirections);
  const Index rows = queries.rows ? std::min(points.rows, queries.rows) : points.rows;
  if (rows < std::max(64 * directions, 4 * Rotation::kSampleRows)) return;
  const Buffer<double> sample(Rotation::kSampleRows * points.columns);
  for (Index at = 0; at < Rotation::kSampleRows; ++at) {
    shift_and_scale(points[at * points.rows / Rotation::kSampleRows], &sample[at * points.columns]);
  }
  rotation = Rotation(context, {sample.data(), Rotation::kSampleRows, points.columns});
}

void Frame::shift_and_scale(const double* row, double* out) const {
  for (std::size_t a = 0; a < center.size(); ++a) out[a] = (row[a] - center[a]) * scale;
}

ScreenedPoints::ScreenedPoints(const Context& context, MatrixView<const double> values,
                               std::vector<Index> rows, const Frame& frame)
    : rows_(std::move(rows)),
      tree_(build_tree(context, values, rows_, frame)),
      checks_(frame.rotation.is_identity() ? 0 : count_checks(values.columns)),
      // Twice the textbook bound for a sum of this length, with room for the steps around it.
      error_(static_cast<float>((is_sliced() ? kSlice : values.columns) + 16) * 2 *
             std::numeric_limits<float>::epsilon()),
      half_norms_(tree_.leaves() * kTile),
      offsets_(tree_.leaves() * kTile),
      tails_(tree_.leaves() * checks_ * kTile) {
  parallel_each(context, tree_.leaves(), 8 * values.columns, [&](Index leaf) {
    double norms[kTile] = {};
    for (Index a = values.columns - 1, check = checks_ - 1; a >= 0; --a) {
      const float* lanes = tree_.panel(leaf) + a * kTile;
      for (int lane = 0; lane < kTile; ++lane) norms[lane] += double{lanes[lane]} * lanes[lane];
      if (check < 0 || a != simd::kFirstCheck << check) continue;
      float* tails = &tails_[(leaf * checks_ + check--) * kTile];
      for (int lane = 0; lane < kTile; ++lane)
        tails[lane] = static_cast<float>(std::sqrt(norms[lane]));
    }
    for (int lane = 0; lane < kTile; ++lane) {
      half_norms_[leaf * kTile + lane] = static_cast<float>(norms[lane] / 2);
      offsets_[leaf * kTile + lane] = lane < tree_.points_in_leaf(leaf)
                                          ? static_cast<float>(norms[lane] / 2 * (1 - error_))
                                          : std::numeric_limits<float>::infinity();
    }
  });
}

}  // namespace fewlabel::graph
