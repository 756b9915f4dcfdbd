// The default's passes over the rows of a wide table.
//
// Each reads every stored value once or twice and adds up in double, in an order that does not
// depend on the threads. NaN is a gap. The cells that a sparse row does not store are zeros.
#pragma once

#include "matrix/rows.hpp"

namespace fewlabel::matrix {

// `sums` gets two rows: each row's sum of value * weights[column], and of the weights of its gaps.
template <class T>
void row_sums(const Context& context, Rows<T> X, const double* weights, double* sums);

// `sums` gets five rows, for a table without gaps: each row's sum of x, x^2, x profile[column], and
// of u and u^2 for u = exp(min(|x|, 40)) - 1. The last two are 0 unless `is_logged`.
template <class T>
void row_moments(const Context& context, Rows<T> X, const double* profile, bool is_logged,
                 double* sums);

// Writes sign(x) log(1 + |x| factors[row]) in the first `n_logged` columns, and x in the others.
template <class T>
void take_logs(const Context& context, Rows<T> X, const double* factors, Index n_logged, T* out);

// Writes the counts whose log(1 + x) in some base the first `n_logged` columns hold, and x in the
// others.
template <class T>
void undo_logs(const Context& context, Rows<T> X, double log_of_base, Index n_logged, T* out);

// The next two map the cells of each column by a function f. So that a sparse table stays sparse,
// they write f(x) - f(0) for it. `out` may be X's own values, and X has no gaps.

// f(x) = (x - offsets[column]) / widths[column], kept within +-limit.
template <class T>
void standardise(const Context& context, Rows<T> X, const double* offsets, const double* widths,
                 double limit, T* out);

// f(x) = (values below + values not above) / 2m - 1/2, among the m ascending values in the column's
// row of `sorted`. Cost: 16 + m / 4 comparisons for each value, in vectors.
template <class T>
void mid_ranks(const Context& context, Rows<T> X, MatrixView<const double> sorted, T* out);

// Copies `count` columns of a dense table.
template <class T, class Out>
void take_columns(const Context& context, Rows<T> X, const std::int64_t* columns, Index count,
                  Out* out);

// The next two copy a table's cells into compressed sparse rows: those that are not 0, in the
// columns whose place is not negative. The first writes `starts`, from which the room is known.
template <class T>
void count_cells(const Context& context, Rows<T> X, const std::int32_t* places,
                 std::int64_t* starts);

template <class T, class Out>
void copy_cells(const Context& context, Rows<T> X, const std::int32_t* places,
                const std::int64_t* starts, Out* values, std::int32_t* indices);

}  // namespace fewlabel::matrix
