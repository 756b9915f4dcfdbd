#include <algorithm>
#include <cmath>

#include "harness.hpp"
#include "roughset/reduct.hpp"

namespace fewlabel::roughset {
namespace {

Score naive_score(const Table& table, const std::vector<Index>& features, Measure measure,
                  double radius) {
  Counts counts(table.rows());
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; j < table.rows(); ++j) {
      double distance = 0;
      for (const Index a : features)
        distance += std::pow(table.scaled(i, a) - table.scaled(j, a), 2);
      const bool same = table.class_of(i).begin == table.class_of(j).begin;
      (same ? counts.same : counts.other)[i] += distance <= reach_of(radius);
    }
  }
  return score_counts(measure, counts, {0, table.rows()});
}

TEST(every_step_is_the_exhaustive_choice) {
  const Index rows = 75;
  std::vector<std::int64_t> labels(rows);
  for (Index row = 0; row < rows; ++row) labels[row] = row % 4 - 1;
  for (const Index columns : {5, 37}) {
    const std::vector<double> values = test::grid_values(rows * columns, 9, 1);
    const Table table(context, {values.data(), rows, columns}, labels.data());
    for (const Measure measure : {Measure::kQuality, Measure::kEntropy, Measure::kDiscrimination}) {
      for (const Index budget : {0, 1000, 100'000}) {
        ReductOptions options{measure, 0.25};
        options.max_pairs = budget;
        const Reduct reduct = find_reduct(context, table, options);
        CHECK(reduct.target == naive_score(table, table.varying_features(), measure, 0.25).loss);
        std::vector<Index> chosen, left = table.varying_features();
        for (const Index feature : reduct.features) {
          std::vector<RatedFeature> rated;
          chosen.push_back(0);
          for (const Index trial : left) {
            chosen.back() = trial;
            rated.push_back({trial, naive_score(table, chosen, measure, 0.25)});
          }
          CHECK(feature == pick_feature(rated));
          chosen.back() = feature;
          left.erase(std::find(left.begin(), left.end(), feature));
        }
        CHECK(reduct.losses.back() <= reduct.target + kSlack);
      }
    }
  }
}

}  // namespace
}  // namespace fewlabel::roughset
