#include "graph/covering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <utility>

#include "common/parallel.hpp"

namespace fewlabel::graph {

std::vector<Index> cover_weights(const Context& context, MatrixView<const double> points,
                                 const double* weights, const bool* known, Index count) {
  std::vector<Index> open, given;
  for (Index row = 0; row < points.rows; ++row) (known[row] ? given : open).push_back(row);
  const auto size = static_cast<Index>(open.size());
  const auto distance = [&](Index a, Index b) {
    return context.kernels->exact->squared_distance(points[a], points[b], points.columns, 1);
  };
  const Buffer<double> likeness(size * size);
  std::vector<double> covered(size, std::numeric_limits<double>::infinity()), own(size);
  parallel_each(context, size, points.rows * points.columns, [&](Index at) {
    for (Index other = 0; other < size; ++other) {
      likeness[at * size + other] = distance(open[at], open[other]);
    }
    for (const Index row : given) covered[at] = std::min(covered[at], distance(open[at], row));
    own[at] = weights[open[at]];
  });
  const double* gaps = given.empty() ? likeness.data() : covered.data();
  const Index n_gaps = given.empty() ? size * size : size;
  double width = 1e-12;
  for (Index at = 0; at < n_gaps; ++at) width += gaps[at] / static_cast<double>(n_gaps);
  require(std::isfinite(width), "the points must be finite");
  for (double& gap : covered) gap = std::exp(-gap / width);
  parallel_each(context, size, 2 * size, [&](Index at) {
    double* row = &likeness[at * size];
    for (Index other = 0; other < size; ++other) row[other] /= -width;
    context.kernels->algebra->exponentiate(row, size);
  });

  std::vector<double> excess(size);
  const auto gain = [&](Index at) {
    const double* row = &likeness[at * size];
    for (Index to = 0; to < size; ++to) excess[to] = std::max(row[to] - covered[to], 0.0);
    return std::pair(context.kernels->exact->dot(excess.data(), own.data(), size), -at);
  };
  std::priority_queue<std::pair<double, Index>> waiting;
  for (Index at = 0; at < size; ++at) waiting.push(gain(at));
  std::vector<Index> chosen;
  while (static_cast<Index>(chosen.size()) < count && !waiting.empty()) {
    context.check_interrupt();
    const Index at = -waiting.top().second;
    waiting.pop();
    if (const auto fresh = gain(at); !waiting.empty() && fresh < waiting.top()) {
      waiting.push(fresh);
      continue;
    }
    chosen.push_back(open[at]);
    for (Index to = 0; to < size; ++to) {
      covered[to] = std::max(covered[to], likeness[at * size + to]);
    }
  }
  return chosen;
}

}  // namespace fewlabel::graph
