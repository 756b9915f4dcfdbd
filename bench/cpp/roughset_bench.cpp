// An item is one cell, or one pair of rows on one feature.
#include <limits>
#include <numeric>

#include "common.hpp"
#include "roughset/ball_count.hpp"
#include "roughset/pair_list.hpp"
#include "roughset/reduct.hpp"

namespace fewlabel::roughset {
namespace {

using bench::measure;
using bench::operations;

constexpr Index kRows = 256, kFeatures = 64;
// Nearly half of the pairs are left after one feature.
const double kReach = reach_of(0.25);

struct Fixture {
  explicit Fixture(const Context& context)
      : labels([] {
          std::vector<std::int64_t> alternating(kRows);
          for (Index row = 0; row < kRows; ++row) alternating[row] = row % 2;
          return alternating;
        }()),
        table(context, {values.data(), kRows, kFeatures}, labels.data()),
        pairs(context, table, kReach, {true, true}, {0},
              count_neighbors(context, table, {0}, kReach)) {
    for (Index row = 0; row < kRows; ++row) {
      same += pairs.runs()[row].same.count;
      other += pairs.runs()[row].other.count;
    }
  }

  template <class Kernel>
  void measure_runs(benchmark::State& state, bench::Need need, const Kernel& kernel) const {
    measure(state, other, need, [&] {
      for (Index row = 0; row < kRows; ++row) kernel(row, pairs.runs()[row].other);
    });
  }

  std::vector<double> values = bench::uniform_values(kRows * kFeatures);
  std::vector<std::int64_t> labels;
  Table table;
  PairList pairs;
  Index same = 0, other = 0;
};

KERNEL(column_ranges) {
  constexpr Index kStrip = 512, kWidth = bench::kUncached / 72;
  const double* values = bench::uncached_values(state);
  std::vector<double> low(kStrip), high(kStrip);
  measure(state, bench::kUncached, bench::memory(8), [&] {
    for (Index at = 0; at + kStrip <= kWidth; at += kStrip) {
      context.kernels->roughset->column_ranges(values + at, kWidth, 72, kStrip, low.data(),
                                               high.data());
    }
  });
}

KERNEL(quantize_row) {
  const std::vector<double> values = bench::uniform_values(512), low(512),
                            factor(512, simd::kLevels);
  std::vector<std::int16_t> steps(512);
  measure(state, 512, operations<double>(4), [&] {
    context.kernels->roughset->quantize_row(values.data(), low.data(), factor.data(), 512,
                                            steps.data(), kBlock);
  });
}

void screen(benchmark::State& state, const Context& context, simd::Screen kind) {
  const Fixture data(context);
  std::vector<std::uint32_t> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  const Index pairs = kind == simd::Screen::kSame
                          ? data.same
                          : data.other + (kind == simd::Screen::kEntropy) * data.same;
  measure(state, pairs * kBlock, operations<std::int16_t>(4), [&] {
    simd::BlockBounds bounds{};
    context.kernels->roughset->screen_block(kind, data.table.block(1), rows.data(), kRows,
                                            data.pairs.runs(), data.pairs.pairs(),
                                            std::numeric_limits<double>::infinity(), &bounds);
  });
}

KERNEL(screen_impure) { screen(state, context, simd::Screen::kImpure); }
KERNEL(screen_entropy) { screen(state, context, simd::Screen::kEntropy); }
KERNEL(screen_other) { screen(state, context, simd::Screen::kOther); }
KERNEL(screen_same) { screen(state, context, simd::Screen::kSame); }

KERNEL(count_kept) {
  const Fixture data(context);
  data.measure_runs(state, operations<double>(4), [&](Index row, simd::Run run) {
    context.kernels->roughset->count_kept(data.pairs.pairs(), run, row,
                                          {data.values.data(), kReach, false});
  });
}

KERNEL(keep_pairs) {
  const Fixture data(context);
  std::uint32_t partner[kRows], limit[kRows];
  double distance[kRows];
  data.measure_runs(state, operations<double>(6), [&](Index row, simd::Run run) {
    context.kernels->roughset->keep_pairs(data.pairs.pairs(), run, row,
                                          {data.values.data(), kReach, false},
                                          {partner, distance, limit}, 0);
  });
}

KERNEL(set_limits) {
  const Fixture data(context);
  data.measure_runs(state, operations<float>(11), [&](Index, simd::Run run) {
    context.kernels->roughset->set_limits(data.pairs.pairs(), run, kReach);
  });
}

KERNEL(count_kept_by_all) {
  const Fixture data(context);
  data.measure_runs(state, operations<std::int16_t>(3 * kFeatures), [&](Index row, simd::Run run) {
    context.kernels->roughset->count_kept_by_all(data.pairs.pairs(), run, data.table.whole_rows(),
                                                 row, kReach);
  });
}

KERNEL(count_in_panel) {
  constexpr Index kDimensions = 8;
  const auto panel = bench::uniform_values(simd::kTile * kDimensions);
  const std::vector<std::int64_t> weights(simd::kTile, 1);
  std::int64_t counts[simd::kTile] = {};
  measure(state, simd::kTile * simd::kTile * kDimensions, operations<double>(3), [&] {
    context.kernels->roughset->count_in_panel(panel.data(), panel.data(), weights.data(),
                                              simd::kTile, kDimensions, kReach, counts);
  });
}

void reduce(benchmark::State& state, const Context& context, Index rows, Index features) {
  const auto values = bench::uniform_values(rows * features);
  std::vector<std::int64_t> labels(rows);
  for (Index row = 0; row < rows; ++row) labels[row] = row % 3;
  measure(state, rows * features, [&] {
    find_reduct(context, {context, {values.data(), rows, features}, labels.data()}, {});
  });
}

JOB(reduct_200x10000) { reduce(state, context, 200, 10'000); }
JOB(reduct_4000x20) { reduce(state, context, 4'000, 20); }

}  // namespace
}  // namespace fewlabel::roughset
