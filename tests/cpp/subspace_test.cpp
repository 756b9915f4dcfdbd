#include <algorithm>
#include <numeric>

#include "harness.hpp"
#include "subspace/online_ridge.hpp"
#include "subspace/pearson.hpp"
#include "subspace/safe_labels.hpp"

namespace fewlabel::subspace {
namespace {

constexpr Index kRows = 40, kColumns = 45;

// Noise, but for the last column, which tells the two alternating classes apart.
std::vector<double> two_classes() {
  std::vector<double> values = test::grid_values(kRows * kColumns, 5, 3);
  for (Index row = 1; row < kRows; row += 2) values[(row + 1) * kColumns - 1] += 100;
  return values;
}

TEST(selection_starts_with_the_best_and_takes_each_feature_once) {
  const std::vector<double> values = two_classes();
  std::vector<std::int64_t> labels(kRows, -1);
  for (Index row = 0; row < 10; ++row) labels[row] = row % 2;
  std::vector<Index> chosen =
      select_features(context, {values.data(), kRows, kColumns}, labels.data(), {99}).chosen;
  CHECK(chosen.front() == kColumns - 1);
  std::vector<Index> all(kColumns);
  std::iota(all.begin(), all.end(), 0);
  CHECK(std::is_permutation(chosen.begin(), chosen.end(), all.begin(), all.end()));
}

TEST(constraint_scores_are_ratios_of_sums_over_pairs) {
  const Index rows = 13;
  std::vector<std::int64_t> labels(rows);
  for (Index row = 0; row < rows; ++row) labels[row] = row % 4 - 1;
  for (const Index columns : test::kAwkwardSizes) {
    const std::vector<double> values = test::real_values(rows * columns, 1);
    const MatrixView<const double> X{values.data(), rows, columns};
    const PearsonSelection found = select_features(context, X, labels.data(), {3, 1, 0});
    for (Index a = 0; a < columns; ++a) {
      double same = 0, other = 0;
      for (Index i = 0; i < rows; ++i) {
        for (Index j = 0; j < i; ++j) {
          if (labels[i] < 0 || labels[j] < 0) continue;
          (labels[i] == labels[j] ? same : other) += test::square(X[i][a] - X[j][a]);
        }
      }
      CHECK(test::close(found.scores[a], same / other));
    }
  }
}

TEST(online_ridge_satisfies_the_normal_equations) {
  const Index rows = 20;
  const double penalty = 0.5;
  for (const Index columns : {1, 9, 35}) {
    const std::vector<double> values = test::real_values(rows * columns, 4);
    const MatrixView<const double> X{values.data(), rows, columns};
    OnlineRidge model(context, columns, 3, penalty);
    for (Index row = 0; row < rows; ++row) {
      model.propose(X[row]);
      model.accept(row % 3);
    }
    std::vector<double> probe(columns);
    const double intercept = model.score(probe.data(), 1);
    for (Index a = 0; a < columns; ++a) {
      double total = 0, along = 0;
      for (Index row = 0; row < rows; ++row) {
        const double residual = (row % 3 == 1) - model.score(X[row], 1);
        total += residual;
        along += residual * X[row][a];
      }
      probe[a] = 1;
      CHECK(test::close(total, 0, 1e-9));
      CHECK(test::close(along, penalty * (model.score(probe.data(), 1) - intercept), 1e-9));
      probe[a] = 0;
    }
  }
}

TEST(both_bases_label_clear_classes) {
  const std::vector<double> values = two_classes();
  bool candidates[kRows][2];
  for (Index row = 0; row < kRows; ++row) {
    for (int label = 0; label < 2; ++label) candidates[row][label] = row >= 6 || label == row % 2;
  }
  for (const std::optional<double> ridge : {std::optional<double>(), std::optional<double>(1)}) {
    std::vector<std::int64_t> labels(kRows);
    label_safely(context, {values.data(), kRows, kColumns}, {candidates[0], kRows, 2},
                 {6, 3, ridge, false}, labels.data());
    for (Index row = 0; row < kRows; ++row) CHECK(labels[row] == row % 2);
  }
}

}  // namespace
}  // namespace fewlabel::subspace
