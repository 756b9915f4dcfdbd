// For a kernel an item is one pair of points in one dimension; for a search it is one query.
// For the solver it is one edge and one class.
#include <cmath>

#include "common.hpp"
#include "graph/multigrid.hpp"
#include "graph/neighbors.hpp"
#include "graph/propagation.hpp"

namespace fewlabel::graph {
namespace {

using bench::measure;
using bench::operations;
using simd::kTile;

constexpr Index kDimensions = 64;

KERNEL(screen_panel) {
  const auto panel = bench::uniform_values<float>(kTile * kDimensions);
  const std::vector<float> offsets(kTile), limits(kTile, -1e9f);
  float scores[kTile * kTile];
  std::uint32_t hits[kTile];
  measure(state, kTile * kTile * kDimensions, operations<float>(1), [&] {
    context.kernels->neighbors->screen_panel(panel.data(), panel.data(), offsets.data(),
                                             kDimensions, {}, limits.data(), scores, hits);
  });
}

KERNEL(box_distances) {
  const auto panel = bench::uniform_values<float>(kTile * kDimensions);
  const std::vector<float> low(kDimensions, 0.4f), high(kDimensions, 0.6f);
  float distances[kTile];
  measure(state, kTile * kDimensions, operations<float>(4), [&] {
    context.kernels->neighbors->box_distances(panel.data(), low.data(), high.data(), kDimensions,
                                              distances);
  });
}

KERNEL(reflect) {
  constexpr Index kMirrors = 16;
  const std::vector<double> mirrors(kMirrors * kDimensions);
  auto panel = bench::uniform_values(simd::kReflected * kDimensions);
  const Index cells = simd::kReflected * kMirrors * (kDimensions - kMirrors / 2);
  measure(state, cells, operations<double>(2), [&] {
    context.kernels->neighbors->reflect(mirrors.data(), kMirrors, kDimensions, panel.data());
  });
}

KERNEL(squared_distance) {
  const auto values = bench::uniform_values(2048);
  measure(state, 1024, operations<double>(4), [&] {
    context.kernels->exact->squared_distance(values.data(), values.data() + 1024, 1024, 1);
  });
}

KERNEL(spread) {
  auto values = bench::uniform_values(16 * 1024);
  std::vector<const double*> rows;
  for (Index row = 1; row < 16; ++row) rows.push_back(values.data() + row * 1024);
  measure(state, 15 * 1024, operations<double>(6),
          [&] { context.kernels->exact->spread(rows.data(), 15, 1024, values.data()); });
}

void search(benchmark::State& state, const Context& context, Index n, Index dimensions) {
  constexpr Index k = 10;
  const auto values = bench::uniform_values(n * dimensions);
  std::vector<std::int64_t> rows(n * k);
  std::vector<double> distances(n * k);
  measure(state, n, [&] {
    find_neighbors(context, {values.data(), n, dimensions},
                   {{rows.data(), n, k}, {distances.data(), n, k}});
  });
}

JOB(neighbors_20000x3) { search(state, context, 20'000, 3); }
JOB(neighbors_20000x10) { search(state, context, 20'000, 10); }
JOB(neighbors_4000x256) { search(state, context, 4'000, 256); }

constexpr Index kNodes = 20'000, kClasses = 8;

Graph knn_graph(const Context& context, Index dimensions) {
  constexpr Index k = 10;
  const auto values = bench::uniform_values(kNodes * dimensions);
  std::vector<std::int64_t> rows(kNodes * k);
  std::vector<double> weights(kNodes * k);
  find_neighbors(context, {values.data(), kNodes, dimensions},
                 {{rows.data(), kNodes, k}, {weights.data(), kNodes, k}});
  for (Index at = 0; at < kNodes * k; ++at) {
    weights[at] = std::exp(-4 * std::pow(weights[at] / weights[at / k * k + k - 1], 2));
  }
  return symmetric_graph(context, {rows.data(), kNodes, k}, weights.data());
}

KERNEL(apply_laplacian) {
  const Graph graph = knn_graph(context, 2);
  const Multigrid matrix(context, {graph, std::vector<double>(kNodes, 1)}, kClasses);
  std::vector<double> x = bench::uniform_values(kNodes * kClasses), out(x.size());
  measure(state, graph.edges() * kClasses, operations<double>(3),
          [&] { matrix.multiply(x.data(), out.data()); });
}

KERNEL(column_products) {
  constexpr Index kRows = 512, kHalf = bench::kUncached / 2;
  const double* values = bench::uncached_values(state);
  double sums[kClasses];
  measure(state, kHalf, bench::memory(16), [&] {
    for (Index at = 0; at < kHalf; at += kRows * kClasses) {
      context.kernels->exact->column_products(values + at, values + kHalf + at, kRows, kClasses,
                                              sums);
    }
  });
}

void solve(benchmark::State& state, const Context& context, Index dimensions) {
  const Graph graph = knn_graph(context, dimensions);
  const Buffer<bool> free(kNodes);
  std::vector<double> sources(kNodes * kClasses), values(kNodes * kClasses);
  for (Index node = 0; node < kNodes; ++node) free[node] = node >= kClasses;
  for (Index node = 0; node < kClasses; ++node) values[node * kClasses + node] = 1;
  measure(state, graph.edges() * kClasses, [&] {
    const Convergence result =
        propagate(context, graph.view(), free.data(), {sources.data(), kNodes, kClasses},
                  {values.data(), kNodes, kClasses}, {});
    state.counters["steps"] = static_cast<double>(result.steps);
  });
}

JOB(components_20000) {
  const Graph graph = knn_graph(context, 10);
  measure(state, graph.edges(), [&] { components(graph.view()); });
}

JOB(solve_20000x2) { solve(state, context, 2); }
JOB(solve_20000x10) { solve(state, context, 10); }

}  // namespace
}  // namespace fewlabel::graph
