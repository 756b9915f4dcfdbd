#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness.hpp"
#include "roughset/ball_count.hpp"
#include "roughset/disambiguation.hpp"
#include "roughset/pair_list.hpp"
#include "roughset/reduct.hpp"

namespace fewlabel::roughset {
namespace {

Counts naive_counts(const Table& table, const std::vector<Index>& features, double reach) {
  std::vector<double> scaled;
  for (Index row = 0; row < table.rows(); ++row) {
    for (const Index a : features) scaled.push_back(table.scaled(row, a));
  }
  const MatrixView<double> points{scaled.data(), table.rows(), static_cast<Index>(features.size())};
  Counts counts(table.rows());
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; j < table.rows(); ++j) {
      double distance = 0;
      for (Index a = 0; a < points.columns && distance <= reach; ++a) {
        distance += test::square(points[i][a] - points[j][a]);
      }
      const bool same = table.class_of(i).begin == table.class_of(j).begin;
      (same ? counts.same : counts.other)[i] += distance <= reach;
    }
  }
  return counts;
}

Score naive_score(const Table& table, const std::vector<Index>& features, Measure measure,
                  double radius) {
  return score_counts(measure, naive_counts(table, features, reach_of(radius)), {0, table.rows()});
}

bool equal(const Counts& a, const Counts& b) { return a.same == b.same && a.other == b.other; }

// Three classes, and every fourth row blank.
std::vector<std::int64_t> cycled_labels(Index rows) {
  std::vector<std::int64_t> labels(rows);
  for (Index row = 0; row < rows; ++row) labels[row] = row % 4 - 1;
  return labels;
}

TEST(ball_counts_match_the_pairs) {
  for (const Index rows : {3, 43, 44, 260}) {
    for (const Index columns : {1, 3, 18}) {
      const std::vector<double> values = test::grid_values(rows * columns, 5, 2);
      const Table table(context, {values.data(), rows, columns}, cycled_labels(rows).data());
      const std::vector<Index> all = table.varying_features();
      for (const double reach : {reach_of(0.25), reach_of(1.5)}) {
        CHECK(equal(count_neighbors(context, table, all, reach), naive_counts(table, all, reach)));
      }
    }
  }
}

TEST(a_pair_list_keeps_the_neighbors_as_features_are_added) {
  for (const Index rows : {3, 12, 47}) {
    for (const Index columns : {4, 32, 33, 64, 139}) {
      const std::vector<double> values = test::real_values(rows * columns, 3);
      const Table table(context, {values.data(), rows, columns}, cycled_labels(rows).data());
      // The second is a typical distance on all features, which the 16-bit values cannot settle.
      for (const double reach : {0.1, columns / 5.0}) {
        for (std::vector<Index> chosen : {std::vector<Index>{}, std::vector<Index>{2}}) {
          PairList pairs(context, table, reach, {true, true}, chosen,
                         naive_counts(table, chosen, reach));
          CHECK(equal(pairs.counts_with_all_features(),
                      naive_counts(table, table.varying_features(), reach)));
          for (const Index feature : {columns - 1, Index{0}, Index{1}}) {
            chosen.push_back(feature);
            const Counts expected = naive_counts(table, chosen, reach);
            CHECK(equal(pairs.counts_with(feature, {0, table.rows()}), expected));
            pairs.add(feature);
            CHECK(equal(pairs.counts(), expected));
          }
        }
      }
    }
  }
}

TEST(a_pair_on_the_boundary_of_all_features_is_decided_exactly) {
  const Index rows = 12;
  for (const Index columns : {5, 40, 139}) {
    const std::vector<double> values = test::real_values(rows * columns, 4);
    const Table table(context, {values.data(), rows, columns}, cycled_labels(rows).data());
    for (Index partner = 1; partner < table.rows(); ++partner) {
      double distance = 0;
      for (Index a = 0; a < columns; ++a) {
        distance += test::square(table.scaled(0, a) - table.scaled(partner, a));
      }
      for (const double reach : {distance * (1 - kSlack), distance * (1 + kSlack)}) {
        const PairList pairs(context, table, reach, {true, true}, {}, Counts(table.rows()));
        CHECK(equal(pairs.counts_with_all_features(),
                    naive_counts(table, table.varying_features(), reach)));
      }
    }
  }
}

TEST(the_screen_bounds_every_feature_closely_and_from_the_safe_side) {
  using simd::Screen;
  const Index rows = 31;
  const std::vector<double> values = test::grid_values(rows * kBlock, 13, 5);
  const Table table(context, {values.data(), rows, kBlock}, cycled_labels(rows).data());
  const Index n = table.rows();
  std::vector<std::uint32_t> listed(n);
  std::iota(listed.begin(), listed.end(), 0);
  // The grid has gaps on the first radius, and none near the second, where the bounds must be met.
  for (const double radius : {0.25, 0.26}) {
    const double reach = reach_of(radius);
    PairList pairs(context, table, reach, {true, true}, {}, Counts(n));
    pairs.add(0);
    const auto screen = [&](Screen kind) {
      simd::BlockBounds bounds{};
      context.kernels->roughset->screen_block(kind, table.block(0), listed.data(), n, pairs.runs(),
                                              pairs.pairs(), INFINITY, &bounds);
      return bounds;
    };
    const auto impure = screen(Screen::kImpure), entropy = screen(Screen::kEntropy);
    const auto other = screen(Screen::kOther), same = screen(Screen::kSame);
    const auto below = [&](double bound, double exact) {
      return bound <= exact + kSlack && (radius == 0.25 || test::close(bound, exact, 1e-4));
    };
    for (Index a = 1; a < kBlock; ++a) {
      const Score exact = naive_score(table, {0, a}, Measure::kEntropy, radius);
      CHECK(below(entropy.loss[a], exact.loss * n));
      CHECK(below(impure.loss[a], naive_score(table, {0, a}, Measure::kQuality, radius).loss * n));
      for (const auto& bounds : {impure, entropy, other})
        CHECK(below(bounds.other[a], exact.other));
      CHECK(below(exact.same, same.same[a]));
    }
  }
}

TEST(pruned_and_voted_reducts_reach_the_loss_of_all_features) {
  const Index rows = 60, columns = 70;
  const std::vector<double> values = test::real_values(rows * columns, 6);
  const Table table(context, {values.data(), rows, columns}, cycled_labels(rows).data());
  for (const bool by_class : {false, true}) {
    ReductOptions options{Measure::kQuality, 0.4};
    options.prune = true;
    options.by_class = by_class;
    const Reduct reduct = find_reduct(context, table, options);
    const auto loss = [&](const std::vector<Index>& features) {
      return naive_score(table, features, options.measure, options.radius).loss;
    };
    CHECK(loss(reduct.features) == loss(table.varying_features()));
    for (std::size_t at = 0; at < reduct.features.size(); ++at) {
      std::vector<Index> rest = reduct.features;
      rest.erase(rest.begin() + at);
      CHECK(loss(rest) > reduct.target);
      CHECK(loss(rest) == loss_of(context, table, rest, options.measure, options.radius));
    }
  }
}

TEST(ambiguous_rows_take_the_most_frequent_class) {
  const bool held[6][3] = {{0, 1, 0}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}, {0, 1, 0}};
  std::vector<std::int64_t> labels(6);
  disambiguate_globally(context, {held[0], 6, 3}, labels.data());
  CHECK(labels == (std::vector<std::int64_t>{1, 1, 0, 1, 1, 1}));

  // Beside rows 0 and 3, class 1 wins row 1. Beside rows 0 and 4, nothing decides row 2.
  const std::int64_t rows[] = {1, 2}, neighbors[] = {0, 3, 0, 4};
  bool winners[6];
  disambiguate_locally(context, {held[0], 6, 3}, rows, {neighbors, 2, 2}, {winners, 2, 3});
  CHECK(std::vector<int>(winners, winners + 6) == (std::vector<int>{0, 1, 0, 1, 0, 1}));
}

TEST(every_step_is_the_exhaustive_choice) {
  const Index rows = 75;
  const std::vector<std::int64_t> labels = cycled_labels(rows);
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
