// Sums and probabilities over the clusters of a binary tree, in SciPy's numbering: n leaves come
// first, and row i of `children` joins two earlier nodes into node n + i. Cost: linear in the
// nodes.
#pragma once

#include <cstdint>

#include "common/matrix.hpp"

namespace fewlabel::graph {

// `sums` gets a row for each node: the sum of `values` over its leaves.
void cluster_sums(MatrixView<const std::int64_t> children, MatrixView<const double> values,
                  MatrixView<double> sums);

// Any set of disjoint clusters may be chosen, with odds that are the product of their own.
// `chances` gets, for each node, the chance that a chosen cluster holds it.
void chances_of_cover(MatrixView<const std::int64_t> children, const double* log_odds,
                      double* chances);

}  // namespace fewlabel::graph
