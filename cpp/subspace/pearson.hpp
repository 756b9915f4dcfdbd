// Feature selection by the constraint score against Pearson redundancy.
//
// The constraint score is a feature's squared differences over same-class pairs, divided by the
// same over different-class pairs. With SS the sum of squared deviations, the first sum is
// sum_k n_k SS_k and the second is sum_k (l - n_k) SS_k + l sum_k n_k (mean_k - mean)^2, so no pair
// is visited. Redundancy is the mean |correlation| with the chosen features, over all rows.
// Layout: standardised columns in order of score, [block][row][feature], so one column is
// correlated with a whole block at once. A block whose features cannot win yet is left until they
// might. Cost: O(n d) for the scores and at most O(n d) for each chosen feature. Nothing is d x d.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::subspace {

struct PearsonOptions {
  Index features = 1;
  double redundancy = 1;  // Its weight, against scores rescaled to [0, 1].
  // Adds this many same-class pairs, each as far apart as two random rows. Without any, every
  // feature scores zero when each class has one label.
  double smoothing = 1;
};

struct PearsonSelection {
  std::vector<double> scores;  // Infinite where the labelled rows do not differ.
  std::vector<Index> chosen;   // In order. Never a constant column, so perhaps fewer than asked.
};

// `labels` has a class number for each row, or a negative one.
PearsonSelection select_features(const Context& context, MatrixView<const double> values,
                                 const std::int64_t* labels, const PearsonOptions& options);

}  // namespace fewlabel::subspace
