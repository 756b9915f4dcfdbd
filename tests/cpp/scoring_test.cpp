#include <algorithm>
#include <numeric>

#include "harness.hpp"
#include "scoring/binning.hpp"
#include "scoring/forest.hpp"
#include "scoring/likelihood.hpp"
#include "scoring/online_ridge.hpp"
#include "scoring/pearson.hpp"
#include "scoring/safe_labels.hpp"
#include "scoring/subset_search.hpp"

namespace fewlabel::scoring {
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

TEST(a_forest_gives_distinct_training_rows_their_own_shares) {
  const Index rows = 130, columns = 3, trees = 5;
  const auto X = test::real_values(rows * columns, 1), shares = test::grid_values(rows * 2, 2, 2);
  const Forest forest =
      grow_forest(context, {X.data(), rows, columns}, {shares.data(), rows, 2}, {trees, 2});
  const auto n_nodes = static_cast<Index>(forest.thresholds.size());
  const auto n_leaves = static_cast<Index>(forest.leaves.size()) / 2;
  std::vector<double> found(shares.size());
  forest_shares(context, {X.data(), rows, columns}, trees, {forest.links.data(), n_nodes, 2},
                forest.thresholds.data(), {forest.leaves.data(), n_leaves, 2}, found.data());
  for (Index at = 0; at < rows * 2; ++at) CHECK(test::close(found[at], shares[at]));
}

TEST(the_candidate_loss_is_minus_the_log_of_the_candidates_share) {
  static_cast<void>(context);
  const double logits[] = {0, std::log(3), std::log(4), 900, 0, -900};
  const bool held[] = {true, true, false, false, false, true};
  const double expected[] = {1.0 / 8 - 1.0 / 4, 3.0 / 8 - 3.0 / 4, 0.5, 1, 0, -1};
  double slopes[6];
  CHECK(test::close(candidate_loss({logits, 2, 3}, {held, 2, 3}, slopes), std::log(2) + 1800));
  for (int at = 0; at < 6; ++at) CHECK(test::close(slopes[at], expected[at]));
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

TEST(only_the_column_that_parts_the_classes_is_cut_unless_cuts_are_forced) {
  const std::vector<double> values = two_classes();
  std::vector<std::int64_t> labels(kRows), bins(kRows * kColumns);
  for (Index row = 0; row < kRows; ++row) labels[row] = row % 2;
  for (const bool forced : {false, true}) {
    supervised_bins(context, {values.data(), kRows, kColumns}, labels.data(), forced, bins.data());
    CHECK(std::equal(labels.begin(), labels.end(), bins.end() - kRows));
    CHECK(*std::max_element(bins.begin(), bins.begin() + kRows) == forced);
  }
}

TEST(the_search_takes_one_copy_of_each_independent_feature) {
  const std::vector<std::int64_t> bins{0, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 1}, labels{0, 1, 2, 3};
  const BinnedFeatures features(context, {bins.data(), 3, 4});
  CHECK(test::close(features.mutual_information(labels.data())[2], std::log(2.0)));
  const std::vector<double> relevance = features.symmetric_uncertainty(labels.data());
  CHECK(group_features(features, relevance.data(), 3) == std::vector<Index>({0, 0, 2}));
  const std::int64_t leaders[] = {0, 0, 2};
  const BestSubset best = search_subsets(context, features, relevance.data(), leaders,
                                         {3, 5, [](Index size) { return size - 1; }});
  CHECK(best.chosen == std::vector<Index>({0, 2}));
  CHECK(test::close(best.merit, 4 / (3 * std::sqrt(2.0))));
}

}  // namespace
}  // namespace fewlabel::scoring
