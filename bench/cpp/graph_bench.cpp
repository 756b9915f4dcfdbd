// For a kernel an item is one pair of points in one dimension; for a search it is one query.
#include "common.hpp"
#include "graph/neighbors.hpp"

namespace fewlabel::graph {
namespace {

using bench::measure;
using simd::kTile;

constexpr Index kDimensions = 64;

BENCH(screen_panel) {
  const auto panel = bench::uniform_values<float>(kTile * kDimensions);
  const std::vector<float> offsets(kTile), limits(kTile, -1e9f);
  float scores[kTile * kTile];
  std::uint32_t hits[kTile];
  measure(state, kTile * kTile * kDimensions, [&] {
    context.kernels->neighbors->screen_panel(panel.data(), panel.data(), offsets.data(),
                                             kDimensions, limits.data(), scores, hits);
  });
}

BENCH(box_distances) {
  const auto panel = bench::uniform_values<float>(kTile * kDimensions);
  const std::vector<float> low(kDimensions, 0.4f), high(kDimensions, 0.6f);
  float distances[kTile];
  measure(state, kTile * kDimensions, [&] {
    context.kernels->neighbors->box_distances(panel.data(), low.data(), high.data(), kDimensions,
                                              distances);
  });
}

BENCH(squared_distance) {
  const auto values = bench::uniform_values(2048);
  measure(state, 1024, [&] {
    context.kernels->exact->squared_distance(values.data(), values.data() + 1024, 1024, 1);
  });
}

BENCH(spread) {
  auto values = bench::uniform_values(16 * 1024);
  std::vector<const double*> rows;
  for (Index row = 1; row < 16; ++row) rows.push_back(values.data() + row * 1024);
  measure(state, 15 * 1024,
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

BENCH(neighbors_20000x3) { search(state, context, 20'000, 3); }
BENCH(neighbors_20000x10) { search(state, context, 20'000, 10); }
BENCH(neighbors_4000x256) { search(state, context, 4'000, 256); }

}  // namespace
}  // namespace fewlabel::graph
