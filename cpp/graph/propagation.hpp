// The one linear solve behind every propagation rule. For each free node i and each column,
//
//   sum_j w_ij (x_i - x_j) + leak d_i x_i = source_i,    d_i = sum_j w_ij,
//
// while the other nodes keep their values. Method: conjugate gradients on all columns in one pass,
// preconditioned by multigrid. Free nodes are renumbered breadth first, unless neighbours already
// lie close in memory. Cost: O(edges x columns) a step. The steps grow slowly with the graph's
// size.
#pragma once

#include "graph/sparse_graph.hpp"

namespace fewlabel::graph {

struct SolverOptions {
  double leak = 0;
  double tolerance = 1e-6;
  Index max_steps = 1000;
};

struct Convergence {
  Index steps;
  // An estimate of the largest error, over the largest free value.
  double residual;
};

// `graph` must be symmetric. `values` holds the fixed nodes' rows, and receives the free ones.
Convergence propagate(const Context& context, GraphView graph, const bool* free,
                      MatrixView<const double> sources, MatrixView<double> values,
                      const SolverOptions& options);

}  // namespace fewlabel::graph
