// Minus the log probability that each row's class is among its candidates, under a softmax.
//
// The slope of a logit is its share among all classes less its share among the candidates.
// Cost: O(rows * classes).
#pragma once

#include "common/matrix.hpp"

namespace fewlabel::learning {

// Returns the sum over the rows. `slopes` has the shape of `logits`.
double candidate_loss(MatrixView<const double> logits, MatrixView<const bool> candidates,
                      double* slopes);

}  // namespace fewlabel::learning
