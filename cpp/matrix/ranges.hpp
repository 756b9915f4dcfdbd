// Each column's usual range, and the range that it has without its wild values.
//
// The input is the extremes of groups of rows, each ascending down a column. A few wild values
// reach only a minority of the groups, so the middle ones give the usual range. From there, a range
// grows outward until it meets a wide gap.
// Cost: O(columns), and O(groups) for one with a long tail.
#pragma once

#include "common/matrix.hpp"

namespace fewlabel::matrix {

// The rows of the result. A flag is 0 or 1.
enum RangeRow : Index {
  kUsualLow,
  kUsualHigh,
  kVaries,  // Inside its usual range.
  kTameLow,
  kTameHigh,
  kWidth,
  kIsRounding,  // Only rounding errors vary it.
  kRangeRows
};

// A gap is wide from `gap` times the range inside it. The columns `of_one_unit` share the widest of
// their usual ranges, since among many genes one that is on in a single row is no surprise.
void tame_ranges(MatrixView<const double> lows, MatrixView<const double> highs,
                 const bool* of_one_unit, double gap, MatrixView<double> out);

}  // namespace fewlabel::matrix
