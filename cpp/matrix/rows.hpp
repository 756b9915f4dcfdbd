// A block of a table's rows, dense or in compressed sparse rows, of float or double.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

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
  // The place in `values` of a row's first stored cell in this column or a later one.
  Index first_from(Index row, Index column) const {
    if (!is_sparse()) return row * columns + column;
    return std::lower_bound(indices + start(row), indices + start(row + 1), column) - indices;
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
