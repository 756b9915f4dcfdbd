// Finds equal rows, by hashing. Cost: O(n d).
#pragma once

#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel {

// For each row, the first row with the same values.
std::vector<Index> first_copies(const Context& context, MatrixView<const double> values);

}  // namespace fewlabel
