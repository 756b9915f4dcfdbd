#include <algorithm>

#include "harness.hpp"
#include "information/binning.hpp"
#include "information/subset_search.hpp"

namespace fewlabel::information {
namespace {

constexpr Index kRows = 40, kColumns = 45;

// Noise, but for the last column, which tells the two alternating classes apart.
std::vector<double> two_classes() {
  std::vector<double> values = test::grid_values(kRows * kColumns, 5, 3);
  for (Index row = 1; row < kRows; row += 2) values[(row + 1) * kColumns - 1] += 100;
  return values;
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
}  // namespace fewlabel::information
