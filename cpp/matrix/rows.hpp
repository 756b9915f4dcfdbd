// A block of a table's rows, dense or in compressed sparse rows, of float or double.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "common/context.hpp"
#include "common/matrix.hpp"

namespace fewlabel::matrix {

template <class T>
struct Rows {
  const T* values = nullptr;
  const std::int32_t* indices = nullptr;  // The column of each value, ascending in a row.
  const std::int64_t* starts = nullptr;   // Where each row's values begin. Null if dense.
  Index rows = 0;
  Index columns = 0;

  bool is_sparse() const { return starts != nullptr; }
  Index start(Index row) const { return is_sparse() ? starts[row] : row * columns; }
  Index values_in_a_row() const { return 1 + start(rows) / (rows + 1); }

  // The first place in `values` from `at` on that lies in this column of the row, or beyond it.
  Index first_from(Index row, Index at, Index column) const {
    if (!is_sparse()) return row * columns + column;
    const Index end = start(row + 1);
    while (at + 16 <= end && indices[at + 15] < column) at += 16;
    Index below = 0;
    for (Index next = at; next < std::min(end, at + 16); ++next) below += indices[next] < column;
    return at + below;
  }

  // Calls visit(row, begin, end) on the stored values of some rows, a slice of the columns at a
  // time, so that whatever belongs to those columns stays in the cache.
  template <class Visit>
  void each_slice(Index top, Index bottom, Index slice_columns, const Visit& visit) const {
    std::vector<Index> done(bottom - top);
    for (Index row = top; row < bottom; ++row) done[row - top] = start(row);
    for (Index left = 0; left < columns; left += slice_columns) {
      for (Index row = top; row < bottom; ++row) {
        const Index begin = done[row - top];
        done[row - top] = first_from(row, begin, std::min(columns, left + slice_columns));
        if (done[row - top] > begin) visit(row, begin, done[row - top]);
      }
    }
  }

  // Calls visit(place in `values`, column) on each stored cell of a row.
  template <class Visit>
  void each(Index row, const Visit& visit) const {
    const Index begin = start(row), end = start(row + 1);
    if (is_sparse()) {
      for (Index at = begin; at < end; ++at) visit(at, Index{indices[at]});
    } else {
      for (Index at = begin; at < end; ++at) visit(at, at - begin);
    }
  }
};

template <class T>
const simd::TableKernels<T>& kernels_for(const Context& context) {
  if constexpr (std::is_same_v<T, float>) {
    return *context.kernels->of_floats;
  } else {
    return *context.kernels->of_doubles;
  }
}

}  // namespace fewlabel::matrix
