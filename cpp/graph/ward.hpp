// Ward's tree of clusters, by chains of nearest neighbours (Murtagh, "A Survey of Recent Advances
// in Hierarchical Clustering Algorithms").
//
// The costs of all joins are found in double and kept in float. Ties go to the earlier point.
// Cost: O(n^2 d) time and 4 n^2 bytes, so n is limited.
#pragma once

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

constexpr Index kMostWardPoints = 20'000;

// Row i of `joins` is SciPy's: the two nodes that form node n + i, the height, and the points held.
// The rows are in the order of joining, which is not that of height.
void ward_tree(const Context& context, MatrixView<const double> points, MatrixView<double> joins);

}  // namespace fewlabel::graph
