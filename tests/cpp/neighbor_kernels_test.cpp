// On small whole numbers float32 is exact, fused or not, so these oracles need no tolerance.
#include <algorithm>

#include "harness.hpp"

namespace fewlabel::simd {
namespace {

std::vector<float> grid_floats(Index count, int levels, unsigned seed) {
  const std::vector<double> values = test::grid_values(count, levels, seed);
  return {values.begin(), values.end()};
}

// Rounded up to whole numbers, which leaves them bounds.
std::vector<float> tail_lengths(const std::vector<float>& panel, int checks) {
  std::vector<float> tails(checks * kTile);
  for (int at = 0; at < checks * kTile; ++at) {
    for (std::size_t cell = (kFirstCheck << at / kTile) * kTile + at % kTile; cell < panel.size();
         cell += kTile) {
      tails[at] += panel[cell] * panel[cell];
    }
    tails[at] = std::ceil(std::sqrt(tails[at]));
  }
  return tails;
}

TEST(the_panel_screen_reports_every_score_within_its_limit) {
  const std::pair<Index, int> shapes[] = {{1, 0}, {2, 0},  {7, 0}, {33, 0},
                                          {9, 1}, {17, 2}, {33, 3}};
  for (const auto& [dimensions, checks] : shapes) {
    const std::vector<float> queries = grid_floats(dimensions * kTile, 5, 1);
    const std::vector<float> panel = grid_floats(dimensions * kTile, 5, 2);
    const std::vector<float> offsets = grid_floats(kTile, 9, 3);
    const std::vector<float> query_tails = tail_lengths(queries, checks);
    const std::vector<float> point_tails = tail_lengths(panel, checks);
    const Tails tails{checks, query_tails.data(), point_tails.data()};
    std::vector<float> expected(kTile * kTile), least(kTile, INFINITY);
    for (int at = 0; at < kTile * kTile; ++at) {
      const int point = at / kTile, lane = at % kTile;
      expected[at] = offsets[point];
      for (Index a = 0; a < dimensions; ++a) {
        expected[at] -= queries[a * kTile + lane] * panel[a * kTile + point];
      }
      least[lane] = std::min(least[lane], expected[at]);
    }
    // No lane has a hit, then one has, on its very limit, and then all have many.
    for (int open = -1; open <= kTile; ++open) {
      std::vector<float> limits = least, scores(kTile * kTile);
      for (int lane = 0; lane < kTile; ++lane) limits[lane] += open == kTile ? 9 : -(lane != open);
      std::vector<std::uint32_t> hits(kTile, ~0u);
      const std::uint32_t hit_points = context.kernels->neighbors->screen_panel(
          queries.data(), panel.data(), offsets.data(), dimensions, tails, limits.data(),
          scores.data(), hits.data());
      for (int point = 0; point < kTile; ++point) {
        std::uint32_t lanes = 0;
        for (int lane = 0; lane < kTile; ++lane) {
          if (expected[point * kTile + lane] > limits[lane]) continue;
          lanes |= 1u << lane;
          CHECK(scores[point * kTile + lane] == expected[point * kTile + lane]);
        }
        CHECK((hit_points >> point & 1) == (lanes != 0));
        CHECK(lanes == 0 || hits[point] == lanes);
      }
    }
  }
}

TEST(box_distances_are_to_the_nearest_point_of_the_box) {
  for (const Index dimensions : {1, 2, 7, 33}) {
    const std::vector<float> queries = grid_floats(dimensions * kTile, 12, 4);
    const std::vector<float> low = grid_floats(dimensions, 8, 5);
    std::vector<float> high = grid_floats(dimensions, 4, 6), found(kTile), expected(kTile);
    float total = 0;
    for (Index a = 0; a < dimensions; ++a) {
      high[a] += low[a];
      for (int lane = 0; lane < kTile; ++lane) {
        const float query = queries[a * kTile + lane];
        const float gap = query - std::clamp(query, low[a], high[a]);
        expected[lane] += gap * gap;
        total += gap * gap;
      }
    }
    CHECK(total == context.kernels->neighbors->box_distances(
                       queries.data(), low.data(), high.data(), dimensions, found.data()));
    CHECK(found == expected);
  }
}

TEST(mirrors_reflect_every_row_in_turn) {
  for (const Index dimensions : {1, 2, 7, 33}) {
    const Index count = (dimensions + 1) / 2;
    std::vector<double> mirrors = test::real_values(count * dimensions, 7);
    std::vector<double> found = test::real_values(dimensions * kReflected, 8), expected = found;
    for (Index j = 0; j < count; ++j) {
      double* mirror = &mirrors[j * dimensions];
      for (Index a = 0; a < dimensions; ++a) mirror[a] = a < j ? 0 : mirror[a] / 4;
      for (int lane = 0; lane < kReflected; ++lane) {
        double product = 0;
        for (Index a = 0; a < dimensions; ++a)
          product += mirror[a] * expected[a * kReflected + lane];
        for (Index a = 0; a < dimensions; ++a)
          expected[a * kReflected + lane] -= product * mirror[a];
      }
    }
    context.kernels->neighbors->reflect(mirrors.data(), count, dimensions, found.data());
    for (std::size_t at = 0; at < found.size(); ++at) CHECK(test::close(found[at], expected[at]));
  }
}

}  // namespace
}  // namespace fewlabel::simd
