// Forward selection for a ridge regression: add the column that lowers its loss most.
//
// The columns count as centred within batches, though X is left as it is, so a sparse one stays
// sparse. Each choice adds a row to a pivoted Cholesky factor of their covariance.
// Cost of a choice: a pass over the rows in which that column is not 0.
#pragma once

#include <cstdint>
#include <vector>

#include "matrix/rows.hpp"

namespace fewlabel::learning {

struct ForwardProblem {
  const std::int64_t* batches;     // By row: 0, 1, ...
  MatrixView<const double> links;  // By target and column: their covariance.
  const std::int64_t* sources;     // By column. Of those with one source, only one is taken.
  Index count;
  double penalty;
};

// Among equals, the first column is taken. There are fewer than `count` if the sources run out.
std::vector<Index> select_forward(const Context& context, matrix::Rows<double> X,
                                  const ForwardProblem& problem);

}  // namespace fewlabel::learning
