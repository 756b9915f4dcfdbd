// An item is one cell, or for safe labelling one row that gets a label.
#include <algorithm>

#include "common.hpp"
#include "subspace/pearson.hpp"
#include "subspace/safe_labels.hpp"

namespace fewlabel::subspace {
namespace {

using bench::measure;
using bench::operations;
using simd::kBlock;

constexpr Index kRows = 200;

KERNEL(add_correlations) {
  const auto values = bench::uniform_values(kRows * kBlock);
  double sums[kBlock] = {};
  measure(state, simd::kCorrelated * kRows * kBlock, operations<double>(2), [&] {
    context.kernels->exact->add_correlations(values.data(), values.data(), simd::kCorrelated, kRows,
                                             sums);
  });
}

KERNEL(moments) {
  constexpr Index kWidth = 256;
  const auto values = bench::uniform_values(kRows * kWidth);
  std::vector<const double*> rows;
  for (Index row = 0; row < kRows; ++row) rows.push_back(&values[row * kWidth]);
  double mean[kWidth], squares[kWidth];
  measure(state, kRows * kWidth, operations<double>(5), [&] {
    context.kernels->exact->moments(rows.data(), kRows, 0, kWidth, rows[0], rows[1], mean, squares);
  });
}

KERNEL(dot) {
  const auto values = bench::uniform_values(1024);
  measure(state, 512, operations<double>(2),
          [&] { context.kernels->exact->dot(values.data(), values.data() + 512, 512); });
}

KERNEL(add_multiple) {
  auto values = bench::uniform_values(1024);
  measure(state, 512, operations<double>(2), [&] {
    context.kernels->exact->add_multiple(values.data(), 1e-9, values.data() + 512, 512);
  });
}

JOB(select_50_of_10000) {
  const auto values = bench::uniform_values(kRows * 10'000);
  std::vector<std::int64_t> labels(kRows);
  for (Index row = 0; row < kRows; ++row) labels[row] = row % 3 - 1;
  measure(state, kRows * 10'000,
          [&] { select_features(context, {values.data(), kRows, 10'000}, labels.data(), {50}); });
}

void label(benchmark::State& state, const Context& context, std::optional<double> ridge) {
  constexpr Index kLabelled = 20, kGroup = 60, kClasses = 4;
  const auto values = bench::uniform_values(kGroup * kGroup);
  bool candidates[kGroup][kClasses];
  for (Index row = 0; row < kGroup; ++row) {
    for (Index k = 0; k < kClasses; ++k)
      candidates[row][k] = row >= kLabelled || k == row % kClasses;
  }
  std::int64_t labels[kGroup];
  measure(state, kGroup - kLabelled, [&] {
    label_safely(context, {values.data(), kGroup, kGroup}, {candidates[0], kGroup, kClasses},
                 {kLabelled, 5, ridge, false}, labels);
  });
}

KERNEL(safe_labels_nearest) { label(state, context, {}); }
KERNEL(safe_labels_ridge) { label(state, context, 1.0); }

}  // namespace
}  // namespace fewlabel::subspace
