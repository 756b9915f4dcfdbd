// Non-negative weights that rebuild each row from other rows.
//
// Both problems are: minimise w'(P + r I)w / 2 - g'w over w >= 0, where P holds inner products.
// Lawson and Hanson's method solves it. The row of steepest descent joins the used set, and the
// weights move towards that set's optimum, dropping each row whose weight reaches 0 on the way. The
// set's Cholesky factor grows a line at a time. With m of n rows in use, a step costs O(m n + m^2),
// and there are about m steps.
//
// It is written here because scikit-learn's LARS warns of tied rows, which threads cannot silence
// safely, and SciPy's nnls gives wrong weights in version 1.15.0.
#pragma once

#include <cstdint>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

// Row i of `codes` minimises |x_i - sum_j w_j x_j|^2 / 2 + penalty sum(w), with w_i = 0. `products`
// holds all x_i . x_j, for rows of at most unit length. Of equal rows, the first takes the weight.
void lasso_codes(const Context& context, MatrixView<const double> products, double penalty,
                 double* codes);

// Row i of `weights`, which has the shape of `neighbors`, sums to 1 and minimises w'(G + r I)w. G
// holds the products of the offsets from point i to its k neighbours, at a cost of O(k^2 d), and r
// is a thousandth of its trace. That is the problem above with g = 1, rescaled.
void simplex_weights(const Context& context, MatrixView<const double> points,
                     MatrixView<const std::int64_t> neighbors, double* weights);

}  // namespace fewlabel::graph
