#include "graph/matching.hpp"

#include <algorithm>

#include "graph/neighbors.hpp"

namespace fewlabel::graph {
namespace {

struct Nearest {
  Nearest(const Context& context, MatrixView<const double> points, MatrixView<const double> queries,
          Index k)
      : rows(queries.rows * k) {
    std::vector<double> distances(rows.size());
    find_neighbors(context, points, queries,
                   {{rows.data(), queries.rows, k}, {distances.data(), queries.rows, k}});
    for (Index at = 0; at < queries.rows; ++at) gap += distances[at * k] * distances[at * k];
    gap /= static_cast<double>(queries.rows);
  }

  std::vector<std::int64_t> rows;
  double gap = 0;
};

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Matching match_points(const Context& context, MatrixView<const double> points,
                      MatrixView<const double> targets, std::vector<double> shift, Index neighbors,
                      int rounds) {
  const Index width = points.columns, k = neighbors;
  require(targets.columns == width && static_cast<Index>(shift.size()) == width,
          "points, targets and shift need the same columns");
  require(1 <= k && k <= std::min(points.rows, targets.rows) && rounds > 0,
          "neighbors or rounds is out of range");
  const simd::ExactKernels& exact = *context.kernels->exact;
  std::vector<double> cells(points.rows * width);
  const MatrixView<const double> moved{cells.data(), points.rows, width};
  Matching found;
  for (int round = 0; round < rounds; ++round) {
    for (Index row = 0; row < points.rows; ++row) {
      for (Index a = 0; a < width; ++a) cells[row * width + a] = points[row][a] + shift[a];
    }
    const Nearest outward(context, targets, moved, k), inward(context, moved, targets, k);
    found = {outward.gap, inward.gap, {}, {}, {}};
    std::vector<double> misfits;
    for (Index at = 0; at < points.rows * k; ++at) {
      const Index row = at / k, target = outward.rows[at];
      if (std::count(&inward.rows[target * k], &inward.rows[target * k] + k, row) == 0) continue;
      found.points.push_back(row);
      found.targets.push_back(target);
      misfits.push_back(exact.squared_distance(moved[row], targets[target], width, 1));
    }
    // The nearest pair of all is mutual, so there is one.
    const double usual = 2 * median(misfits) + 1e-12;
    double total = 0;
    for (const double misfit : misfits) {
      total += found.weights.emplace_back(1 / (1 + (misfit / usual) * (misfit / usual)));
    }
    std::fill(shift.begin(), shift.end(), 0.0);
    for (std::size_t pair = 0; pair < misfits.size(); ++pair) {
      const double weight = found.weights[pair] /= total;
      exact.add_multiple(shift.data(), weight, targets[found.targets[pair]], width);
      exact.add_multiple(shift.data(), -weight, points[found.points[pair]], width);
    }
  }
  return found;
}

}  // namespace fewlabel::graph
