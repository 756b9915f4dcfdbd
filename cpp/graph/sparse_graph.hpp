// Weighted graphs in compressed rows, the layout of scipy.sparse.csr_array.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

struct GraphView {
  Index nodes;
  const std::int64_t* starts;  // nodes + 1 of them.
  const std::int32_t* targets;
  const double* weights;
};

struct Graph {
  std::vector<std::int64_t> starts{0};
  std::vector<std::int32_t> targets;
  std::vector<double> weights;

  Index nodes() const { return static_cast<Index>(starts.size()) - 1; }
  Index edges() const { return static_cast<Index>(targets.size()); }
  GraphView view() const { return {nodes(), starts.data(), targets.data(), weights.data()}; }

  void add_edge(Index target, double weight) {
    targets.push_back(static_cast<std::int32_t>(target));
    weights.push_back(weight);
  }
  void end_row() { starts.push_back(edges()); }
};

// Throws unless the `edges` stored entries lie inside the graph and are finite and non-negative.
void check_graph(GraphView graph, Index edges);

// Numbers the connected parts of a symmetric graph, in the order of their first nodes.
std::vector<Index> components(GraphView graph);

// (W + W') / 2, where row i of W has `weights` at `neighbors`. Zeros are left out. Cost: O(n k).
Graph symmetric_graph(const Context& context, MatrixView<const std::int64_t> neighbors,
                      const double* weights);

}  // namespace fewlabel::graph
