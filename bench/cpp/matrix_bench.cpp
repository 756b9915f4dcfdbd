// For a pass an item is a stored value, and for a product a stored value and an axis.
#include <algorithm>

#include "common.hpp"
#include "matrix/columns.hpp"
#include "matrix/passes.hpp"
#include "matrix/products.hpp"
#include "matrix/ranges.hpp"

namespace fewlabel::matrix {
namespace {

using bench::measure;
using bench::operations;

constexpr Index kRows = 2'000, kColumns = 5'000, kStored = 500, kAxes = 64;
constexpr Index kCached = 512;  // Values in a row for a kernel.

// Cells of counts: each stores a tenth of the columns.
template <class T>
struct Cells {
  Cells() : values(bench::uniform_values<T>(kRows * kStored)), out(values.size()) {
    for (Index row = 0; row <= kRows; ++row) starts.push_back(row * kStored);
    std::mt19937 random(0);
    for (Index at = 0; at < kRows * kStored; ++at) {
      indices.push_back(static_cast<std::int32_t>(at % kStored * 10 + random() % 10));
    }
  }
  Rows<T> rows() const { return {values.data(), indices.data(), starts.data(), kRows, kColumns}; }

  std::vector<T> values, out;
  std::vector<std::int32_t> indices;
  std::vector<std::int64_t> starts;
};

// A sparse pass must at least read each value and its column.
const bench::Need kCellBytes = bench::memory(sizeof(float) + sizeof(std::int32_t));

KERNEL(widen_ranges) {
  const auto values = bench::uniform_values(kCached);
  std::vector<double> low(kCached), high(kCached);
  measure(state, kCached, operations<double>(2), [&] {
    context.kernels->of_doubles->widen_ranges(values.data(), kCached, low.data(), high.data());
  });
}

KERNEL(add_moments) {
  const auto values = bench::uniform_values(kCached);
  std::vector<double> sums(kCached), squares(kCached), gaps(kCached);
  measure(state, kCached, operations<double>(7), [&] {
    context.kernels->of_doubles->add_moments(values.data(), kCached, values.data(), values.data(),
                                             sums.data(), squares.data(), gaps.data());
  });
}

KERNEL(take_logs) {
  const auto values = bench::uniform_values(kCached);
  std::vector<double> out(kCached);
  measure(state, kCached, operations<double>(32),
          [&] { context.kernels->of_doubles->take_logs(values.data(), kCached, 3, out.data()); });
}

KERNEL(undo_logs) {
  const auto values = bench::uniform_values(kCached);
  std::vector<double> out(kCached);
  measure(state, kCached, operations<double>(26),
          [&] { context.kernels->of_doubles->undo_logs(values.data(), kCached, 1, out.data()); });
}

KERNEL(row_moments) {
  const auto values = bench::uniform_values(kCached);
  double sums[5];
  measure(state, kCached, operations<double>(26), [&] {
    context.kernels->of_doubles->row_moments(values.data(), values.data(), kCached, true, sums);
  });
}

KERNEL(sort_lanes) {
  constexpr Index kCount = 128, kComparisons = 1471;
  auto panel = bench::uniform_values(kCount * simd::kLaneStep);
  measure(state, kComparisons * simd::kLaneStep, operations<double>(2),
          [&] { context.kernels->algebra->sort_lanes(panel.data(), kCount, simd::kLaneStep); });
}

JOB(dense_shapes) {
  const auto values = bench::uniform_values(50 * kColumns);
  std::vector<double> shapes(4 * kColumns);
  measure(state, 50 * kColumns, bench::memory(8),
          [&] { column_shapes(context, {values.data(), 50, kColumns}, shapes.data()); });
}

JOB(dense_columns) {
  const auto values = bench::uniform_values(50 * kColumns);
  const Rows<double> X{values.data(), nullptr, nullptr, 50, kColumns};
  std::vector<std::int64_t> columns;
  for (Index column = 0; column < kColumns; column += 2) columns.push_back(column);
  std::vector<double> out(50 * kColumns / 2);
  measure(state, 50 * kColumns, bench::memory(8),
          [&] { take_columns(context, X, columns.data(), kColumns / 2, out.data()); });
}

JOB(tame_ranges_5000) {
  constexpr Index kGroups = 8;
  auto ends = bench::uniform_values(2 * kGroups * kColumns);
  sort_columns(context, {ends.data(), 2 * kGroups, kColumns}, ends.data());
  const auto of_one_unit = std::make_unique<bool[]>(kColumns);
  std::vector<double> out(kRangeRows * kColumns);
  measure(state, kColumns, [&] {
    tame_ranges({ends.data(), kGroups, kColumns}, {&ends[kGroups * kColumns], kGroups, kColumns},
                of_one_unit.get(), 20, {out.data(), kRangeRows, kColumns});
  });
}

JOB(sparse_moments) {
  const Cells<float> X;
  std::vector<double> moments(5 * kColumns);
  measure(state, kRows * kStored, kCellBytes,
          [&] { column_moments(context, X.rows(), moments.data()); });
}

JOB(sparse_extremes) {
  constexpr Index kGroups = 32;
  const Cells<float> X;
  std::vector<std::int64_t> groups;
  for (Index row = 0; row < kRows; ++row) groups.push_back(row % kGroups);
  std::vector<double> lows(kGroups * kColumns), highs(lows.size());
  measure(state, kRows * kStored, kCellBytes, [&] {
    group_extremes(context, X.rows(), groups.data(), {lows.data(), kGroups, kColumns},
                   {highs.data(), kGroups, kColumns});
  });
}

JOB(sparse_columns) {
  Cells<float> X;
  std::vector<std::int32_t> places(kColumns), indices(X.indices.size());
  for (std::int32_t column = 0; column < kColumns; ++column) {
    places[column] = column % 3 ? column : -1;
  }
  std::vector<std::int64_t> starts(kRows + 1);
  measure(state, kRows * kStored, kCellBytes, [&] {
    count_cells(context, X.rows(), places.data(), starts.data());
    copy_cells(context, X.rows(), places.data(), starts.data(), X.out.data(), indices.data());
  });
}

JOB(sparse_ranks) {
  Cells<float> X;
  auto sorted = bench::uniform_values(kColumns * 128);
  for (auto at = sorted.begin(); at != sorted.end(); at += 128) std::sort(at, at + 128);
  measure(state, kRows * kStored, kCellBytes,
          [&] { mid_ranks(context, X.rows(), {sorted.data(), kColumns, 128}, X.out.data()); });
}

template <class T>
void multiply(benchmark::State& state, const Context& context, bool transposed) {
  const Cells<T> X;
  auto axes = bench::uniform_values<T>(kColumns * kAxes);
  auto points = bench::uniform_values<T>(kRows * kAxes);
  measure(state, kRows * kStored * kAxes, operations<T>(1), [&] {
    transposed ? transposed_product(context, X.rows(), {points.data(), kRows, kAxes}, axes.data())
               : product(context, X.rows(), {axes.data(), kColumns, kAxes}, points.data());
  });
}

JOB(sparse_product) { multiply<float>(state, context, false); }
JOB(sparse_product_of_doubles) { multiply<double>(state, context, false); }
JOB(sparse_transposed_product) { multiply<float>(state, context, true); }

}  // namespace
}  // namespace fewlabel::matrix
