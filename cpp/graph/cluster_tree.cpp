#include "graph/cluster_tree.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace fewlabel::graph {
namespace {

Index count_leaves(MatrixView<const std::int64_t> children) {
  require(children.columns == 2, "each cluster must have two children");
  const Index n_leaves = children.rows + 1;
  for (Index at = 0; at < 2 * children.rows; ++at) {
    require(0 <= children.data[at] && children.data[at] < n_leaves + at / 2,
            "a child must come before its parent");
  }
  return n_leaves;
}

}  // namespace

void cluster_sums(MatrixView<const std::int64_t> children, MatrixView<const double> values,
                  MatrixView<double> sums) {
  const Index n_leaves = count_leaves(children);
  require(values.rows == n_leaves, "values must have a row for each leaf");
  std::copy_n(values.data, n_leaves * values.columns, sums.data);
  for (Index join = 0; join < children.rows; ++join) {
    const double *left = sums[children[join][0]], *right = sums[children[join][1]];
    for (Index k = 0; k < values.columns; ++k) sums[n_leaves + join][k] = left[k] + right[k];
  }
}

void chances_of_cover(MatrixView<const std::int64_t> children, const double* log_odds,
                      double* chances) {
  const Index n_leaves = count_leaves(children), n_nodes = n_leaves + children.rows;
  std::vector<double> totals(n_nodes);  // The log of the summed odds of all choices inside a node.
  for (Index node = 0; node < n_nodes; ++node) {
    const Index join = node - n_leaves;
    const double split = join < 0 ? 0 : totals[children[join][0]] + totals[children[join][1]];
    const double whole = log_odds[node];
    totals[node] = std::max(split, whole) + std::log1p(std::exp(-std::abs(split - whole)));
    chances[node] = std::exp(whole - totals[node]);
  }
  for (Index join = children.rows - 1; join >= 0; --join) {
    const double above = chances[n_leaves + join];
    for (const Index child : {children[join][0], children[join][1]}) {
      chances[child] = above + (1 - above) * chances[child];
    }
  }
}

}  // namespace fewlabel::graph
