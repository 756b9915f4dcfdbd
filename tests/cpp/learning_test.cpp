// The Python tests compare these with SciPy and NumPy. Here they run under the sanitizers.
#include <algorithm>
#include <memory>

#include "graph/ward.hpp"
#include "harness.hpp"
#include "learning/forest.hpp"
#include "learning/likelihood.hpp"
#include "learning/logistic.hpp"
#include "learning/mixture.hpp"

namespace fewlabel::learning {
namespace {

constexpr Index kClasses = 3;

// Row r is of class r % 3, and lies far out along that column.
std::vector<double> three_clouds(Index rows, Index columns) {
  std::vector<double> X = test::real_values(rows * columns, 1);
  for (Index row = 0; row < rows; ++row) X[row * columns + row % kClasses] += 4;
  return X;
}

std::vector<double> logits_of(const double* row, const std::vector<double>& weights) {
  std::vector<double> logits(weights.end() - kClasses, weights.end());
  for (std::size_t at = 0; at + kClasses < weights.size(); ++at) {
    logits[at % kClasses] += row[at / kClasses] * weights[at];
  }
  return logits;
}

TEST(the_logistic_loss_is_level_at_the_fit) {
  for (const Index rows : {3, 64, 71}) {
    for (const Index columns : {3, 7, 8}) {
      const std::vector<double> X = three_clouds(rows, columns);
      const auto held = std::make_unique<bool[]>(rows * kClasses);
      for (Index row = 0; row < rows; ++row) held[row * kClasses + row % kClasses] = true;
      std::vector<double> weights((columns + 1) * kClasses);
      fit_logistic(context, {X.data(), rows, columns}, {held.get(), rows, kClasses}, 1, 1,
                   {weights.data(), columns + 1, kClasses});
      std::vector<double> slopes = weights;
      for (Index row = 0; row < rows; ++row) {
        const auto logits = logits_of(&X[row * columns], weights);
        const double total = std::exp(logits[0]) + std::exp(logits[1]) + std::exp(logits[2]);
        for (Index at = 0; at < (columns + 1) * kClasses; ++at) {
          const Index a = at / kClasses, k = at % kClasses;
          slopes[at] += (std::exp(logits[k]) / total - held[row * kClasses + k]) *
                        (a < columns ? X[row * columns + a] : 1);
        }
      }
      for (const double slope : slopes) CHECK(std::abs(slope) < 0.01);
    }
  }
}

TEST(a_mixture_gives_each_cloud_the_class_of_its_one_label) {
  const std::vector<double> start{1, 0, 0, 0, 1, 0, 0, 0, 1}, odds(9);
  for (const Index rows : {3, 64, 131}) {
    for (const Index columns : {3, 7, 8}) {
      const std::vector<double> X = three_clouds(rows, columns);
      std::vector<double> weights((columns + 1) * kClasses);
      fit_mixture(context, {X.data(), rows, columns}, {start.data(), 3, 3}, {odds.data(), 3, 3},
                  {5, 0.1, 0.5, 1.5, 0.7}, {weights.data(), columns + 1, kClasses});
      for (Index row = 0; row < rows; ++row) {
        const auto logits = logits_of(&X[row * columns], weights);
        CHECK(std::max_element(logits.begin(), logits.end()) - logits.begin() == row % kClasses);
      }
    }
  }
}

TEST(the_costs_of_wards_joins_add_up_to_the_scatter) {
  for (const Index rows : test::kAwkwardSizes) {
    const std::vector<double> X = test::grid_values(rows * 3, 5, 2);
    std::vector<double> joins(4 * (rows - 1));
    graph::ward_tree(context, {X.data(), rows, 3}, {joins.data(), rows - 1, 4});
    double costs = 0, scatter = 0;
    for (Index join = 0; join < rows - 1; ++join) costs += test::square(joins[4 * join + 2]);
    for (Index at = 0; at < rows * 3; ++at) {
      for (Index row = 0; row < rows; ++row) scatter += test::square(X[at] - X[3 * row + at % 3]);
    }
    CHECK(test::close(costs, scatter / static_cast<double>(rows), 1e-5));
    CHECK(rows == 1 || joins.back() == static_cast<double>(rows));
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

}  // namespace
}  // namespace fewlabel::learning
