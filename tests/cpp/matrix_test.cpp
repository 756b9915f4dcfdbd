#include <algorithm>
#include <numeric>

#include "harness.hpp"
#include "matrix/columns.hpp"
#include "matrix/passes.hpp"
#include "matrix/products.hpp"

namespace fewlabel::matrix {
namespace {

// One table in both forms. A third of its cells are 0.
struct Table {
  Table(Index n_rows, Index n_columns)
      : rows(n_rows), columns(n_columns), cells(test::grid_values(rows * columns, 3, 1)) {
    for (Index at = 0; at < rows * columns; ++at) {
      if (at % columns == 0) starts.push_back(static_cast<Index>(values.size()));
      if (cells[at] == 0) continue;
      values.push_back(static_cast<float>(cells[at]));
      indices.push_back(static_cast<std::int32_t>(at % columns));
    }
    starts.push_back(static_cast<Index>(values.size()));
  }
  Rows<double> dense() const { return {cells.data(), nullptr, nullptr, rows, columns}; }
  Rows<float> sparse() const {
    return {values.data(), indices.data(), starts.data(), rows, columns};
  }

  Index rows, columns;
  std::vector<double> cells;
  std::vector<float> values;
  std::vector<std::int32_t> indices;
  std::vector<std::int64_t> starts;
};

TEST(moments_count_the_zeros_that_are_not_stored) {
  const Table X(1025, 9);
  std::vector<double> of_dense(5 * X.columns), of_sparse(5 * X.columns);
  column_moments(context, X.dense(), of_dense.data());
  column_moments(context, X.sparse(), of_sparse.data());
  for (Index column = 0; column < X.columns; ++column) {
    double mean = 0, square = 0;
    for (Index row = 0; row < X.rows; ++row) {
      mean += X.cells[row * X.columns + column] / 1025;
      square += test::square(X.cells[row * X.columns + column]) / 1025;
    }
    const double expected[] = {0, 2, mean, std::sqrt(square - mean * mean), 0};
    for (Index kind = 0; kind < 5; ++kind) {
      CHECK(test::close(of_dense[kind * X.columns + column], expected[kind]));
      CHECK(test::close(of_sparse[kind * X.columns + column], expected[kind]));
    }
  }
}

TEST(sparse_products_sum_over_all_cells) {
  for (const Table& X : {Table(300, 7), Table(5, 700), Table(1, 9)}) {
    for (const Index width : {1, 7, 8, 9, 64, 65, 129}) {
      // Small whole numbers, whose sums are exact.
      const auto grid = test::grid_values((X.columns + X.rows) * width, 9, 2);
      const std::vector<float> right(grid.begin(), grid.begin() + X.columns * width);
      const std::vector<float> left(grid.begin() + X.columns * width, grid.end());
      std::vector<float> by_row(left.size()), by_column(right.size());
      product(context, X.sparse(), {right.data(), X.columns, width}, by_row.data());
      transposed_product(context, X.sparse(), {left.data(), X.rows, width}, by_column.data());
      for (Index at = 0; at < X.rows * X.columns; ++at) {
        const auto x = static_cast<float>(X.cells[at]);
        for (Index k = 0; k < width; ++k) {
          by_row[at / X.columns * width + k] -= x * right[at % X.columns * width + k];
          by_column[at % X.columns * width + k] -= x * left[at / X.columns * width + k];
        }
      }
      for (const float rest : by_row) CHECK(rest == 0);
      for (const float rest : by_column) CHECK(rest == 0);
    }
  }
}

TEST(the_cells_that_are_not_zero_make_the_sparse_form) {
  const Table X(70, 33);
  std::vector<std::int32_t> places(X.columns), indices(X.indices.size());
  std::iota(places.begin(), places.end(), 0);
  std::vector<std::int64_t> starts(X.rows + 1);
  std::vector<double> values(X.values.size());
  count_cells(context, X.dense(), places.data(), starts.data());
  copy_cells(context, X.dense(), places.data(), starts.data(), values.data(), indices.data());
  CHECK(starts == X.starts && indices == X.indices);
  CHECK(std::equal(values.begin(), values.end(), X.values.begin()));
}

TEST(columns_are_sorted_with_their_gaps_last) {
  for (const Index columns : test::kAwkwardSizes) {
    std::vector<double> X = test::grid_values(3 * columns, 5, 4), sorted(X.size());
    std::fill_n(X.begin(), columns, std::nan(""));
    sort_columns(context, {X.data(), 3, columns}, sorted.data());
    for (Index a = 0; a < columns; ++a) {
      const auto [low, high] = std::minmax(X[columns + a], X[2 * columns + a]);
      CHECK(sorted[a] == low && sorted[columns + a] == high && std::isnan(sorted[2 * columns + a]));
    }
  }
}

TEST(mid_ranks_count_the_values_below_and_not_above) {
  const Index rows = 70, columns = 37;
  const std::vector<double> X = test::grid_values(rows * columns, 12, 2);
  for (const Index count : {1, 2, 7, 8, 9, 16, 65, 128, 131}) {
    std::vector<double> values = test::grid_values(columns * count, 10, 3), ranks(X.size());
    const MatrixView<double> sorted{values.data(), columns, count};
    for (Index a = 0; a < columns; ++a) std::sort(sorted[a], sorted[a + 1]);
    mid_ranks(context, Rows<double>{X.data(), nullptr, nullptr, rows, columns},
              {values.data(), columns, count}, ranks.data());
    for (Index at = 0; at < rows * columns; ++at) {
      Index sum = 0;
      for (Index j = 0; j < count; ++j) {
        sum += (sorted[at % columns][j] < X[at]) + (sorted[at % columns][j] <= X[at]);
      }
      CHECK(ranks[at] == static_cast<double>(sum) / static_cast<double>(2 * count) - 0.5);
    }
  }
}

}  // namespace
}  // namespace fewlabel::matrix
