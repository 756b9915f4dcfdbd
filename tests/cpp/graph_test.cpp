#include <algorithm>
#include <cmath>

#include "graph/neighbors.hpp"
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

}  // namespace
}  // namespace fewlabel::graph
