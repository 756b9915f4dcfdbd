#include <algorithm>
#include <cmath>

#include "common/copies.hpp"
#include "graph/coding.hpp"
#include "graph/neighbors.hpp"
#include "graph/propagation.hpp"
#include "graph/screened_points.hpp"
#include "harness.hpp"

namespace fewlabel::graph {
namespace {

void check_neighbors(const Context& context, MatrixView<const double> points,
                     MatrixView<const double> queries, Index k) {
  const bool own = queries.data == points.data;
  const Index m = queries.rows;
  std::vector<std::int64_t> rows(m * k);
  std::vector<double> distances(m * k);
  const Neighbors out{{rows.data(), m, k}, {distances.data(), m, k}};
  own ? find_neighbors(context, points, out) : find_neighbors(context, points, queries, out);
  for (Index i = 0; i < m; ++i) {
    std::vector<std::pair<double, Index>> all;
    for (Index j = 0; j < points.rows; ++j) {
      double sum = 0;
      for (Index a = 0; a < points.columns; ++a) sum += test::square(queries[i][a] - points[j][a]);
      if (!own || j != i) all.emplace_back(sum, j);
    }
    std::partial_sort(all.begin(), all.begin() + k, all.end());
    for (Index j = 0; j < k; ++j) {
      CHECK(out.rows[i][j] == all[j].second && out.distances[i][j] == std::sqrt(all[j].first));
    }
  }
}

TEST(neighbors_are_sorted_by_distance_then_row) {
  for (const Index n : {2, 32, 33, 333}) {
    for (const Index columns : {1, 4, 41}) {
      const std::vector<double> values = test::grid_values(n * columns, 4, 2);
      const std::vector<double> others = test::grid_values(35 * columns, 6, 3);
      const MatrixView<const double> points{values.data(), n, columns};
      check_neighbors(context, points, points, n < 100 ? n - 1 : 6);
      check_neighbors(context, points, {others.data(), 35, columns}, std::min<Index>(n, 40));
    }
  }
}

TEST(neighbors_are_exact_where_float32_cannot_tell_rows_apart) {
  const Index n = 150, columns = 5;
  std::vector<double> values = test::grid_values(n * columns, 30, 4);
  for (Index row = 0; row < n; row += 2) values[row * columns] += 0x1p22;
  for (double& value : values) value = 1e6 + value / 1024;
  const MatrixView<const double> points{values.data(), n, columns};
  check_neighbors(context, points, points, 7);
}

TEST(a_rotation_keeps_lengths_and_puts_the_wide_direction_first) {
  constexpr Index kRows = 100;
  for (const Index width : {2, 17, 70}) {
    std::vector<double> values = test::real_values(kRows * width, 1);
    for (Index at = kRows * width - 1; at >= 0; --at) {
      values[at] = 0.9 * values[at / width * width] + 0.01 * values[at];
    }
    const Rotation rotation(context, {values.data(), kRows, width});
    std::vector<double> turned = values;
    rotation.apply(context, {turned.data(), kRows, width});
    for (Index row = 0; row < kRows; ++row) {
      double before = 0, after = 0;
      for (Index at = row * width; at < (row + 1) * width; ++at) {
        before += test::square(values[at]);
        after += test::square(turned[at]);
      }
      CHECK(test::close(after, before));
      CHECK(after - test::square(turned[row * width]) < 1e-4 * static_cast<double>(width));
    }
  }
}

TEST(only_a_large_table_with_wide_directions_is_rotated) {
  constexpr Index kRows = 2100, kWidth = 17;
  std::vector<double> values = test::real_values(kRows * kWidth, 2);
  const auto is_rotated = [&](Index rows) {
    return !Frame(context, {values.data(), rows, kWidth}, {}).rotation.is_identity();
  };
  CHECK(!is_rotated(kRows));
  for (Index at = 0; at < kRows * kWidth; ++at) values[at] += 9 * values[at / kWidth * kWidth];
  CHECK(is_rotated(kRows) && !is_rotated(kRows / 2));

  std::vector<std::int64_t> rows(kRows);
  std::vector<double> distances(kRows);
  find_neighbors(context, {values.data(), kRows, kWidth},
                 {{rows.data(), kRows, 1}, {distances.data(), kRows, 1}});
  for (Index row = 0; row < kRows; row += 50) {
    for (Index other = 0; other < kRows; ++other) {
      double sum = 0;
      for (Index a = 0; a < kWidth; ++a)
        sum += test::square(values[row * kWidth + a] - values[other * kWidth + a]);
      if (other == rows[row]) CHECK(test::close(std::sqrt(sum), distances[row]));
      CHECK(other == row || other == rows[row] || std::sqrt(sum) > distances[row]);
    }
  }
}

TEST(copies_point_to_their_first_row) {
  const Index n = 200, columns = 3;
  const std::vector<double> values = test::grid_values(n * columns, 4, 5);
  const MatrixView<const double> points{values.data(), n, columns};
  const std::vector<Index> found = first_copies(context, points);
  for (Index row = 0; row < n; ++row) {
    Index first = 0;
    while (!std::equal(points[row], points[row + 1], points[first])) ++first;
    CHECK(found[row] == first);
  }
}

TEST(the_spread_of_two_neighbors_follows_from_their_gap) {
  const Index n = 9, columns = 131;
  const std::vector<double> values = test::real_values(n * columns, 6);
  const MatrixView<const double> points{values.data(), n, columns};
  std::vector<std::int64_t> neighbors;
  for (Index row = 0; row < n; ++row) neighbors.insert(neighbors.end(), {row, (row + 4) % n});
  std::vector<double> found(n * columns);
  neighbor_spread(context, points, {neighbors.data(), n, 2}, {found.data(), n, columns});
  for (Index at = 0; at < n * columns; ++at) {
    const double gap = values[at] - points[(at / columns + 4) % n][at % columns];
    CHECK(test::close(found[at], std::abs(gap) / std::sqrt(2)));
  }
}

TEST(propagated_values_satisfy_their_equations) {
  const Index n = 301, k = 3;
  std::vector<std::int64_t> neighbors;
  for (Index node = 0; node < n; ++node) {
    for (const Index step : {1, 7, 40}) neighbors.push_back((node + step) % n);
  }
  const std::vector<double> weights = test::real_values(n * k, 7);
  const Graph graph = symmetric_graph(context, {neighbors.data(), n, k}, weights.data());
  check_graph(graph.view(), graph.edges());
  const Buffer<bool> free(n);
  for (Index node = 0; node < n; ++node) free[node] = node % 50 != 0;
  for (const auto& [columns, leak] : {std::pair<Index, double>{1, 0}, {6, 0.1}, {35, 0}}) {
    const std::vector<double> sources = test::real_values(n * columns, 8);
    const std::vector<double> given = test::real_values(n * columns, 9);
    std::vector<double> x = given, flow(n * columns);
    propagate(context, graph.view(), free.data(), {sources.data(), n, columns},
              {x.data(), n, columns}, {leak, 1e-10});
    for (Index edge = 0; edge < n * k; ++edge) {
      for (Index a = 0; a < columns; ++a) {
        const Index i = edge / k * columns + a, j = neighbors[edge] * columns + a;
        flow[i] += weights[edge] / 2 * (x[i] - x[j] + leak * x[i]);
        flow[j] += weights[edge] / 2 * (x[j] - x[i] + leak * x[j]);
      }
    }
    for (Index at = 0; at < n * columns; ++at) {
      CHECK(free[at / columns] ? test::close(flow[at], sources[at], 1e-6) : x[at] == given[at]);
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

TEST(lasso_codes_are_optimal_and_alike_on_any_threads_and_instruction_set) {
  const Index n = 60, d = 7;
  const std::vector<double> values = test::grid_values(n * d, 3, 1);
  std::vector<double> products(n * n), codes(n * n), plain(n * n);
  for (Index at = 0; at < n * n; ++at) {
    for (Index a = 0; a < d; ++a) {
      products[at] += (values[at / n * d + a] - 1) * (values[at % n * d + a] - 1) / d;
    }
  }
  lasso_codes(context, {products.data(), n, n}, 0.01, codes.data());
  lasso_codes({1, &simd::select_kernels("baseline")}, {products.data(), n, n}, 0.01, plain.data());
  CHECK(codes == plain);
  for (Index at = 0; at < n * n; ++at) {
    const Index row = at / n, other = at % n;
    double slope = products[at] - 0.01;
    for (Index j = 0; j < n; ++j) slope -= codes[row * n + j] * products[j * n + other];
    CHECK(row == other ? codes[at] == 0 : codes[at] >= 0 && slope < 1e-8);
    CHECK(codes[at] == 0 || slope > -1e-8);
  }
}

TEST(simplex_weights_interpolate_between_neighbours_but_never_beyond) {
  const std::vector<double> points{0, 1e-200, 4e-200};
  const std::vector<std::int64_t> neighbors{1, 2, 0, 2, 2, 2};
  std::vector<double> weights(6);
  simplex_weights(context, {points.data(), 3, 1}, {neighbors.data(), 3, 2}, weights.data());
  const double expected[] = {1, 0, 12.01 / 16.02, 4.01 / 16.02, 0.5, 0.5};
  for (Index at = 0; at < 6; ++at) CHECK(test::close(weights[at], expected[at]));
}

}  // namespace
}  // namespace fewlabel::graph
