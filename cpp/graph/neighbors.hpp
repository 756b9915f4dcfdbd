// Exact k nearest neighbours by Euclidean distance, in tiles and never n x n.
//
// Points are centred, rotated if that helps, rounded to float32 and put in a k-d tree. A leaf of
// queries walks the tree, near side first, and skips the boxes that no query can reach. Each
// remaining leaf is one small matrix product, since |q - p|^2 = |q|^2 + |p|^2 - 2 q.p. Its rounding
// error is bounded, so every point that might be among the k nearest is kept. Those few are
// measured in float64 on the given values and ordered by distance, then row number, which no thread
// count or instruction set can change.
// Memory: O((n + m) d). Time: O(n m d) at matrix-product speed where nothing can be skipped.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

// One row for each query and one column for each neighbour, nearest first.
struct Neighbors {
  MatrixView<std::int64_t> rows;
  MatrixView<double> distances;
};

void find_neighbors(const Context& context, MatrixView<const double> points,
                    MatrixView<const double> queries, Neighbors out);

// The queries are the points themselves, and none is its own neighbour.
void find_neighbors(const Context& context, MatrixView<const double> points, Neighbors out);

// The same, but it finds only about this share of the true neighbours, and returns the share that
// it measured on 1,536 rows. It skips boxes that could hold only a slightly nearer point; how
// slightly is tuned on a sample. The result depends on the instruction set, but not on the threads.
double find_most_neighbors(const Context& context, MatrixView<const double> points, double recall,
                           Neighbors out);

// The rows in the order of a k-d tree's leaves, in which near rows mostly stand close together.
std::vector<Index> spatial_order(const Context& context, MatrixView<const double> points);

// out[i][a] is the sample standard deviation of values[j][a] over the j in neighbors[i].
void neighbor_spread(const Context& context, MatrixView<const double> values,
                     MatrixView<const std::int64_t> neighbors, MatrixView<double> out);

}  // namespace fewlabel::graph
