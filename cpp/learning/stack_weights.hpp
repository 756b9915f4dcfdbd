// The weights of the members of a stack.
//
// They minimise the candidate loss of the members' weighted scores, plus `trust` times their
// squared distance from `start`, and are not negative. The method is Newton's, with the softmax's
// own curvature, and coordinate descent for each step within the bounds. Cost of a step: O(rows
// classes members^2).
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

// `scores` has a row for each member, which is laid out like `candidates`.
std::vector<double> fit_stack_weights(const Context& context, MatrixView<const double> scores,
                                      MatrixView<const bool> candidates, const double* start,
                                      double trust);

}  // namespace fewlabel::learning
