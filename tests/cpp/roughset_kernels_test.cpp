// The kernels that take plain arrays. roughset_test.cpp reaches the others through a pair list.
#include <algorithm>

#include "harness.hpp"

namespace fewlabel::simd {
namespace {

TEST(column_ranges_widen_and_notice_any_value_that_is_not_finite) {
  const Index rows = 3;
  for (const Index count : test::kAwkwardSizes) {
    const Index stride = count + 2;
    std::vector<double> values = test::real_values((rows - 1) * stride + count, 1), low, high;
    values[count] = NAN;  // Between two rows.
    const auto finite = [&] {
      low.assign(count, 0.4);
      high.assign(count, 0.6);
      return context.kernels->roughset->column_ranges(values.data(), stride, rows, count,
                                                      low.data(), high.data());
    };
    CHECK(finite());
    for (Index a = 0; a < count; ++a) {
      CHECK(low[a] == std::min({0.4, values[a], values[stride + a], values[2 * stride + a]}));
      CHECK(high[a] == std::max({0.6, values[a], values[stride + a], values[2 * stride + a]}));
    }
    for (const Index at : {Index{0}, stride + count / 2, 2 * stride + count - 1}) {
      for (const double bad : {NAN, INFINITY, -INFINITY}) {
        values[at] = bad;
        CHECK(!finite());
      }
      values[at] = 0;
    }
  }
}

TEST(a_row_is_rounded_into_blocks_with_a_tail_of_zeros) {
  const Index stride = 3 * kBlock;
  for (const Index count : test::kAwkwardSizes) {
    std::vector<double> values = test::real_values(count, 2);
    values.back() = 1;
    const std::vector<double> low(count, -1), factor(count, kLevels / 2);
    const Index blocks = ceil_div(count, kBlock);
    std::vector<std::int16_t> found((blocks - 1) * stride + kBlock, -1), expected = found;
    for (Index a = 0; a < blocks * kBlock; ++a) {
      expected[a / kBlock * stride + a % kBlock] =
          a < count ? std::lround((values[a] - low[a]) * factor[a]) : 0;
    }
    context.kernels->roughset->quantize_row(values.data(), low.data(), factor.data(), count,
                                            found.data(), stride);
    CHECK(found == expected);
  }
}

TEST(a_limit_lies_just_below_the_largest_gap_that_keeps_its_pair) {
  const double reach = 1.2;
  for (const Index count : test::kAwkwardSizes) {
    std::vector<double> distances = test::real_values(1 + count + kPadding, 5);
    std::vector<std::uint32_t> limits(distances.size());
    context.kernels->roughset->set_limits({nullptr, distances.data(), limits.data()}, {1, count},
                                          reach);
    for (Index at = 1; at <= count; ++at) {
      const double exact = std::sqrt(std::min(reach - distances[at], 1.001)) * kLevels;
      const std::uint32_t limit = limits[at] >> 16;
      CHECK(limit == (limits[at] & 0xffff) && exact - 1.03 <= limit && limit <= exact);
    }
  }
}

TEST(a_panel_count_includes_the_boundary) {
  const std::vector<double> copies = test::grid_values(kTile, 9, 5);
  const std::vector<std::int64_t> weights(copies.begin(), copies.end());
  for (const Index dimensions : {1, 15, 16, 17, 49}) {
    const std::vector<double> queries = test::grid_values(dimensions * kTile, 3, 3);
    const std::vector<double> panel = test::grid_values(dimensions * kTile, 3, 4);
    for (const int count : {1, 19, kTile}) {
      for (const double reach : {0.0, 9.0, 1.0 * dimensions}) {
        std::vector<std::int64_t> found(kTile, 5), expected = found;
        for (int lane = 0; lane < kTile; ++lane) {
          for (int point = 0; point < count; ++point) {
            double sum = 0;
            for (Index a = 0; a < dimensions; ++a) {
              sum += test::square(queries[a * kTile + lane] - panel[a * kTile + point]);
            }
            expected[lane] += sum <= reach ? weights[point] : 0;
          }
        }
        context.kernels->roughset->count_in_panel(queries.data(), panel.data(), weights.data(),
                                                  count, dimensions, reach, found.data());
        CHECK(found == expected);
      }
    }
  }
}

}  // namespace
}  // namespace fewlabel::simd
