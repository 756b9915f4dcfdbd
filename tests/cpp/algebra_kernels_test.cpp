#include <algorithm>
#include <limits>

#include "harness.hpp"

namespace fewlabel::simd {
namespace {

using test::kAwkwardSizes;
using test::real_values;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

const Kernels& baseline() { return select_kernels("baseline"); }

TEST(a_product_sums_each_cell_in_order) {
  for (const Index rows : {1, 2, 3, 4, 9}) {
    for (const Index columns : {8, 16, 40}) {
      for (const Index depth : {0, 1, 13}) {
        const auto left = real_values(rows * (depth + 1), 1),
                   right = real_values(depth * columns, 2);
        for (const bool adds : {false, true}) {
          std::vector<double> found = real_values(rows * columns, 3), expected = found;
          context.kernels->algebra->multiply({left.data(), depth + 1, right.data(), columns,
                                              found.data(), columns, rows, depth, columns, adds});
          for (Index at = 0; at < rows * columns; ++at) {
            expected[at] *= adds;
            for (Index k = 0; k < depth; ++k) {
              expected[at] +=
                  left[at / columns * (depth + 1) + k] * right[k * columns + at % columns];
            }
          }
          CHECK(found == expected);
        }
      }
    }
  }
}

TEST(exp_is_that_of_the_library_with_the_same_bits_on_every_set) {
  for (const Index count : kAwkwardSizes) {
    std::vector<double> values = real_values(count, 4);
    for (Index at = 0; at < count; ++at) values[at] = (values[at] - 0.5) * (at % 2 ? 1199 : 3);
    std::vector<double> found = values, plain = values;
    context.kernels->algebra->exponentiate(found.data(), count);
    baseline().algebra->exponentiate(plain.data(), count);
    CHECK(found == plain);
    for (Index at = 0; at < count; ++at)
      CHECK(test::close(found[at] / std::exp(values[at]), 1, 1e-15));
  }
  double edges[] = {0, -601, -kInfinity, 710, std::nan("")};
  context.kernels->algebra->exponentiate(edges, 5);
  CHECK(edges[0] == 1 && edges[1] == 0 && edges[2] == 0 && edges[3] == kInfinity &&
        std::isnan(edges[4]));
}

TEST(logs_are_those_of_the_library_over_the_whole_range) {
  const TableKernels<double>& kernels = *context.kernels->of_doubles;
  std::vector<double> values = real_values(2001, 5), found(values.size()), plain(values.size());
  for (int at = 0; at < 2001; ++at)
    values[at] = std::ldexp(values[at] - 0.5, at % 2 ? at - 1000 : at % 8);
  kernels.take_logs(values.data(), 2001, 3, found.data());
  baseline().of_doubles->take_logs(values.data(), 2001, 3, plain.data());
  CHECK(found == plain);
  for (int at = 0; at < 2001; ++at) {
    const double expected = std::copysign(std::log1p(3 * std::abs(values[at])), values[at]);
    CHECK(test::close(found[at] / expected, 1, 1e-15));
  }
  const std::vector<double> counts = test::grid_values(257, 5000, 6);
  std::vector<double> back(257);
  kernels.take_logs(counts.data(), 257, 1, back.data());
  kernels.undo_logs(back.data(), 257, 1, back.data());
  CHECK(back == counts);
}

TEST(a_softmax_gives_barred_classes_nothing) {
  constexpr Index kClasses = 5, kWidth = 16;
  std::vector<double> logits = real_values(kClasses * kWidth, 7), totals(kWidth);
  for (Index at = 0; at < kClasses * kWidth; ++at)
    logits[at] = at % 7 ? 30 * logits[at] : -kInfinity;
  std::vector<double> shares = logits;
  context.kernels->algebra->softmax(shares.data(), kClasses, kWidth, totals.data());
  for (Index at = 0; at < kClasses * kWidth; ++at) {
    double total = 0;
    for (Index k = 0; k < kClasses; ++k) total += std::exp(logits[k * kWidth + at % kWidth]);
    CHECK(test::close(shares[at], std::exp(logits[at]) / total));
    CHECK(test::close(totals[at % kWidth], std::log(total)));
  }
}

TEST(each_lane_is_sorted) {
  constexpr Index kWidth = 2 * kLaneStep;
  for (const Index count : kAwkwardSizes) {
    const std::vector<double> values = test::grid_values(count * kWidth, 40, 8);
    std::vector<double> found = values;
    context.kernels->algebra->sort_lanes(found.data(), count, kWidth);
    for (Index lane = 0; lane < kWidth; ++lane) {
      std::vector<double> expected;
      for (Index at = 0; at < count; ++at) expected.push_back(values[at * kWidth + lane]);
      std::sort(expected.begin(), expected.end());
      for (Index at = 0; at < count; ++at) CHECK(found[at * kWidth + lane] == expected[at]);
    }
  }
}

}  // namespace
}  // namespace fewlabel::simd
