// What a table's columns hold. NaN is a gap, and the cells that a sparse row omits are zeros.
//
// Sums are in double, in an order that does not depend on the threads.
#pragma once

#include "matrix/rows.hpp"

namespace fewlabel::matrix {

// `moments` gets five rows: each column's least and greatest value, mean, standard deviation and
// number of gaps. A column of gaps has zeros for the first four. Cost: two passes.
template <class T>
void column_moments(const Context& context, Rows<T> X, double* moments);

// Row g of `lows` and `highs` gets each column's extremes among the rows whose group is g, or
// infinity and minus infinity if they hold no value there. Rows of a negative group are skipped.
template <class T>
void group_extremes(const Context& context, Rows<T> X, const std::int64_t* groups,
                    MatrixView<double> lows, MatrixView<double> highs);

// `sorted` has the shape of X, and gets each column's values in ascending order, with its gaps
// last. Cost: log^2 (rows) / 32 vector comparisons for each value.
void sort_columns(const Context& context, MatrixView<const double> X, double* sorted);

// `shapes` gets four rows, for a table without gaps: each column's skewness, its sum of absolute
// values, and how many of its cells are not 0, and neither 0 nor 1. A constant one has a NaN skew.
void column_shapes(const Context& context, MatrixView<const double> X, double* shapes);

}  // namespace fewlabel::matrix
