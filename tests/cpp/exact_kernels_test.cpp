// Where a kernel promises the same bits everywhere, its oracle sums in the promised order.
#include <algorithm>

#include "harness.hpp"

namespace fewlabel::simd {
namespace {

using test::kAwkwardSizes;
using test::real_values;

template <class Term>
double sum_in_eights(Index count, const Term& term) {
  double sums[8] = {};
  for (Index at = 0; at < count / 8 * 8; ++at) sums[at % 8] += term(at);
  for (const int half : {4, 2, 1}) {
    for (int at = 0; at < half; ++at) sums[at] += sums[at + half];
  }
  for (Index at = count / 8 * 8; at < count; ++at) sums[0] += term(at);
  return sums[0];
}

TEST(vector_sums_round_in_the_fixed_order) {
  const ExactKernels& kernels = *context.kernels->exact;
  for (const Index count : kAwkwardSizes) {
    const std::vector<double> a = real_values(count, 1), b = real_values(count, 2);
    CHECK(kernels.dot(a.data(), b.data(), count) ==
          sum_in_eights(count, [&](Index at) { return a[at] * b[at]; }));
    CHECK(kernels.squared_distance(a.data(), b.data(), count, 0.3) ==
          sum_in_eights(count, [&](Index at) { return test::square((a[at] - b[at]) * 0.3); }));
    std::vector<double> sum = a;
    kernels.add_multiple(sum.data(), 0.3, b.data(), count);
    for (Index at = 0; at < count; ++at) CHECK(sum[at] == a[at] + 0.3 * b[at]);
  }
}

TEST(spreads_and_moments_match_two_passes) {
  const ExactKernels& kernels = *context.kernels->exact;
  const Index first = 3;
  for (const Index count : kAwkwardSizes) {
    for (const Index n : {2, 11}) {
      const std::vector<double> values = real_values(n * (first + count), 3);
      const std::vector<const double*> rows = test::row_pointers(values, first + count);
      const std::vector<double> low = real_values(count, 4), factor = real_values(count, 5);
      std::vector<double> spreads(first + count), means(count), squares(count);
      kernels.spread(rows.data(), n, first + count, spreads.data());
      kernels.moments(rows.data(), n, first, count, low.data(), factor.data(), means.data(),
                      squares.data());
      for (Index a = 0; a < count; ++a) {
        double mean = 0, deviations = 0;
        for (const double* row : rows) mean += row[first + a] / n;
        for (const double* row : rows) deviations += test::square(row[first + a] - mean);
        CHECK(test::close(spreads[first + a], std::sqrt(deviations / (n - 1))));
        CHECK(test::close(means[a], (mean - low[a]) * factor[a]));
        CHECK(test::close(squares[a], deviations * test::square(factor[a])));
      }
    }
  }
}

TEST(the_laplacian_and_its_sweeps_are_applied_to_a_block_at_every_width) {
  // The block is the rows from 2 on. Each has edges to some earlier rows, to 0, and to later rows.
  const Index n = 9;
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> targets;
  std::vector<RowSplit> splits;
  for (int row = 0; row < n; ++row) {
    RowSplit split{0, 0, 0.3 + 0.01 * row, 0.1 * row};
    for (int other = 2; other < row; other += 2, ++split.earlier) targets.push_back(other);
    if (row % 3) targets.push_back(0);
    for (int other = row + 1; other < n; other += 3, ++split.later) targets.push_back(other);
    starts.push_back(targets.size());
    splits.push_back(split);
  }
  const std::vector<double> weights = real_values(targets.size(), 6), ground = real_values(n, 7);
  for (Index width = kColumnStep; width <= 68; width += kColumnStep) {
    const LaplacianRows matrix{starts.data(), targets.data(), weights.data(), ground.data(),
                               splits.data(), width,          width % 8 == 0};
    const std::vector<double> x = real_values(n * width, 9), b = real_values(n * width, 10);
    for (const Apply mode : {Apply::kProduct, Apply::kResidual, Apply::kSweepForward,
                             Apply::kLeftBySweep, Apply::kSweepBack}) {
      std::vector<double> found(n * width), expected(n * width);
      context.kernels->exact->apply_laplacian(mode, matrix, 2, n, x.data(), b.data(), found.data());
      for (Index turn = 2 * width; turn < n * width; ++turn) {
        const Index at = mode == Apply::kSweepBack ? (n + 2) * width - 1 - turn : turn,
                    row = at / width;
        double product = ground[row] * x[at], forward = b[at], left = splits[row].surplus * x[at];
        double back = b[at] + left;
        for (Index edge = starts[row]; edge < starts[row + 1]; ++edge) {
          const Index target = targets[edge], other = target * width + at % width;
          const bool is_earlier = 2 <= target && target < row;
          product += weights[edge] * (x[at] - x[other]);
          forward += is_earlier ? weights[edge] * expected[other] : 0;
          left += is_earlier ? 0 : weights[edge] * x[other];
          back += weights[edge] * (target > row ? expected[other] : x[other]);
        }
        const double by_mode[] = {product, b[at] - product, forward * splits[row].step, left,
                                  back * splits[row].step};
        expected[at] = by_mode[static_cast<int>(mode)];
      }
      CHECK(found == expected);
    }
  }
}

TEST(each_column_is_combined_with_its_own_factor) {
  const Index width = 3 * kColumnStep, rows = 5;
  const auto a = real_values(rows * width, 1), factors = real_values(width, 2);
  std::vector<double> found = real_values(rows * width, 3), expected = found;
  context.kernels->exact->combine_columns(a.data(), factors.data(), found.data(), rows, width,
                                          found.data());
  for (Index at = 0; at < rows * width; ++at)
    expected[at] = a[at] + factors[at % width] * expected[at];
  CHECK(found == expected);
}

TEST(column_products_are_summed_down_each_column) {
  for (const Index rows : {0, 1, 13}) {
    for (const Index width : {kColumnStep, 3 * kColumnStep}) {
      const std::vector<double> a = real_values(rows * width, 11);
      std::vector<double> b = real_values(rows * width, 12), found(width, -1), expected(width);
      double largest = 0;
      for (Index at = 0; at < rows * width; ++at) {
        b[at] -= 0.7;
        expected[at % width] += a[at] * b[at];
        largest = std::max(largest, std::abs(b[at]));
      }
      CHECK(largest ==
            context.kernels->exact->column_products(a.data(), b.data(), rows, width, found.data()));
      CHECK(found == expected);
    }
  }
}

TEST(correlations_are_added_without_their_sign) {
  for (const Index rows : {1, 2, 17}) {
    std::vector<double> block = real_values(rows * kBlock, 13);
    for (double& value : block) value -= 0.5;
    const std::vector<double> columns = real_values(kCorrelated * rows, 14);
    std::vector<double> expected = real_values(kBlock, 15);
    const std::vector<double> before = expected;
    for (Index count = 1; count <= kCorrelated; ++count) {
      for (int lane = 0; lane < kBlock; ++lane) {
        double product = 0;
        for (Index row = 0; row < rows; ++row) {
          product += columns[(count - 1) * rows + row] * block[row * kBlock + lane];
        }
        expected[lane] += std::abs(product);
      }
      std::vector<double> sums = before;
      context.kernels->exact->add_correlations(block.data(), columns.data(), count, rows,
                                               sums.data());
      CHECK(sums == expected);
    }
  }
}

}  // namespace
}  // namespace fewlabel::simd
