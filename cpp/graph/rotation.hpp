// A rotation that brings a table's widest directions to its first columns.
//
// Distances stay as they are, but a k-d tree's boxes fit the rotated rows more tightly, and the
// first columns alone show most pairs to be far apart. The directions come from a few steps of
// subspace iteration on a sample. They need not be accurate: the rotation is kept as Householder
// reflections, so it is orthogonal whatever they are. Cost: O(d min(d, 64)) for each row.
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::graph {

class Rotation {
 public:
  static constexpr Index kSampleRows = 512;
  static constexpr Index kMostDirections = 64;

  Rotation() = default;
  // Centres `sample`, whose values must lie in [-1, 1]. Stays the identity if little is gained.
  Rotation(const Context& context, MatrixView<double> sample);

  bool is_identity() const { return mirrors_.empty(); }
  // Rotates the rows in place, on this thread.
  void apply(const Context& context, MatrixView<double> rows) const;

 private:
  void align_with(const Context& context, MatrixView<double> directions);
  std::vector<double> rotated(const Context& context, MatrixView<double> rows) const;

  std::vector<double> mirrors_;  // A row for each, of squared length 2 or 0. Row j starts j zeros.
};

}  // namespace fewlabel::graph
