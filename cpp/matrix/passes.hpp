// The default's passes over a wide table.
//
// Each reads every stored value once or twice and adds up in double, in an order that does not
// depend on the threads. NaN is a gap. The cells that a sparse row does not store are zeros.
#pragma once

#include "common/context.hpp"
#include "matrix/rows.hpp"

namespace fewlabel::matrix {

// `sums` gets two rows: each row's sum of value * weights[column], and of the weights of its gaps.
template <class T>
void row_sums(const Context& context, Rows<T> X, const double* weights, double* sums);

// `moments` gets five rows: each column's least and greatest value, mean, standard deviation and
// number of gaps. A column of gaps has zeros for the first four.
template <class T>
void column_moments(const Context& context, Rows<T> X, double* moments);

// Writes sign(x) log(1 + |x| factors[row]) in the first `n_logged` columns, and x in the others.
template <class T>
void take_logs(const Context& context, Rows<T> X, const double* factors, Index n_logged, T* out);

// The next two map the cells of each column by a function f. So that a sparse table stays sparse,
// they write f(x) - f(0) for it. `out` may be X's own values, and X has no gaps.

// f(x) = (x - offsets[column]) / widths[column], kept within +-limit.
template <class T>
void standardise(const Context& context, Rows<T> X, const double* offsets, const double* widths,
                 double limit, T* out);

// f(x) = (values below + values not above) / 2m - 1/2, among the m ascending values in the column's
// row of `sorted`. Cost: log m for each value.
template <class T>
void mid_ranks(const Context& context, Rows<T> X, MatrixView<const double> sorted, T* out);

// out = X B, and `squares` gets each row's sum of x (x + 2 shift[column]): what the stored values
// add to the squared length of the row plus `shift`.
template <class T>
void product(const Context& context, Rows<T> X, MatrixView<const double> B, const double* shift,
             double* out, double* squares);

// out = X' B.
template <class T>
void transposed_product(const Context& context, Rows<T> X, MatrixView<const double> B, double* out);

}  // namespace fewlabel::matrix
