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
  parallel_each(context, count, values.columns, [&](Index at) {
    const double* row = values[rows[at]];
    float* out = rounded.data() + at * values.columns;
    for (Index a = 0; a < values.columns; ++a) {
      out[a] = static_cast<float>((row[a] - frame.center[a]) * frame.scale);
    }
  });
  return {context, {rounded.data(), count, values.columns}};
}

}  // namespace

Frame::Frame(const Context& context, MatrixView<const double> points,
             MatrixView<const double> queries)
    : center(points.columns) {
  // The median of a sample, since one outlier would drag a mean away from all the other rows.
  constexpr Index kSamples = 31;
  const Index samples = std::min(points.rows, kSamples);
  parallel_each(context, points.columns, 10 * samples, [&](Index a) {
    double sample[kSamples];
    for (Index at = 0; at < samples; ++at) {
      sample[at] = points[at * points.rows / samples][a];
      require(std::isfinite(sample[at]), "X contains NaN or infinity");
    }
    std::nth_element(sample, sample + samples / 2, sample + samples);
    center[a] = sample[samples / 2];
  });
  const double largest =
      std::max(largest_offset(context, points, center), largest_offset(context, queries, center));
  scale = std::ldexp(1.0, -std::ilogb(std::max(largest, 1e-300)) - 1);
}

ScreenedPoints::ScreenedPoints(const Context& context, MatrixView<const double> values,
                               std::vector<Index> rows, const Frame& frame)
    : rows_(std::move(rows)),
      tree_(build_tree(context, values, rows_, frame)),
      // Twice the textbook bound for a sum of this length, with room for the steps around it.
      error_(static_cast<float>(values.columns + 16) * 2 * std::numeric_limits<float>::epsilon()),
      half_norms_(tree_.leaves() * kTile),
      offsets_(tree_.leaves() * kTile) {
  parallel_each(context, tree_.leaves(), 8 * values.columns, [&](Index leaf) {
    double norms[kTile] = {};
    for (Index a = 0; a < values.columns; ++a) {
      const float* lanes = tree_.panel(leaf) + a * kTile;
      for (int lane = 0; lane < kTile; ++lane) norms[lane] += double{lanes[lane]} * lanes[lane];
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
