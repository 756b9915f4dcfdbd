#include <limits>
#include <utility>

#include "bindings/bindings.hpp"
#include "matrix/passes.hpp"

namespace fewlabel::bindings {
namespace {

using namespace py::literals;
using fewlabel::matrix::Rows;
namespace passes = fewlabel::matrix;

// Calls work(rows, values) on a dense array or on SciPy's compressed sparse rows.
template <class T, class Work>
py::object with_rows_of(const py::object& X, const py::array& stored, const Work& work) {
  const auto values = stored.cast<Array<T>>();
  if (py::isinstance<py::array>(X)) {
    const auto view = matrix(values, "X");
    return work(Rows<T>{view.data, nullptr, nullptr, view.rows, view.columns}, values);
  }
  require(X.attr("format").cast<std::string>() == "csr", "a sparse X must be in the CSR format");
  const auto [rows, columns] = X.attr("shape").cast<std::pair<Index, Index>>();
  const auto indices = X.attr("indices").cast<Array<std::int32_t>>();
  const auto starts = X.attr("indptr").cast<Array<std::int64_t>>();
  const Index size = values.size();
  const Rows<T> view{vector(values, size, "data"), vector(indices, size, "indices"),
                     vector(starts, rows + 1, "indptr"), rows, columns};
  require(view.starts[0] == 0 && view.starts[rows] == size &&
              std::is_sorted(view.starts, view.starts + rows + 1),
          "the rows of a sparse X do not span its values in order");
  std::uint32_t last = 0;  // A negative index becomes a huge one.
  for (Index at = 0; at < size; ++at) {
    last = std::max(last, static_cast<std::uint32_t>(view.indices[at]));
  }
  require(size == 0 || Index{last} < std::min<Index>(columns, std::numeric_limits<int>::max()),
          "a sparse X names a column that it lacks");
  return work(view, values);
}

template <class Work>
py::object with_rows(const py::object& X, const Work& work) {
  const py::array stored = py::isinstance<py::array>(X) ? X : py::object(X.attr("data"));
  if (py::isinstance<py::array_t<float>>(stored)) return with_rows_of<float>(X, stored, work);
  return with_rows_of<double>(X, stored, work);
}

// Allocates an array of this shape, and has fill(context, data) write it without the GIL.
template <class T, class Fill>
py::object filled(std::vector<Index> shape, int threads, const Fill& fill) {
  Array<T> result(std::move(shape));
  T* out = result.mutable_data();
  without_gil(threads, [&](const Context& context) { fill(context, out); });
  return std::move(result);
}

// Has map(context, data) write over the values, which come back: they may be a converted copy.
template <class T, class Map>
py::object overwritten(Array<T> values, int threads, const Map& map) {
  T* out = values.mutable_data();
  without_gil(threads, [&](const Context& context) { map(context, out); });
  return std::move(values);
}

py::object row_sums(const py::object& X, const Array<double>& weights, int threads) {
  return with_rows(X, [&](auto rows, const auto&) {
    const double* by_column = vector(weights, rows.columns, "weights");
    return filled<double>({2, rows.rows}, threads, [&](const Context& context, double* out) {
      passes::row_sums(context, rows, by_column, out);
    });
  });
}

py::object column_moments(const py::object& X, int threads) {
  return with_rows(X, [&](auto rows, const auto&) {
    return filled<double>({5, rows.columns}, threads, [&](const Context& context, double* out) {
      passes::column_moments(context, rows, out);
    });
  });
}

py::object take_logs(const py::object& X, const Array<double>& factors, Index n_logged,
                     int threads) {
  return with_rows(X, [&](auto rows, const auto& values) {
    using T = typename std::decay_t<decltype(values)>::value_type;
    const double* by_row = vector(factors, rows.rows, "factors");
    return filled<T>({values.shape(), values.shape() + values.ndim()}, threads,
                     [&](const Context& context, T* out) {
                       passes::take_logs(context, rows, by_row, n_logged, out);
                     });
  });
}

py::object standardise(const py::object& X, const Array<double>& offsets,
                       const Array<double>& widths, double limit, int threads) {
  require(limit > 0 && limit < 1e30, "limit must be positive, and fit a float");
  return with_rows(X, [&](auto rows, const auto& values) {
    const double* offset = vector(offsets, rows.columns, "offsets");
    const double* width = vector(widths, rows.columns, "widths");
    return overwritten(values, threads, [&](const Context& context, auto* out) {
      passes::standardise(context, rows, offset, width, limit, out);
    });
  });
}

py::object mid_ranks(const py::object& X, const Array<double>& sorted, int threads) {
  const auto reference = matrix(sorted, "sorted");
  return with_rows(X, [&](auto rows, const auto& values) {
    return overwritten(values, threads, [&](const Context& context, auto* out) {
      passes::mid_ranks(context, rows, reference, out);
    });
  });
}

py::object product(const py::object& X, const Array<double>& B, const Array<double>& shift,
                   int threads) {
  const auto right = matrix(B, "B");
  return with_rows(X, [&](auto rows, const auto&) -> py::object {
    const double* by_column = vector(shift, rows.columns, "shift");
    Array<double> squares(rows.rows);
    double* by_row = squares.mutable_data();
    const auto fill = [&](const Context& context, double* out) {
      passes::product(context, rows, right, by_column, out, by_row);
    };
    return py::make_tuple(filled<double>({rows.rows, right.columns}, threads, fill), squares);
  });
}

py::object transposed_product(const py::object& X, const Array<double>& B, int threads) {
  const auto right = matrix(B, "B");
  return with_rows(X, [&](auto rows, const auto&) {
    return filled<double>({rows.columns, right.columns}, threads,
                          [&](const Context& context, double* out) {
                            passes::transposed_product(context, rows, right, out);
                          });
  });
}

}  // namespace

void register_matrix(py::module_& module) {
  module.def("row_sums", row_sums, "X"_a, "weights"_a, "threads"_a);
  module.def("column_moments", column_moments, "X"_a, "threads"_a);
  module.def("take_logs", take_logs, "X"_a, "factors"_a, "n_logged"_a, "threads"_a);
  module.def("standardise", standardise, "X"_a, "offsets"_a, "widths"_a, "limit"_a, "threads"_a);
  module.def("mid_ranks", mid_ranks, "X"_a, "sorted"_a, "threads"_a);
  module.def("product", product, "X"_a, "B"_a, "shift"_a, "threads"_a);
  module.def("transposed_product", transposed_product, "X"_a, "B"_a, "threads"_a);
}

}  // namespace fewlabel::bindings
