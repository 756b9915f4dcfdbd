#include "graph/ward.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "common/parallel.hpp"

namespace fewlabel::graph {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr Index kSide = 64;  // Of a tile of costs.

// Writes the squared distances, over the square of the unit that it returns.
double fill_costs(const Context& context, MatrixView<const double> points,
                  MatrixView<float> costs) {
  const Index count = points.rows, depth = points.columns, tiles = ceil_div(count, kSide);
  double unit = std::numeric_limits<double>::min();
  for (Index at = 0; at < count * depth; ++at) {
    const double offset = std::abs(points.data[at] - points[0][at % depth]);
    require(offset < 1e300, "the points must be finite");
    unit = std::max(unit, offset);
  }
  std::vector<double> by_row(tiles * kSide * depth), by_column(by_row.size()),
      squares(tiles * kSide);
  for (Index row = 0; row < count; ++row) {
    for (Index a = 0; a < depth; ++a) {
      const double x = (points[row][a] - points[0][a]) / unit;
      by_row[row * depth + a] = by_column[(row / kSide * depth + a) * kSide + row % kSide] = x;
      squares[row] += x * x;
    }
  }
  parallel_each(context, tiles, count * depth * 4, [&](Index down) {
    double products[kSide * kSide];
    for (Index across = down; across < tiles; ++across) {
      const Index top = down * kSide, left = across * kSide;
      context.kernels->algebra->multiply({by_row.data() + top * depth, depth,
                                          by_column.data() + left * depth, kSide, products, kSide,
                                          kSide, depth, kSide, false});
      for (Index i = 0; i < kSide; ++i) {
        for (Index j = 0; j < kSide; ++j) {
          const double square = squares[top + i] + squares[left + j] - 2 * products[i * kSide + j];
          costs[top + i][left + j] = static_cast<float>(std::max(square, 0.0));
        }
      }
      for (Index j = 0; across > down && j < kSide; ++j) {
        for (Index i = 0; i < kSide; ++i) costs[left + j][top + i] = costs[top + i][left + j];
      }
    }
  });
  for (Index row = 0; row < count; ++row) costs[row][row] = kInfinity;
  return unit;
}

}  // namespace

void ward_tree(const Context& context, MatrixView<const double> points, MatrixView<double> joins) {
  const Index count = points.rows, side = ceil_div(count, kSide) * kSide;
  require(0 < count && count <= kMostWardPoints, "a Ward tree takes from 1 to 20,000 points");
  const simd::AlgebraKernels& kernels = *context.kernels->algebra;
  // An odd number of cache lines in a row, or a column's cells would all compete for a few.
  const Buffer<float> storage(side * (side + 16));
  const MatrixView<float> costs{storage.data(), side, side + 16};
  const double unit = fill_costs(context, points, costs);

  std::vector<float> sizes(side, 1), barred(side, kInfinity);
  std::fill_n(barred.begin(), count, 0.0f);
  std::vector<Index> nodes(count), chain;
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<Index> open = nodes;
  for (Index join = 0; join < count - 1; ++join) {
    context.check_interrupt();
    if (chain.empty()) chain.push_back(open.front());
    for (;;) {
      const float* own = costs[chain.back()];
      const Index nearest = kernels.nearest_cluster(own, barred.data(), side);
      if (chain.size() > 1 && own[chain[chain.size() - 2]] <= own[nearest]) break;
      chain.push_back(nearest);
    }
    const auto [kept, gone] = std::minmax({chain[chain.size() - 2], chain.back()});
    chain.resize(chain.size() - 2);
    const float cost = costs[kept][gone];
    kernels.join_clusters(costs[kept], costs[gone], sizes.data(), sizes[kept], sizes[gone], cost,
                          side);
    sizes[kept] += sizes[gone];
    barred[gone] = kInfinity;
    open.erase(std::lower_bound(open.begin(), open.end(), gone));
    for (const Index other : open) costs[other][kept] = costs[kept][other];
    joins[join][0] = static_cast<double>(nodes[kept]);
    joins[join][1] = static_cast<double>(nodes[gone]);
    joins[join][2] = unit * std::sqrt(double{cost});
    joins[join][3] = sizes[kept];
    nodes[kept] = count + join;
  }
}

}  // namespace fewlabel::graph
