// Extremely randomised trees (Geurts, Ernst and Wehenkel), fitted to each row's class shares.
//
// A node draws a threshold at random in each of `n_tried` columns that vary in it, and keeps the
// one that lowers the squared error of the shares most. Trees grow until their leaves are pure.
// Tree t has its own generator, so threads change nothing.
//
// Layout: a node's rows stay sorted by their shares, so that each run of one label is counted in
// all columns at once. Equal leaves are stored once. Cost: trees * rows * depth * columns.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::learning {

struct ForestOptions {
  Index n_trees = 100;
  Index n_tried = 1;
  Index max_rows = 2000;  // A tree sees a random sample of a longer table.
  std::uint64_t seed = 0;
};

// The first nodes are the roots. A node has two links: its column, and its first child, which the
// second follows. Rows below its threshold go to the first. A leaf has -1 and its row of `leaves`.
struct Forest {
  std::vector<std::int64_t> links;
  std::vector<double> thresholds;
  std::vector<double> leaves;
};

Forest grow_forest(const Context& context, MatrixView<const double> X,
                   MatrixView<const double> shares, const ForestOptions& options);

// `out` gets each row's mean leaf.
void forest_shares(const Context& context, MatrixView<const double> X, Index n_trees,
                   MatrixView<const std::int64_t> links, const double* thresholds,
                   MatrixView<const double> leaves, double* out);

}  // namespace fewlabel::learning
