#include <algorithm>

#include "harness.hpp"
#include "matrix/passes.hpp"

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
  const Table X(300, 7);
  for (const Index width : test::kAwkwardSizes) {
    const auto right = test::real_values(X.columns * width, 2);
    const auto left = test::real_values(X.rows * width, 3);
    std::vector<double> by_row(left.size()), by_column(right.size()), squares(X.rows);
    product(context, X.sparse(), {right.data(), X.columns, width}, right.data(), by_row.data(),
            squares.data());
    transposed_product(context, X.sparse(), {left.data(), X.rows, width}, by_column.data());
    for (Index at = 0; at < X.rows * X.columns; ++at) {
      for (Index k = 0; k < width; ++k) {
        by_row[at / X.columns * width + k] -= X.cells[at] * right[at % X.columns * width + k];
        by_column[at % X.columns * width + k] -= X.cells[at] * left[at / X.columns * width + k];
      }
    }
    for (double rest : by_row) CHECK(std::abs(rest) < 1e-10);
    for (double rest : by_column) CHECK(std::abs(rest) < 1e-10);
  }
}

TEST(mid_ranks_count_the_values_below_and_not_above) {
  const Index rows = 1025, columns = 19;
  const std::vector<double> X = test::grid_values(rows * columns, 12, 2);
  for (const Index count : {1, 2, 7, 16}) {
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
