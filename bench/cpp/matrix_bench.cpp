#include <algorithm>

#include "common.hpp"
#include "matrix/passes.hpp"

namespace fewlabel::matrix {
namespace {

using bench::measure;

constexpr Index kRows = 10'000, kColumns = 2'000, kStored = 200, kAxes = 64;

// Cells of counts: each stores a tenth of the columns.
struct Cells {
  Cells() : values(bench::uniform_values<float>(kRows * kStored)), out(values.size()) {
    for (Index row = 0; row <= kRows; ++row) starts.push_back(row * kStored);
    std::mt19937 random(0);
    for (Index at = 0; at < kRows * kStored; ++at) {
      indices.push_back(static_cast<std::int32_t>(at % kStored * 10 + random() % 10));
    }
  }
  Rows<float> rows() const {
    return {values.data(), indices.data(), starts.data(), kRows, kColumns};
  }

  std::vector<float> values, out;
  std::vector<std::int32_t> indices;
  std::vector<std::int64_t> starts;
};

JOB(sparse_moments) {
  const Cells X;
  std::vector<double> moments(5 * kColumns);
  measure(state, kRows * kStored, [&] { column_moments(context, X.rows(), moments.data()); });
}

JOB(sparse_logs) {
  Cells X;
  const std::vector<double> factors(kRows, 3);
  measure(state, kRows * kStored,
          [&] { take_logs(context, X.rows(), factors.data(), kColumns, X.out.data()); });
}

JOB(sparse_ranks) {
  Cells X;
  auto sorted = bench::uniform_values(kColumns * 128);
  for (auto at = sorted.begin(); at != sorted.end(); at += 128) std::sort(at, at + 128);
  measure(state, kRows * kStored,
          [&] { mid_ranks(context, X.rows(), {sorted.data(), kColumns, 128}, X.out.data()); });
}

JOB(sparse_products_64_axes) {
  const Cells X;
  const auto axes = bench::uniform_values(kColumns * kAxes);
  std::vector<double> points(kRows * kAxes), squares(kRows), back(axes.size());
  measure(state, 2 * kRows * kStored, [&] {
    product(context, X.rows(), {axes.data(), kColumns, kAxes}, axes.data(), points.data(),
            squares.data());
    transposed_product(context, X.rows(), {points.data(), kRows, kAxes}, back.data());
  });
}

}  // namespace
}  // namespace fewlabel::matrix
