// Finds the shift that moves one batch of points onto another.
//
// Each round pairs the mutual nearest neighbours of the shifted points, and takes the weighted mean
// of their differences as the next shift. A pair that lies far from the others weighs little, since
// two classes that each only one side holds may pair up too. Cost of a round: two searches.
#pragma once

#include <cstdint>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

// All is from the last round.
struct Matching {
  double gap, gap_back;  // Mean squared distances to the other side's nearest point.
  std::vector<std::int64_t> points, targets;
  std::vector<double> weights;  // They sum to 1.
};

Matching match_points(const Context& context, MatrixView<const double> points,
                      MatrixView<const double> targets, std::vector<double> shift, Index neighbors,
                      int rounds);

}  // namespace fewlabel::graph
