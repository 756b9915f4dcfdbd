#include <algorithm>
#include <numeric>

#include "harness.hpp"
#include "scoring/pearson.hpp"
#include "scoring/safe_labels.hpp"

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
}  // namespace fewlabel::scoring
