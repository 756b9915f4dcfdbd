// Safe labelling: each waiting row takes the candidate class with the least cross-validated error,
// and then joins the labelled rows. A tie goes to the class that the whole set's model prefers.
//
// Row i is in fold i % folds. A trial label needs no refit. For one nearest neighbour it only
// matters to the rows that it becomes nearest to. For ridge regression it moves every score by
// the row's leverage times its residual. Cost for a row: O(m d) and O(m d c + folds d^2).
#pragma once

#include <cstdint>
#include <optional>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::subspace {

struct SafeOptions {
  Index labelled;  // The first rows, which have one candidate each.
  Index folds;
  std::optional<double> ridge;  // The penalty of a ridge classifier; without it, nearest neighbour.
  bool strict;                  // Leave a row out if its best class adds errors on the others.
};

// Writes a class for each row, and -1 for those left out.
void label_safely(const Context& context, MatrixView<const double> points,
                  MatrixView<const bool> candidates, const SafeOptions& options,
                  std::int64_t* labels);

}  // namespace fewlabel::subspace
