// Products of a sparse table with a dense matrix, in the table's own precision.
//
// The dense matrix that is reached through the column numbers is cut into panels of at most 256
// bytes a row. A row of the table then keeps its sums, or its factors, in registers, and a slice
// of the panel stays in the cache for a tile of rows. Each sum runs
// over the stored values in order. Cost: one multiplication for each stored value and column of B.
#pragma once

#include "matrix/rows.hpp"

namespace fewlabel::matrix {

// out = X B.
template <class T>
void product(const Context& context, Rows<T> X, MatrixView<const T> B, T* out);

// out = X' B. The panels are what runs in parallel.
template <class T>
void transposed_product(const Context& context, Rows<T> X, MatrixView<const T> B, T* out);

}  // namespace fewlabel::matrix
