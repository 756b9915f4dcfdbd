#include <algorithm>
#include <cmath>

#include "graph/neighbors.hpp"
#include "graph/propagation.hpp"
#include "harness.hpp"

namespace fewlabel::graph {
namespace {

TEST(neighbors_are_sorted_by_distance_then_row) {
  const Index n = 333, k = 6;
  for (const Index columns : {1, 4, 41}) {
    const std::vector<double> values = test::grid_values(n * columns, 4, 2);
    const MatrixView<const double> points{values.data(), n, columns};
    std::vector<std::int64_t> rows(n * k);
    std::vector<double> distances(n * k);
    find_neighbors(context, points, {{rows.data(), n, k}, {distances.data(), n, k}});
    for (Index i = 0; i < n; ++i) {
      std::vector<std::pair<double, Index>> all;
      for (Index j = 0; j < n; ++j) {
        double sum = 0;
        for (Index a = 0; a < columns; ++a) sum += std::pow(points[i][a] - points[j][a], 2);
        if (j != i) all.emplace_back(std::sqrt(sum), j);
      }
      std::sort(all.begin(), all.end());
      for (Index j = 0; j < k; ++j) {
        CHECK(rows[i * k + j] == all[j].second && distances[i * k + j] == all[j].first);
      }
    }
  }
}

TEST(harmonic_values_on_a_path_lie_on_a_line) {
  const Index n = 3000, columns = 5;
  std::vector<std::int64_t> next(n);
  for (Index node = 0; node < n; ++node) next[node] = (node + 1) % n;
  std::vector<double> weights(n, 1), sources(n * columns), values(n * columns);
  weights.back() = 0;
  const Graph path = symmetric_graph(context, {next.data(), n, 1}, weights.data());
  const Buffer<bool> free(n);
  for (Index node = 0; node < n; ++node) free[node] = 0 < node && node < n - 1;
  values.back() = 1;
  const Convergence result =
      propagate(context, path.view(), free.data(), {sources.data(), n, columns},
                {values.data(), n, columns}, {});
  CHECK(result.residual <= 1e-6 && result.steps < n / 10);
  for (Index node = 0; node < n; ++node) {
    CHECK(values[node * columns] == 0);
    CHECK(std::abs(values[node * columns + 4] - static_cast<double>(node) / (n - 1)) < 1e-6);
  }
}

}  // namespace
}  // namespace fewlabel::graph
