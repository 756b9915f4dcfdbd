// A Gaussian for each class with one shared covariance, fitted by EM to labelled and blank rows.
//
// A step finds the classes' weighted means and the covariance within them, moves that towards a
// sphere, and gives each row the softmax of the softened linear discriminants.
// Cost of a step: O(classes rows columns + columns^3).
#pragma once

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

struct MixtureOptions {
  int steps;
  double blank_weight;       // Of a blank row, against a labelled one.
  double sphere;             // How far the covariance is moved towards one, from 0 to 1.
  double softening;          // The discriminants are divided by it.
  double trust_in_labelled;  // The weight of the labelled rows' shares in the priors.
};

// The labelled rows lead X, and `log_odds` are added to their logits in every step. `start` has
// their first shares, or those of all rows. `weights` is [columns + 1][classes], with the
// intercepts last.
void fit_mixture(const Context& context, MatrixView<const double> X, MatrixView<const double> start,
                 MatrixView<const double> log_odds, const MixtureOptions& options,
                 MatrixView<double> weights);

}  // namespace fewlabel::learning
