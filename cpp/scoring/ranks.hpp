// Replaces each cell by its place among the reference values of its column.
//
// The place is (values below + values not above) / 2m, from 0 to 1, so equal cells share one.
// `sorted` holds a row of m ascending values for each column of X. Cost: O(rows * columns * log m).
#pragma once

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::scoring {

// `ranks` has the shape of X.
void mid_ranks(const Context& context, MatrixView<const double> sorted, MatrixView<const double> X,
               double* ranks);

}  // namespace fewlabel::scoring
