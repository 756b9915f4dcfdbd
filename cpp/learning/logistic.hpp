// Multinomial logistic regression on sets of candidates.
//
// It minimises the sum of -log P(a row's class is among its candidates), plus half of each
// column's penalty times its squared weights. The method is limited-memory BFGS from zero, with the
// curvature at the start as its first guess. Cost of a step: O(classes (rows + columns) columns).
#pragma once

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

// `weights` is [columns + 1][classes], with the intercepts last.
void fit_logistic(const Context& context, MatrixView<const double> X,
                  MatrixView<const bool> candidates, double penalty, double intercept_penalty,
                  MatrixView<double> weights);

}  // namespace fewlabel::learning
